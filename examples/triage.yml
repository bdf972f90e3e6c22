# Triages outside contributions every hour. It closes none without allow-close.
name: pullgate triage

on:
  schedule:
    - cron: "23 * * * *"
  workflow_dispatch:
    inputs:
      pr_number:
        description: The pull request's number, or empty for all open ones

permissions: {}

jobs:
  triage:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    concurrency: pullgate-triage
    permissions:
      contents: read
      issues: write
      pull-requests: write
    steps:
      # FILL IN: the repository that holds pullgate, and a version or a commit.
      - id: pullgate
        uses: OWNER/pullgate@SHA
        with:
          jobs: triage
          fail-on: error
