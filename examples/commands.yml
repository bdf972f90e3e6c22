# Obeys "/pullgate ready|check|review|triage" and "/ai-pr-review" from people with
# write access. It runs from the default branch, and checks out no code.
name: pullgate commands

on:
  issue_comment:
    types: [created]

permissions: {}

jobs:
  command:
    # This only saves a runner. pullgate looks up the commenter's permission itself.
    if: >-
      github.event.issue.pull_request &&
      (startsWith(github.event.comment.body, '/pullgate') || startsWith(github.event.comment.body, '/ai-pr-review'))
    runs-on: ubuntu-latest
    timeout-minutes: 15
    permissions:
      actions: read
      checks: read
      contents: read
      issues: read
      pull-requests: write
      statuses: write
    steps:
      - uses: OWNER/pullgate@SHA # Replace this with your copy and its commit.
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
