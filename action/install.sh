#!/usr/bin/env bash
# Gets the program for the Action, and sets the step's output "program" to its path.
#
#   install.sh          download the Action's own release; without one, build
#   install.sh build    build from this source, unless that is already done
#   install.sh locate   only set the outputs "key" and "folder" of that build
#
# RELEASES_FROM is the web address of the repository, and ACTION_REF is what
# follows the @ in "uses". No request carries a token.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

output() { echo "$1=$2" >> "$GITHUB_OUTPUT"; }

fail() {
  echo "::error title=pullgate::$1"
  exit 2
}

# release_tag prints the version that ACTION_REF names. A commit, a branch or a
# moving tag names the version that was tagged on the same commit.
release_tag() {
  local version='v[0-9]+[.][0-9]+[.][0-9]+[-.0-9A-Za-z]*'
  if [[ $ACTION_REF =~ ^$version$ ]]; then
    echo "$ACTION_REF"
    return
  fi
  GIT_TERMINAL_PROMPT=0 git -c credential.helper= -c http.lowSpeedLimit=1 -c http.lowSpeedTime=20 \
    ls-remote --heads --tags -- "$RELEASES_FROM.git" 2>/dev/null |
    awk -v ref="$ACTION_REF" -v version="^refs/tags/$version\$" '
      # An annotated tag is listed twice. The second line has its commit.
      { sub(/\^[{][}]$/, "", $2); commit[$2] = $1 }
      END {
        if (("refs/tags/" ref) in commit) ref = commit["refs/tags/" ref]
        else if (("refs/heads/" ref) in commit) ref = commit["refs/heads/" ref]
        for (name in commit) if (name ~ version && commit[name] "" == ref "") print substr(name, 11)
      }' | LC_ALL=C sort | tail -n 1
}

# fetch saves one of the release's files in $folder.
fetch() {
  local status
  status=$(curl --silent --show-error --location --retry 2 --connect-timeout 10 --max-time 120 \
    --output "$folder/$1" --write-out '%{http_code}' --url "$RELEASES_FROM/releases/download/$tag/$1") || status="no full answer"
  [[ $status == 200 || $status == 404 ]] || echo "::warning title=pullgate::Cannot download $1 of $tag: $status"
  [[ $status == 200 ]]
}

sha256() { if command -v sha256sum > /dev/null; then sha256sum; else shasum -a 256; fi | cut -d' ' -f1; }

# download sets $program, unless there is no release for this version and system.
download() {
  local tag name archive folder want got
  [[ -n ${RELEASES_FROM:-} && -n ${ACTION_REF:-} ]] || return 0
  tag=$(release_tag) && [[ -n $tag ]] || return 0
  name=pullgate_${tag#v}_$(tr '[:upper:]' '[:lower:]' <<< "${RUNNER_OS}_$RUNNER_ARCH" | sed 's/macos/darwin/; s/x64/amd64/')
  archive=$name.tar.gz
  [[ $RUNNER_OS != Windows ]] || archive=$name.zip
  folder=$(mktemp -d "$RUNNER_TEMP/pullgate-release.XXXXXX")
  fetch checksums.txt && fetch "$archive" || return 0

  want=$(awk -v file="$archive" '$2 == file { print $1; exit }' "$folder/checksums.txt")
  got=$(sha256 < "$folder/$archive")
  [[ $got == "$want" ]] || fail "$archive does not match the checksums.txt of $tag, so it was not run. Its SHA-256 is $got."
  (cd "$folder" && if [[ $archive == *.zip ]]; then unzip -q "$archive"; else tar -xzf "$archive"; fi)
  echo "Downloaded pullgate $tag, and verified its checksum."
  program=$folder/$name/pullgate
}

# locate names the build by its source, since a branch or a tag can move.
locate() {
  local files
  files=$(find go.mod go.sum cmd internal -type f | LC_ALL=C sort)
  key=pullgate-$RUNNER_OS-$RUNNER_ARCH-$({ echo "$files"; tr '\n' '\0' <<< "$files" | xargs -0 cat; } | sha256)
  folder=$RUNNER_TEMP/$key
}

build() {
  locate
  program=$folder/pullgate
  [[ ! -x $program ]] || return 0
  command -v go > /dev/null || fail "There is no release of this version to download, and no Go to build it with. Use a released version, or add a step that installs Go."
  echo "Building pullgate from source. This takes minutes, which a released version saves."
  CGO_ENABLED=0 GOWORK=off GOTOOLCHAIN=auto go build -trimpath -buildvcs=false -o "$folder/" ./cmd/pullgate
}

program=
case ${1:-} in
  locate)
    locate
    output key "$key"
    output folder "$folder"
    exit
    ;;
  build) ;;
  *)
    # Only GitHub takes an action from the server that runs the workflow. On another
    # forge, the repository of that name could be a stranger's.
    if [[ -z ${RELEASES_FROM:-} && -n ${ACTION_REPOSITORY:-} && -z ${GITEA_ACTIONS:-}${FORGEJO_ACTIONS:-} && ${GITHUB_API_URL:-} != */api/v1* ]]; then
      RELEASES_FROM=$GITHUB_SERVER_URL/$ACTION_REPOSITORY
    fi
    download
    ;;
esac
[[ -n $program ]] || build
output program "$program"
