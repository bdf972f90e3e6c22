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
      contents: write # to resolve the threads of fixed findings
      issues: write # to create labels
      pull-requests: write
      statuses: write
    steps:
      # FILL IN: the repository that holds your copy of pullgate, and its commit.
      - uses: OWNER/pullgate@SHA
        with:
          # This run belongs to the default branch, which a FIX should not turn red.
          fail-on: error
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
