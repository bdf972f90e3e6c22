# Merges each pull request that has the label "automerge", once it passes the gate.
# It runs after the "pullgate" workflow, and checks out no code.
name: pullgate merge

on:
  workflow_run:
    workflows: [pullgate]
    types: [completed]
  workflow_dispatch:

permissions: {}

jobs:
  merge:
    if: github.event.workflow_run.conclusion != 'skipped'
    runs-on: ubuntu-latest
    timeout-minutes: 15
    # One run at a time, because pull requests take turns to update.
    concurrency: pullgate-merge
    permissions:
      actions: write
      checks: read
      contents: write
      pull-requests: write
      statuses: read
    steps:
      # FILL IN: the repository that holds pullgate, and a version or a commit.
      - id: pullgate
        uses: OWNER/pullgate@SHA
        with:
          jobs: merge
          fail-on: error
          # The workflow's own token starts no CI: neither on a branch that it
          # updates, nor after a merge. To get CI, set the secret PULLGATE_TOKEN.
          token: ${{ secrets.PULLGATE_TOKEN || github.token }}
