version: "2"

linters:
  default: standard
  enable:
    - bodyclose
    - errorlint
    - gocognit
    - gocritic
    - modernize
    - nilerr
    - noctx
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usestdlibvars
    - usetesting
  settings:
    errcheck:
      # Output that must arrive goes through writers whose errors are checked.
      exclude-functions: [fmt.Fprint, fmt.Fprintf, fmt.Fprintln, (io.ReadCloser).Close, (*os.Root).Close]
    gocognit:
      min-complexity: 25
    nolintlint:
      require-explanation: true
      require-specific: true

  exclusions:
    rules:
      # The Step interface documents these methods once, for every kind of step.
      - path: internal/plan/
        text: exported method \w+\.(Kind|Words|Effect) should have comment

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [pullgate]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
