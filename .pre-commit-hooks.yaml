# Hooks for https://pre-commit.com. The first two build pullgate with Go, once.
# The two that end in "-system" use the pullgate on your PATH.

- id: pullgate
  name: pullgate
  description: Review each branch before it is pushed.
  entry: pullgate pre-push
  language: golang
  stages: [pre-push]
  pass_filenames: false
  always_run: true
  minimum_pre_commit_version: "3.2.0"

- id: pullgate-staged
  name: pullgate (staged changes)
  description: Review the staged changes before each commit.
  entry: pullgate review --staged --model none
  language: golang
  stages: [pre-commit]
  pass_filenames: false
  always_run: true
  minimum_pre_commit_version: "3.2.0"

- id: pullgate-system
  name: pullgate
  description: Review each branch before it is pushed.
  entry: pullgate pre-push
  language: system
  stages: [pre-push]
  pass_filenames: false
  always_run: true
  minimum_pre_commit_version: "3.2.0"

- id: pullgate-staged-system
  name: pullgate (staged changes)
  description: Review the staged changes before each commit.
  entry: pullgate review --staged --model none
  language: system
  stages: [pre-commit]
  pass_filenames: false
  always_run: true
  minimum_pre_commit_version: "3.2.0"
