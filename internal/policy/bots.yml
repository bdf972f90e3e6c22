# The built-in review bots and security scanners. A repository adds to them
# with the same keys.
bots:
  bugbot:
    title: Cursor Bugbot
    logins: [cursor]
    checks: [Cursor Bugbot]
    description: ["<!-- CURSOR_SUMMARY -->"]
    findings: [BUGBOT_BUG_ID]
    reviewed: ["<!-- BUGBOT_REVIEW -->", Bugbot reviewed your changes]
    asides: [Bugbot free trial expires]
    skipped: [too large for Bugbot to review]

  claude:
    title: Claude
    logins: [claude]
    sections: [Additional findings]
    reviewed: [Checked for bugs, "Claude finished @"]
    asides: [Claude Code is working]
    skipped: [Claude encountered an error]

  coderabbit:
    title: CodeRabbit
    logins: [coderabbitai]
    checks: [CodeRabbit]
    description: [release notes by coderabbit.ai]
    addressed: ["<review_comment_addressed>", ✅ Confirmed as addressed]
    findings: [Outside diff range comments, Comments failed to post]
    sections:
      - Comments failed to post
      - Critical comments
      - Major comments
      - Minor comments
      - Nitpick comments
    reviewed: [Actionable comments posted, No actionable comments, "<!-- walkthrough_start -->"]
    asides: [auto-generated reply by CodeRabbit, review in progress by coderabbit.ai]
    rate_limited: [rate limited by coderabbit.ai]
    paused: [review paused by coderabbit.ai]
    skipped: [skip review by coderabbit.ai, failure by coderabbit.ai]

  codex:
    title: Codex
    logins: [chatgpt-codex-connector]
    sections: [Codex Review]
    reviewed: [Here are some automated review suggestions, "Codex Review: Didn't find"]
    asides: [View task →]
    skipped: [To use Codex here]

  copilot:
    title: Copilot
    logins: [copilot-pull-request-reviewer, Copilot]
    checks: [copilot-pull-request-reviewer]
    reviewed: [Pull request overview, Copilot reviewed]
    asides: ["I've opened a new pull request"]
    rate_limited: [has reached their quota limit]
    skipped:
      - Copilot wasn't able to review any files
      - Copilot wasn't able to review this pull request
      - Copilot encountered an error and was unable to review

  cubic:
    title: cubic
    logins: [cubic-dev-ai]
    checks: [cubic · AI code reviewer]
    description: [auto-generated description by cubic]
    reviewed: ["cubic:review-summary"]

  gemini:
    title: Gemini Code Assist
    logins: [gemini-code-assist]
    reviewed: ["## Code Review", I have no feedback to provide]
    asides: [currently reviewing this pull request]
    skipped: [Gemini is unable to generate a review]

  greptile:
    title: Greptile
    logins: [greptile-apps]
    checks: [Greptile Review]
    description: ["<!-- greptile_summary -->", "<!-- greptile_comment -->"]
    findings: [Additional Comments (, Comments Outside Diff (]
    sections: [Additional Comments]
    reviewed: ["<!-- greptile_summary -->", Greptile Summary, Greptile Overview]
    skipped: [Too many files changed for review]

  pr-agent:
    title: PR-Agent
    logins: [qodo-code-review, qodo-merge-pro, qodo-free-for-open-source-projects]
    shared_logins: [github-actions]
    headings:
      - PR Reviewer Guide
      - Incremental PR Reviewer Guide
      - PR Code Suggestions
      - "Suggestion:"
    findings: [Recommended focus areas for review]
    sections: [PR Code Suggestions]
    reviewed: [PR Reviewer Guide, PR Code Suggestions, no open findings, "Bugs (0)"]
    asides: [Persistent review updated, PR Summary by Qodo, Qodo is busy working, Looking for bugs?, was updated up to the latest commit]
    paused: [Qodo reviews are paused]

  sonar:
    title: Sonar
    logins: [sonarqubecloud, sonarcloud]
    checks: ["*SonarCloud Code Analysis", "*SonarQube Code Analysis"]

  codeql:
    title: CodeQL
    scanner: true
    logins: [github-advanced-security, github-code-scanning]
    checks: [CodeQL]

  snyk:
    title: Snyk
    scanner: true
    logins: [snyk-io]
    machine_users: [snyk-bot]
    checks: [security/snyk*, license/snyk*, code/snyk*]
    findings: [Snyk checks have failed]
    rate_limited: [used your limit of]

  socket:
    title: Socket
    scanner: true
    logins: [socket-security]
    checks: ["Socket Security*"]
    findings: ["[!WARNING]", "[!CAUTION]", Potential security issues detected]
    asides: [Review the following changes in direct dependencies]
