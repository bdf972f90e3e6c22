package github

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"unicode/utf8"
)

const (
	bodyLimit        = 65_536
	descriptionLimit = 140
	bodyTooLong      = "Body is too long (maximum is 65536 characters)"
)

func tooLong(body string) bool { return utf8.RuneCountInString(body) > bodyLimit }

func (c *call) mayTriage() bool { return c.mayWrite() || c.token.permission(c.repo) == "TRIAGE" }

// touch records activity, as GitHub does for comments and labels too.
func (c *call) touch() { *c.talk.updatedAt = c.now() }

// commentBody returns the body of a comment, or the reply that refuses it.
func (c *call) commentBody() (string, *Reply) {
	var input struct{ Body string }
	switch problem := c.decode(&input); {
	case problem != nil:
		return "", problem
	case strings.TrimSpace(input.Body) == "":
		return "", invalid("IssueComment", "body", "unprocessable", "Body cannot be blank")
	case tooLong(input.Body):
		return "", invalid("IssueComment", "body", "unprocessable", bodyTooLong)
	}
	return input.Body, nil
}

func (c *call) createComment() *Reply {
	body, problem := c.commentBody()
	if problem != nil {
		return problem
	}
	comment := Comment{Author: c.token.Login, Body: body, CreatedAt: c.now(), UpdatedAt: c.now()}
	c.assignID(&comment.ID)
	*c.talk.comments = append(*c.talk.comments, comment)
	c.touch()
	return jsonReply(http.StatusCreated, c.commentJSON(comment))
}

// editComment lets a writer edit anyone's comment, as GitHub does.
func (c *call) editComment() *Reply {
	body, problem := c.commentBody()
	if problem != nil {
		return problem
	}
	for c.talk = range c.repo.conversations() {
		at := slices.IndexFunc(*c.talk.comments, func(comment Comment) bool { return comment.ID == c.number("comment_id") })
		if at < 0 {
			continue
		}
		comment := &(*c.talk.comments)[at]
		if comment.Author != c.token.Login && !c.mayWrite() {
			return c.refused()
		}
		comment.Body, comment.Editor, comment.UpdatedAt = body, c.token.Login, c.now()
		c.touch()
		return jsonReply(http.StatusOK, c.commentJSON(*comment))
	}
	return missing()
}

func (c *call) deleteComment() *Reply {
	for c.talk = range c.repo.conversations() {
		at := slices.IndexFunc(*c.talk.comments, func(comment Comment) bool { return comment.ID == c.number("comment_id") })
		if at < 0 {
			continue
		} else if (*c.talk.comments)[at].Author != c.token.Login && !c.mayWrite() {
			return c.refused()
		}
		*c.talk.comments = slices.Delete(slices.Clone(*c.talk.comments), at, at+1)
		c.touch()
		return &Reply{Status: http.StatusNoContent, Header: http.Header{}}
	}
	return missing()
}

func (c *call) createLabel() *Reply {
	var input struct{ Name string }
	switch problem := c.decode(&input); {
	case !c.mayWrite() || c.token.NoIssues:
		return c.refused()
	case problem != nil:
		return problem
	case indexFold(c.repo.Labels, input.Name) >= 0:
		return invalid("Label", "name", "already_exists", "")
	}
	c.repo.Labels = append(c.repo.Labels, input.Name)
	return jsonReply(http.StatusCreated, c.labelJSON(input.Name))
}

func (c *call) deleteLabel() *Reply {
	at := indexFold(c.repo.Labels, c.request.PathValue("name"))
	if !c.mayWrite() || c.token.NoIssues {
		return c.refused()
	} else if at < 0 {
		return missing()
	}
	c.repo.Labels = slices.Delete(c.repo.Labels, at, at+1)
	return &Reply{Status: http.StatusNoContent, Header: http.Header{}}
}

// renameBranch models only a branch that does not exist.
func (c *call) renameBranch() *Reply {
	if !c.mayWrite() || c.token.NoContents {
		return c.refused()
	}
	return missing()
}

// addLabels creates the labels that are new to the repository.
func (c *call) addLabels() *Reply {
	var input struct{ Labels []string }
	switch problem := c.decode(&input); {
	case !c.mayTriage():
		return c.refused()
	case problem != nil:
		return problem
	}
	for _, name := range input.Labels {
		if known := indexFold(c.repo.Labels, name); known >= 0 {
			name = c.repo.Labels[known]
		}
		if indexFold(*c.talk.labels, name) < 0 {
			*c.talk.labels = append(*c.talk.labels, name)
			c.record(Event{Labeled: name})
		}
	}
	return jsonReply(http.StatusOK, each(*c.talk.labels, c.labelJSON))
}

