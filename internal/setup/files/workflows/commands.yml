# Obeys comments such as "/pullgate review". "/pullgate help" lists them all.
# It also answers replies in the threads of pullgate's findings. It checks out no code.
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
[%- if .GitHub %]
    if: >-
      (github.event.issue.pull_request || github.event.pull_request) &&
      (contains(github.event.comment.body, '/pullgate') || contains(github.event.comment.body, '/ai-pr-review') ||
      github.event.comment.in_reply_to_id)
[%- else %]
    # A reply in a thread comes as any other comment does, so all of them are let through.
    if: github.event.issue.pull_request
[%- end %]
    runs-on: [% .Runner %]
    timeout-minutes: 15
[%- template "steps" . %]
          # A FIX verdict should not turn this run red.
          fail-on: error
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
