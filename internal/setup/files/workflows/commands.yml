# Obeys comments such as "/pullgate review". "/pullgate help" lists them all.
# It checks out no code.
name: pullgate commands

on:
  issue_comment:
    types: [created]
[%- if .GitHub %]
  pull_request_review_comment:
    types: [created]
[%- end %]
[% template "none" . %]
jobs:
  command:
    # This only saves a runner. pullgate looks up the commenter's permission itself.
    if: >-
      (github.event.issue.pull_request || github.event.pull_request) &&
      (startsWith(github.event.comment.body, '/pullgate') || startsWith(github.event.comment.body, '/ai-pr-review'))
    runs-on: [% .Runner %]
    timeout-minutes: 15
[%- template "steps" . %]
          # A FIX verdict should not turn this run red.
          fail-on: error
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
