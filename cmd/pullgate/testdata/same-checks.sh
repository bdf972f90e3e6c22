#!/bin/sh
# What `pullgate ready` reports, gathered with one gh command for each question.
# The argument is the git remote to fetch from.
set -eu
remote=$1
pull=$(gh pr view --json number --jq .number)
view() { gh pr view "$pull" --json "$@"; }
checks() { gh pr checks "$pull" --json name,state,link "$@"; }

view title,url,author,labels,headRefName,baseRefName,isDraft,mergeable,mergeStateStatus,reviewDecision,statusCheckRollup,additions,deletions,changedFiles,updatedAt
view isDraft
view mergeable,mergeStateStatus
checks
view reviewDecision,reviewRequests

view baseRefName,headRefName
git fetch --quiet "$remote"
git rev-list --count "$remote/$(view headRefName --jq .headRefName)..$remote/$(view baseRefName --jq .baseRefName)"

view comments
for bot in coderabbitai greptile; do
	view comments --jq ".comments[] | select(.author.login | startswith(\"$bot\")) | .body"
done
for scanner in sonar socket; do
	checks --jq ".[] | select(.name | test(\"$scanner\"; \"i\"))"
done

view additions,deletions,changedFiles
view createdAt,updatedAt
