name: pullgate
description: Say whether a pull request can merge, and who has to act.
branding:
  icon: git-merge
  color: green

inputs:
  jobs:
    description: What to run, separated by commas, out of ready, check, review, triage and merge.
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
  releases-from:
    description: The web address of the repository whose releases hold the program. On GitHub, the default is the Action's own.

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
    # This uses no other action, because a runner fetches one even for a step that it skips.
    - id: install
      name: Install pullgate
      shell: bash
      env:
        ACTION_REPOSITORY: ${{ github.action_repository }}
        ACTION_REF: ${{ github.action_ref }}
        RELEASES_FROM: ${{ inputs.releases-from }}
        SCRIPT: ${{ github.action_path }}/action/install.sh
      run: bash "$SCRIPT"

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
        PROGRAM: ${{ steps.install.outputs.program }}
      run: exec "$PROGRAM" action
