# Obeys comments such as "/pullgate review". "/pullgate help" lists them all.
# It also answers replies in the threads of pullgate's findings. It checks out no code.
name: pullgate commands

on:
  issue_comment:
    types: [created]
  pull_request_review_comment:
    types: [created]

permissions: {}

jobs:
  command:
    # This only saves a runner. pullgate looks up the commenter's permission itself.
    if: >-
      (github.event.issue.pull_request || github.event.pull_request) &&
      (contains(github.event.comment.body, '/pullgate') || contains(github.event.comment.body, '/ai-pr-review') ||
      github.event.comment.in_reply_to_id)
    runs-on: ubuntu-latest
    timeout-minutes: 15
    permissions:
      actions: read
      checks: read
      contents: write
      issues: write
      pull-requests: write
      statuses: write
    steps:
      # FILL IN: the repository that holds pullgate, and a version or a commit.
      - id: pullgate
        uses: OWNER/pullgate@SHA
        with:
          # A FIX verdict should not turn this run red.
          fail-on: error
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
