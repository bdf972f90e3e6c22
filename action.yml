name: pullgate
description: Say whether a pull request can merge, and who has to act.
branding:
  icon: git-merge
  color: green

inputs:
  jobs:
    description: What to run, separated by commas, out of ready, check, review and triage.
    default: ready
  publish:
    description: Whether ready and check report on the head commit, as pullgate/ready and pullgate/check.
    default: "true"
  fail-on:
    description: The mildest outcome that fails the step, out of wait, fix and error.
    default: fix
  allow-close:
    description: Whether triage may close a pull request.
    default: "false"
  model:
    description: The review's model. The default is sonnet, if ANTHROPIC_API_KEY is set.
  max-budget-usd:
    description: The most dollars that one review may spend.
    default: "1.00"
  pr-number:
    description: The pull request of a manual run that has no pr_number input of its own.
  token:
    description: The token for GitHub's API.
    default: ${{ github.token }}

outputs:
  verdict:
    description: MERGE, WAIT, FIX or ERROR; PASS if all is well but ready did not run; empty if nothing was judged.
    value: ${{ steps.pullgate.outputs.verdict }}
  json:
    description: What the job prints with --json. For several jobs, an object of those by name.
    value: ${{ steps.pullgate.outputs.json }}

# No expression goes into a script's text: values reach it through env.
runs:
  using: composite
  steps:
    # The key is the source itself, since a branch or a tag can move.
    - id: source
      name: Identify the source
      shell: bash
      working-directory: ${{ github.action_path }}
      run: |
        files=$(find go.mod go.sum cmd examples internal -type f | LC_ALL=C sort)
        digest=$({ echo "$files"; tr '\n' '\0' <<< "$files" | xargs -0 cat; } | git hash-object --stdin)
        echo "key=pullgate-$RUNNER_OS-$RUNNER_ARCH-$digest" >> "$GITHUB_OUTPUT"

    - id: cache
      uses: actions/cache/restore@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        key: ${{ steps.source.outputs.key }}
        path: ${{ runner.temp }}/pullgate-bin

    - if: steps.cache.outputs.cache-hit != 'true'
      uses: actions/setup-go@44694675825211faa026b3c33043df3e48a5fa00 # v6.0.0
      with:
        go-version-file: ${{ github.action_path }}/go.mod
        cache: false

    - if: steps.cache.outputs.cache-hit != 'true'
      name: Build pullgate
      shell: bash
      working-directory: ${{ github.action_path }}
      env:
        CGO_ENABLED: "0"
        GOWORK: "off"
      # Go's problem matcher would make annotations of what a report quotes.
      run: |
        go build -trimpath -buildvcs=false -o "$RUNNER_TEMP/pullgate-bin/" ./cmd/pullgate
        echo "::remove-matcher owner=go::"

    # Saved now, because a step that fails on FIX would prevent it later.
    - if: steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        key: ${{ steps.source.outputs.key }}
        path: ${{ runner.temp }}/pullgate-bin

    - id: pullgate
      name: Run pullgate
      shell: bash
      env:
        GH_TOKEN: ${{ inputs.token }}
        INPUT_JOBS: ${{ inputs.jobs }}
        INPUT_PUBLISH: ${{ inputs.publish }}
        INPUT_FAIL_ON: ${{ inputs.fail-on }}
        INPUT_ALLOW_CLOSE: ${{ inputs.allow-close }}
        INPUT_MODEL: ${{ inputs.model }}
        INPUT_MAX_BUDGET_USD: ${{ inputs.max-budget-usd }}
        INPUT_PR_NUMBER: ${{ inputs.pr-number }}
      run: exec "$RUNNER_TEMP/pullgate-bin/pullgate" action
