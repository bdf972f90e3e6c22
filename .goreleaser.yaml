# docs/cli.md says how to build the packages, and what they hold.
version: 2
project_name: pullgate

env:
  - CGO_ENABLED=0

before:
  hooks:
    # With -trimpath, the tool shares its compiled packages with the build.
    - go run -trimpath ./tools/release -date {{ .CommitDate }}

builds:
  - main: ./cmd/pullgate
    targets: [linux_amd64, linux_arm64, darwin_amd64, darwin_arm64, windows_amd64, windows_arm64]
    flags: [-trimpath]
    ldflags:
      - -s -w -X pullgate/internal/frontend/cli.version=v{{ .Version }}
      # The workflows that `pullgate init` writes use the Action from this repository.
      - -X pullgate/internal/frontend/cli.repository={{ envOrDefault "PULLGATE_REPOSITORY" "" }}
    mod_timestamp: "{{ .CommitTimestamp }}"

archives:
  # action/install.sh downloads these by name.
  - name_template: pullgate_{{ .Version }}_{{ .Os }}_{{ .Arch }}
    formats: [tar.gz]
    format_overrides:
      - goos: windows
        formats: [zip]
    wrap_in_directory: true
    files:
      - LICENSE
      - README.md
      - docs/**/*
      - { src: build/THIRD-PARTY-NOTICES.txt, strip_parent: true }
      - { src: build/completions/*, dst: completions }
      - { src: build/man/*, dst: man/man1 }

nfpms:
  - formats: [deb]
    file_name_template: "{{ .ConventionalFileName }}"
    maintainer: The pullgate authors
    description: |-
      say whether a pull request can merge, and who has to act
      pullgate stands between a pull request and the main branch. It gives the
      merge verdict, checks a project's requirements, reviews and repairs code,
      and triages outside contributions.
    license: MIT
    section: vcs
    dependencies: ["git (>= 1:2.38)", ca-certificates]
    mtime: "{{ .CommitDate }}"
    contents:
      - { src: LICENSE, dst: /usr/share/doc/pullgate/copyright }
      - { src: build/THIRD-PARTY-NOTICES.txt, dst: /usr/share/doc/pullgate/THIRD-PARTY-NOTICES.txt }
      - { src: build/man/*, dst: /usr/share/man/man1/ }
      - { src: build/completions/pullgate.bash, dst: /usr/share/bash-completion/completions/pullgate }
      - { src: build/completions/_pullgate, dst: /usr/share/zsh/vendor-completions/_pullgate }
      - { src: build/completions/pullgate.fish, dst: /usr/share/fish/vendor_completions.d/pullgate.fish }

checksum:
  name_template: checksums.txt

# The packages stay in dist/. The release workflow attaches them.
release:
  disable: true
changelog:
  disable: true
