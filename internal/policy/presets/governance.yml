# A review that decides: it approves or requests changes, labels the pull
# request, and leaves a record on the linked issue.
review:
  decide: true
  conclusion: true
  issue_record: true
  tick_criteria: true
  time_zone: America/New_York
  severities: {critical: Critical, high: Medium, minor: Low, tagged: true}
  labels:
    passed: "ai:review-passed"
    failed: "ai:review-failed"
    fixing: "ai:in-progress"
    fixed: "ai:review-requested"
  non_code:
    - "**/*.{md,txt,json,toml,yaml,yml,lock,csv}"
    - "**/*.{svg,png,jpg,jpeg,gif,ico}"
    - "**/*.{woff*,eot,ttf}"
    - docs/
    - .github/
    - governance/
    - "**/{LICENSE,.gitignore,.gitmodules}"
