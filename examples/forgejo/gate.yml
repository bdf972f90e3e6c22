# Publishes pullgate/ready on each pull request. It checks out no code.
name: pullgate

on:
  pull_request_target:
    types: [opened, reopened, synchronize, edited, labeled, unlabeled]
  # Forgejo starts no workflow when CI ends, so only the schedule notices that.
  schedule:
    - cron: "*/5 * * * *"
  workflow_dispatch:
    inputs:
      pr_number:
        description: The pull request's number, or empty for all open ones

jobs:
  gate:
    runs-on: docker
    timeout-minutes: 15
    steps:
      # FILL IN: the repository that holds pullgate, and a version or a commit.
      - id: pullgate
        uses: https://HOST/OWNER/pullgate@SHA
        with:
          releases-from: https://HOST/OWNER/pullgate
          jobs: ready,merge
          # The verdict is the pullgate/ready status. A red run means that pullgate failed.
          fail-on: error
          # The workflow's own token starts no CI: neither on a branch that it
          # updates, nor after a merge. To get CI, set the secret PULLGATE_TOKEN.
          token: ${{ secrets.PULLGATE_TOKEN || github.token }}
