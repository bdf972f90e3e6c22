# Merges each pull request that has the label "automerge", once it passes the gate.
# It runs after the "pullgate" workflow, and checks out no code.
name: pullgate merge

on:
  workflow_run:
    workflows: [pullgate]
    types: [completed]
  workflow_dispatch:
[% template "none" . %]
jobs:
  merge:
    if: github.event.workflow_run.conclusion != 'skipped'
    runs-on: [% .Runner %]
    timeout-minutes: 15
    # One run at a time, because pull requests take turns to update.
    concurrency: pullgate-merge
[%- template "steps" . %]
          jobs: merge
          fail-on: error
[%- template "token" %]
