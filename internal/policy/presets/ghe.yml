# The GitHub Elements workflow: an issue goes through phases, and a pull request
# merges once its issue has passed review.
check:
  link_labels: [GHE Thread]
  phase:
    pass: ["phase:review", review]
    fail: ["phase:test", test, "phase:dev", dev]
  verdict: true
  banner:
    name: Cerberus
    avatar: https://raw.githubusercontent.com/Emasoft/ghe-marketplace/main/plugins/ghe/assets/avatars/cerberus.png
  reports:
    issue: true
    folder: GHE_REPORTS
