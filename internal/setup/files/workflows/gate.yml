[% if .GitHub -%]
# Publishes pullgate/ready on each pull request. It needs the "pullgate relay"
# workflow beside it. `pullgate init --workflow` writes both.
#
# GitHub runs the default branch's copy of this file, so it can publish on pull
# requests from forks too. It checks out no code.
[%- else -%]
# Publishes pullgate/ready on each pull request. It checks out no code.
[%- end %]
name: pullgate

on:
[%- if not .GitHub %]
  pull_request_target:
    types: [opened, reopened, synchronize, edited, labeled, unlabeled]
[%- end %]
[%- if .Gitea %]
  pull_request_review:
[%- end %]
[%- if not .Forgejo %]
  workflow_run:
    # List each workflow that runs on pull requests.
    workflows: [% .Watched %]
    types: [[% if .GitHub %]in_progress, [% end %]completed]
[%- end %]
[%- if .GitHub %]
  # Checks from outside Actions.
  check_run:
    types: [completed]
  status:
  merge_group:
[%- end %]
[%- if .Forgejo %]
  # Forgejo starts no workflow when CI ends, so only the schedule notices that.
  schedule:
    - cron: "*/5 * * * *"
[%- else if .Gitea %]
  # For changes that start no workflow, such as a status from outside Actions.
  schedule:
    - cron: "*/10 * * * *"
[%- else %]
  # For changes that start no workflow, such as a resolved thread or a moved base.
  schedule:
    - cron: "17,47 * * * *"
[%- end %]
[%- template "manual" %]
[% template "none" . %]
jobs:
  gate:
[%- if .GitHub %]
    # A run for a comment on the conversation belongs to no pull request's commit.
    if: github.event.workflow_run.event != 'issue_comment'
[%- end %]
    runs-on: [% .Runner %]
    timeout-minutes: 15
[%- if .GitHub %]
    concurrency:
      group: pullgate-${{ github.event.workflow_run.head_sha || github.event.check_run.head_sha || github.event.sha || inputs.pr_number || github.ref }}
[%- end %]
[%- template "steps" . %]
          jobs: [% .Jobs %]
          # The verdict is the pullgate/ready status. A red run means that pullgate failed.
          fail-on: error
[%- if .Merges %][% template "token" %][% end %]