// replaceLabels records only the differences, as GitHub does.
func (c *call) replaceLabels() *Reply {
	var input struct{ Labels []string }
	if c.mayTriage() && c.decode(&input) == nil {
		*c.talk.labels = slices.DeleteFunc(slices.Clone(*c.talk.labels), func(name string) bool {
			dropped := indexFold(input.Labels, name) < 0
			if dropped {
				c.record(Event{Unlabeled: name})
			}
			return dropped
		})
	}
	return c.addLabels()
}

func (c *call) removeLabel() *Reply {
	at := indexFold(*c.talk.labels, c.request.PathValue("name"))
	switch {
	case !c.mayTriage():
		return c.refused()
	case at < 0:
		return restError(http.StatusNotFound, "Label does not exist")
	}
	c.record(Event{Unlabeled: (*c.talk.labels)[at]})
	*c.talk.labels = slices.Delete(slices.Clone(*c.talk.labels), at, at+1)
	return jsonReply(http.StatusOK, each(*c.talk.labels, c.labelJSON))
}

func (c *call) record(event Event) {
	event.Actor, event.CreatedAt = c.token.Login, c.now()
	*c.talk.events = append(*c.talk.events, event)
	c.touch()
}

func (c *call) editIssue() *Reply { return c.edit(c.issueJSON) }

func (c *call) editPull() *Reply { return c.edit(c.pullJSON) }

func (c *call) edit(describe func() object) *Reply {
	var input struct {
		Title, State string
		Body         *string
		Labels       any
		Base         string
		Assignees    *[]string
	}
	switch problem := c.decode(&input); {
	case !c.mayTriage() && *c.talk.author != c.token.Login:
		return c.refused()
	case problem != nil:
		return problem
	case input.Labels != nil:
		c.t.Errorf("fake GitHub: changing labels by PATCH is not modelled")
	case input.Body != nil && tooLong(*input.Body):
		return invalid("Issue", "body", "unprocessable", bodyTooLong)
	case input.State != "" && *c.talk.state == "MERGED":
		return invalid("PullRequest", "state", "custom", "state cannot be changed. The pull request has been merged.")
	}
	if input.Base != "" {
		c.pull.Base = input.Base
		c.record(Event{Retargeted: true})
	}
	*c.talk.title = cmp.Or(input.Title, *c.talk.title)
	*c.talk.state = cmp.Or(strings.ToUpper(input.State), *c.talk.state)
	*c.talk.body = *cmp.Or(input.Body, c.talk.body)
	*c.talk.assignees = *cmp.Or(input.Assignees, c.talk.assignees)
	c.touch()
	return jsonReply(http.StatusOK, describe())
}

// createStatus keeps the status on the pull requests that have the commit.

func (c *call) editInlineComment() *Reply {
	body, problem := c.commentBody()
	if problem != nil {
		return problem
	}
	for _, pull := range c.repo.Pulls {
		for _, thread := range pull.Threads {
			at := slices.IndexFunc(thread.Comments, func(comment Comment) bool { return comment.ID == c.number("comment_id") })
			if at < 0 {
				continue
			}
			comment := &thread.Comments[at]
			if comment.Author != c.token.Login && !c.mayWrite() {
				return c.refused()
			}
			comment.Body, comment.Editor, comment.UpdatedAt = body, c.token.Login, c.now()
			return jsonReply(http.StatusOK, c.inlineCommentJSON(pull, thread, *comment))
		}
	}
	return missing()
}

func (c *call) inlineCommentJSON(pull *Pull, thread Thread, comment Comment) object {
	self, page, parent := c.api("/pulls/comments/%d", comment.ID), fmt.Sprintf("%s/pull/%d#discussion_r%d", c.repo.url(), pull.Number, comment.ID), c.api("/pulls/%d", pull.Number)
	return object{
		"id": comment.ID, "node_id": fmt.Sprint("PRRC_", comment.ID), "url": self, "html_url": page, "pull_request_url": parent, "pull_request_review_id": nil,
		"path": thread.Path, "diff_hunk": "", "commit_id": thread.Commit, "original_commit_id": thread.Commit,
		"user": c.userJSON(comment.Author), "author_association": "NONE", "body": comment.Body, "created_at": comment.CreatedAt, "updated_at": comment.UpdatedAt,
		"_links": object{"self": object{"href": self}, "html": object{"href": page}, "pull_request": object{"href": parent}},
	}
}
