# Triages outside contributions every hour. It closes none without allow-close.
name: pullgate triage

on:
  schedule:
    - cron: "23 * * * *"
[%- template "manual" %]
[% template "none" . %]
jobs:
  triage:
    runs-on: [% .Runner %]
    timeout-minutes: 30
[%- if .GitHub %]
    concurrency: pullgate-triage
[%- end %]
[%- template "steps" . %]
          jobs: triage
          fail-on: error
