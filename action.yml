name: pullgate
description: Say whether a pull request can merge, and who has to act.
branding:
  icon: git-merge
  color: green

inputs:
  jobs:
    description: The jobs to run, separated by commas. Choose from ready, check, review, triage and merge.
    default: ready
  publish:
    description: Whether to publish the results of ready and check as the checks pullgate/ready and pullgate/check.
    default: "true"
  fail-on:
    description: When the step fails. With error, only an error fails it. With fix, the verdict FIX does too. With wait, so does WAIT.
    default: fix
  allow-close:
    description: Whether triage may close a pull request.
    default: "false"
  model:
    description: The model for reviews. The default is sonnet, which needs ANTHROPIC_API_KEY.
  max-budget-usd:
    description: The most dollars that one review may spend.
    default: "1.00"
  pr-number:
    description: The pull request for a manual run. The workflow's own input pr_number takes precedence.
  token:
    description: The token for the forge's API. Merges and branch updates that are made with the workflow's own token start no CI.
    default: ${{ github.token }}
  releases-from:
    description: The web address of the repository to download the program from. On GitHub the default is the Action's own repository. Without one, the Action builds the program.

outputs:
  verdict:
    description: MERGE, WAIT, FIX or ERROR. It is PASS if all is well but ready did not run. It is empty if nothing was judged.
    value: ${{ steps.pullgate.outputs.verdict }}
  json:
    description: The job's result, as its command prints it with --json. With several jobs, an object with one result for each.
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
