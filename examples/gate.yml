# Publishes pullgate/ready on each pull request. It needs the "pullgate relay"
# workflow beside it; `pullgate init --workflow` writes both.
#
# It runs as it stands on the default branch, so it can publish on pull requests
# from forks. It checks out no code.
name: pullgate

on:
  workflow_run:
    # List the relay, and each workflow that runs on pull requests.
    workflows: [pullgate relay, CI]
    types: [in_progress, completed]
  # Checks from outside Actions.
  check_run:
    types: [completed]
  status:
  merge_group:
  # For what starts no workflow: a resolved thread, a base that has moved.
  schedule:
    - cron: "17,47 * * * *"
  workflow_dispatch:
    inputs:
      pr_number:
        description: The pull request's number, or empty for all open ones

permissions: {}

jobs:
  gate:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    concurrency:
      group: pullgate-${{ github.event.workflow_run.head_sha || github.event.check_run.head_sha || github.event.sha || inputs.pr_number || github.ref }}
    permissions:
      actions: read
      checks: read
      contents: read
      pull-requests: read
      statuses: write
    steps:
      # FILL IN: the repository that holds your copy of pullgate, and its commit.
      - uses: OWNER/pullgate@SHA
        with:
          jobs: ready
          # The verdict is the pullgate/ready status. A red run means that pullgate failed.
          fail-on: error
