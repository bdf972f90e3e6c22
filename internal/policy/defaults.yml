# The first layer of every policy. The built-in bots are in bots.yml.
identities: ["github-actions[bot]"]

ready:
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
