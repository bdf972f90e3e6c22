# Wakes the "pullgate" workflow when a pull request or its reviews change. It has
# no permissions and passes nothing on: the gate reads everything again.
#
# Give it no concurrency group, because a cancelled run counts as a failed check.
name: pullgate relay

on:
  pull_request:
    types: [opened, reopened, synchronize, edited, ready_for_review, converted_to_draft, labeled, unlabeled]
  pull_request_review:

permissions: {}

jobs:
  relay:
    runs-on: ubuntu-latest
    timeout-minutes: 1
    steps:
      - run: "true"
