# Reviews each push to a pull request, and any pull request by hand.
# A fork's run has no secrets and cannot write. It lists the findings that need no
# model in the job summary. For a full review of a fork, comment "/pullgate review".
name: pullgate review

on:
  pull_request:
    types: [opened, reopened, synchronize, ready_for_review]
  workflow_dispatch:
    inputs:
      pr_number:
        description: The pull request's number
        required: true
      model:
        description: The model
        type: choice
        options: [sonnet, haiku, opus]
      max-budget-usd:
        description: The most dollars to spend
        default: "1.00"

permissions: {}

jobs:
  review:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    # A new push cancels the review of the old head.
    concurrency:
      group: pullgate-review-${{ github.event_name }}-${{ github.event.pull_request.number || inputs.pr_number }}
      cancel-in-progress: true
    permissions:
      actions: read
      checks: read
      contents: write
      issues: write
      pull-requests: write
      statuses: read
    steps:
      # FILL IN: the repository that holds pullgate, and a version or a commit.
      - id: pullgate
        uses: OWNER/pullgate@SHA
        with:
          jobs: review
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
