# The first layer of every policy. The built-in bots are in bots.yml.
identities: ["github-actions[bot]"]

ready:
  hold:
    labels: [do-not-merge, "do-not-merge*", "dont-merge*", no-merge, dnm, hold, on-hold, wip, work-in-progress, blocked]
    titles: [WIP, DNM, DO NOT MERGE, "DON'T MERGE", WORK IN PROGRESS]
  behind:
    warn: 50
    fail: 200
  size:
    lines: 300
    files: 10
    large_lines: 1000
    large_files: 25
  age:
    days: 7

check:
  enabled: true
  enforcement_level: standard

triage:
  skip_insiders: true
  tests:
    paths: ["**"]
    skip_types: [docs, ci, chore, build, test, style, revert]
  bots: [cubic]
  max_additions: 1000
  linear:
    state: Triage
    cancel_state: Canceled

review:
  max_rounds: 3
  skip_label: skip-ai-review
  documentation:
    enabled: true
    max_suggestions: 2
  post_to_pr: true
  comment_style: inline
  max_inline: 15
  max_remarks: 5
  dismiss_by: writers
  language: en
  severities: {critical: Critical, high: High, minor: Minor}

merge:
  label: automerge

override:
  by: [others]
  signals: ["*"]

inbox:
  priority_labels: [hotfix, p0, urgent, critical, p1, high priority, priority high]
