package github

import (
	"cmp"
	"fmt"
	"maps"
	"strings"
)

// The JSON of REST's resources, with every field that the contract requires.

// withLinks adds a NAME_url field below base for each name in a spaced list.
func withLinks(fields object, base, names string) object {
	for name := range strings.FieldsSeq(names) {
		fields[name+"_url"] = base + "/" + name
	}
	return fields
}

// withValue gives each name in a spaced list the same value.
func withValue(fields object, value any, names string) object {
	for name := range strings.FieldsSeq(names) {
		fields[name] = value
	}
	return fields
}

func (c *call) api(format string, values ...any) string {
	return c.URL + "/repos/" + c.repo.Name + fmt.Sprintf(format, values...)
}

func (c *call) userJSON(login string) object {
	name, bot := botName(login)
	fields := object{
		"login": login, "id": numericID(login), "node_id": "User " + login, "type": "User", "site_admin": false,
		"gravatar_id": "", "url": c.URL + "/users/" + name, "html_url": webHost + "/" + name,
	}
	if bot {
		fields["type"] = "Bot"
	}
	return withLinks(fields, c.URL+"/users/"+name, "avatar events followers following gists organizations received_events repos starred subscriptions")
}

func (c *call) repoJSON(owner string) object {
	name := owner + "/" + c.repo.shortName()
	fields := object{
		"id": numericID(name), "node_id": "Repository " + name, "name": c.repo.shortName(), "full_name": name,
		"owner": c.userJSON(owner), "fork": name != c.repo.Name, "default_branch": c.repo.DefaultBranch,
		"url": c.URL + "/repos/" + name, "html_url": webHost + "/" + name, "clone_url": webHost + "/" + name + ".git",
	}
	withValue(fields, nil, "description homepage language mirror_url license pushed_at created_at updated_at")
	withValue(fields, 0, "forks forks_count open_issues open_issues_count size stargazers_count watchers watchers_count")
	withValue(fields, false, "private archived disabled has_downloads has_issues has_projects has_wiki has_pages")
	return withLinks(fields, c.URL+"/repos/"+name, `archive assignees blobs branches collaborators comments commits compare
		contents contributors deployments downloads events forks git git_commits git_refs git_tags hooks issue_comment
		issue_events issues keys labels languages merges milestones notifications pulls releases ssh stargazers statuses
		subscribers subscription svn tags teams trees`)
}

func (c *call) labelJSON(name string) object {
	return object{
		"id": numericID(name), "node_id": nodeID("Label", c.repo, name), "url": c.api("/labels/%d", numericID(name)),
		"name": name, "color": "ededed", "description": "", "default": false, "archived_at": nil, "archived_by": nil,
	}
}

func (c *call) commentJSON(comment Comment) object {
	return object{
		"id": comment.ID, "node_id": nodeID("IssueComment", c.repo, comment.ID), "body": comment.Body,
		"url": c.api("/issues/comments/%d", comment.ID), "html_url": commentURL(c.talk.url(c.repo), comment),
		"issue_url": c.api("/issues/%d", *c.talk.number), "user": c.userJSON(comment.Author),
		"author_association": c.repo.association(comment.Author), "created_at": comment.CreatedAt, "updated_at": comment.UpdatedAt,
	}
}

func (c *call) issueJSON() object {
	talk := c.talk
	url := c.api("/issues/%d", *talk.number)
	fields := object{
		"id": *talk.number, "node_id": nodeID("Issue", c.repo, *talk.number), "number": *talk.number,
		"url": url, "html_url": talk.url(c.repo), "repository_url": c.api(""),
		"title": *talk.title, "body": orNull(*talk.body), "state": "open", "locked": false, "milestone": nil,
		"user": c.userJSON(*talk.author), "author_association": c.repo.association(*talk.author),
		"assignee": nil, "assignees": each(*talk.assignees, c.userJSON), "labels": each(*talk.labels, c.labelJSON),
		"comments": len(*talk.comments), "created_at": *talk.createdAt, "updated_at": *talk.updatedAt, "closed_at": orNull(talk.closedAt()),
	}
	if *talk.state != stateOpen {
		fields["state"] = "closed"
	}
	return withLinks(fields, url, "comments events labels")
}

func (c *call) pullJSON() object {
	pull, url := c.pull, c.api("/pulls/%d", c.pull.Number)
	additions, deletions := pull.size()
	mergeable, state := c.repo.mergeability(pull)
	end := func(owner, branch, oid string) object {
		return object{"label": owner + ":" + branch, "ref": branch, "sha": oid, "user": c.userJSON(owner), "repo": c.repoJSON(owner)}
	}
	fields := withValue(c.issueJSON(), nil, "merge_commit_sha merged_at merged_by auto_merge mergeable")
	maps.Copy(fields, object{
		"node_id": nodeID("PullRequest", c.repo, pull.Number), "url": url, "draft": pull.Draft, "merged": pull.State == "MERGED",
		"base":            end(c.repo.owner(), pull.Base, c.repo.resolve(pull.Base).oid),
		"head":            end(cmp.Or(pull.Fork, c.repo.owner()), pull.Head, pull.HeadOID),
		"mergeable_state": strings.ToLower(state), "maintainer_can_modify": pull.MaintainerCanModify,
		"additions": additions, "deletions": deletions, "changed_files": len(pull.Files),
		"commits": len(pull.state.commits), "review_comments": len(pull.Threads),
		"requested_reviewers": each(filter(pull.Requested, func(name string) bool { return !strings.Contains(name, "/") }), c.userJSON),
		"_links":              withValue(object{}, object{"href": url}, "self html issue comments commits statuses review_comment review_comments"),
	})
	if mergeable != unknown {
		fields["mergeable"] = mergeable == "MERGEABLE"
	}
	return withLinks(fields, url, "commits diff patch issue statuses review_comment review_comments")
}

func (c *call) reviewJSON(review Review) object {
	pullURL := c.api("/pulls/%d", c.pull.Number)
	fields := object{
		"id": review.ID, "node_id": nodeID("PullRequestReview", c.repo, review.ID), "user": c.userJSON(review.Author),
		"body": review.Body, "state": review.State, "commit_id": review.Commit, "author_association": c.repo.association(review.Author),
		"html_url": c.reviewURL(review), "pull_request_url": pullURL,
		"_links": object{"html": object{"href": c.reviewURL(review)}, "pull_request": object{"href": pullURL}},
	}
	if review.State != pending {
		fields["submitted_at"] = review.SubmittedAt
	}
	return fields
}

func (c *call) commitJSON(commit *gitObject) object {
	url := c.api("/commits/%s", commit.oid)
	parents := []object{}
	if commit.parent != "" {
		parents = append(parents, object{"sha": commit.parent, "url": c.api("/commits/%s", commit.parent)})
	}
	return withLinks(object{
		"sha": commit.oid, "node_id": nodeID("Commit", c.repo, commit.oid), "url": url, "author": nil, "committer": nil, "parents": parents,
		"commit": object{
			"message": commit.message, "url": url, "author": nil, "committer": nil, "comment_count": 0,
			"tree": object{"sha": commit.tree.oid, "url": c.api("/git/trees/%s", commit.tree.oid)},
		},
	}, url, "html comments")
}
