# n8n's rules for community pull requests.
triage:
  skip_insiders: false
  internal_bots:
    n8n-cat-bot[bot]:
      remove_labels: [community]
      add_labels: [n8n team]
      linear_state: Canceled
    aikido-autofix[bot]:
      remove_labels: [community]
      add_labels: [n8n team]
      linear_team: Developer Platform
      linear_state: Triage
  screen:
    typo_only: true
    low_value: true
    new_components:
      paths:
        - "packages/nodes-base/nodes/*/**/*.node.ts"
        - "packages/@n8n/nodes-langchain/nodes/*/*/**/*.node.ts"
        - "packages/@n8n/nodes-langchain/nodes/*/*.node.ts"
      waiver_label: new-node-agreed
  cla_label: cla-signed
  title:
    types: [feat, fix, perf, test, docs, refactor, build, ci, chore]
    scopes: [API, benchmark, core, editor, <Name> Node]
    initial: upper
    suffixes: [(no-changelog)]
    check_reverted: true
    forbidden:
      - pattern: '(?i)n8n-\d{3,5}'
        message: Leave the ticket number out of the title.
      - pattern: '^\S*ed( |$)'
        message: Start the summary with a verb in the present tense, such as "Add" instead of "Added".
  exact_template: true
  tests:
    paths: [packages/]
  link:
    issue_types: [fix]
    discussion_types: [feat, refactor, perf]
    forums: [community.n8n.io]
    bare_numbers: true
  owners:
    file: .github/OWNERS
    fallback: catalysts
  teams:
    catalysts: &catalysts {linear_team: Catalysts, label: "team:cats", linear_labels: [Community PR]}
    migrations-review: *catalysts
    adore: &adore {linear_team: Adore, label: "team:adore"}
    frontend: *adore
    ai: {linear_team: AI, label: "team:ai"}
    nodes: {linear_team: NODES, label: "team:nodes", linear_state: Review, linear_labels: [community-pr]}
    design: {linear_team: Design, label: "team:design"}
    iam: {linear_team: Identity & Access, label: "team:identity"}
    ligo: {linear_team: Lifecycle & Governance, label: "team:lifecycle"}
    ai-assistant: &assistant {linear_team: AI Assistant, label: "team:instance-ai"}
    instance-ai: *assistant
    qa-dx: {linear_team: Developer Platform, label: "team:qa-dx"}
  labels:
    assigned: ["status:team-assigned"]
    closed: ["status:internal-closed"]
    unassigned: ["status:pending-assignment"]
  linear:
    ticket_authors: ["n8n-assistant[bot]"]
    ticket_prefix: GHC
    team: Engineering
    labels: [GitHub]
    type_labels: {feat: feature, fix: bug, "*": enhancement}
  messages:
    new_node: |
      Thank you for building this. New nodes go into n8n's core monorepo only when the team has agreed to take them on, so under our contributing guide this pull request is being closed.

      Please publish it as a community node instead. It then stays fully yours, and does not have to wait in the long review queue here.
