# Publishes pullgate/ready on each pull request. It needs the "pullgate relay"
# workflow beside it. `pullgate init --workflow` writes both.
#
# GitHub runs the default branch's copy of this file, so it can publish on pull
# requests from forks too. It checks out no code.
name: pullgate

on:
  workflow_run:
    # List each workflow that runs on pull requests.
    workflows: [pullgate relay, pullgate review, pullgate commands, CI]
    types: [in_progress, completed]
  # Checks from outside Actions.
  check_run:
    types: [completed]
  status:
  merge_group:
  # For changes that start no workflow, such as a resolved thread or a moved base.
  schedule:
    - cron: "17,47 * * * *"
  workflow_dispatch:
    inputs:
      pr_number:
        description: The pull request's number, or empty for all open ones

permissions: {}

jobs:
  gate:
    # A run for a comment on the conversation belongs to no pull request's commit.
    if: github.event.workflow_run.event != 'issue_comment'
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
      # FILL IN: the repository that holds pullgate, and a version or a commit.
      - id: pullgate
        uses: OWNER/pullgate@SHA
        with:
          jobs: ready
          # The verdict is the pullgate/ready status. A red run means that pullgate failed.
          fail-on: error
