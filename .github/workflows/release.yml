# Pushing a tag such as v1.2.3 makes a release of the packages and the server's image.
name: release

on:
  push:
    tags: ["v[0-9]+.[0-9]+.[0-9]+*"]

permissions: {}

jobs:
  release:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@08c6903cd8c0fde910a37f88322edcfb5dd907a8 # v5.0.0
        with:
          fetch-depth: 0
          persist-credentials: false

      # No cache, since other workflows can write to it.
      - uses: actions/setup-go@44694675825211faa026b3c33043df3e48a5fa00 # v6.0.0
        with:
          go-version-file: go.mod
          cache: false

      - name: Build the packages
        uses: goreleaser/goreleaser-action@e435ccd777264be153ace6237001ef4d979d3a7a # v6.4.0
        with:
          version: "~> v2.11"
          args: release --clean --timeout 50m
        env:
          GORELEASER_CURRENT_TAG: ${{ github.ref_name }}
          PULLGATE_REPOSITORY: ${{ github.server_url }}/${{ github.repository }}

      - name: Build the server's image
        shell: bash
        run: |
          image=pullgate_${GITHUB_REF_NAME#v}_image_amd64.tar.gz
          docker build --build-arg VERSION="$GITHUB_REF_NAME" --tag "pullgate:$GITHUB_REF_NAME" .
          docker run --rm --entrypoint pullgate "pullgate:$GITHUB_REF_NAME" --version
          cd dist
          docker save "pullgate:$GITHUB_REF_NAME" | gzip > "$image"
          sha256sum "$image" >> checksums.txt

      # gh keeps the release a draft until every file is attached.
      - name: Publish the release
        shell: bash
        working-directory: dist
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          sha256sum --check checksums.txt
          mapfile -t files < <(awk '{ print $2 }' checksums.txt)
          [[ $GITHUB_REF_NAME == *-* ]] && prerelease=true || prerelease=false
          gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes --prerelease="$prerelease" checksums.txt "${files[@]}"
