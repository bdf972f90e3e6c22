# The smallest set-up: a verdict in the job summary, and a job that fails on FIX.
# It writes nothing, so it works alike for forks. It does not run again when CI
# finishes: for a required check, use gate.yml.
name: pullgate verdict

on:
  pull_request:
    types: [opened, reopened, synchronize, ready_for_review, converted_to_draft]

permissions: {}

jobs:
  verdict:
    runs-on: ubuntu-latest
    timeout-minutes: 10
    permissions:
      actions: read
      checks: read
      contents: read
      pull-requests: read
      statuses: read
    steps:
      # FILL IN: the repository that holds your copy of pullgate, and its commit.
      - uses: OWNER/pullgate@SHA
        with:
          publish: false
