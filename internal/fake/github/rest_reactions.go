package github

import (
	"net/http"
	"slices"
	"strings"
)

// react finds a thread's comment only under /pulls, and a conversation's only under /issues.
func (c *call) react() *Reply {
	var input struct{ Content string }
	if problem := c.decode(&input); problem != nil {
		return problem
	}
	var lists [][]Comment
	for _, pull := range c.repo.Pulls {
		if !strings.Contains(c.request.URL.Path, "/pulls/comments/") {
			lists = append(lists, pull.Comments)
			continue
		}
		for _, thread := range pull.Threads {
			lists = append(lists, thread.Comments)
		}
	}
	for _, comments := range lists {
		at := slices.IndexFunc(comments, func(comment Comment) bool { return comment.ID == c.number("comment_id") })
		if at < 0 {
			continue
		}
		status := http.StatusOK
		if !slices.Contains(comments[at].Reactions, input.Content) {
			status, comments[at].Reactions = http.StatusCreated, append(comments[at].Reactions, input.Content)
		}
		return jsonReply(status, object{"id": comments[at].ID, "node_id": "REA_1", "user": nil, "content": input.Content, "created_at": c.now()})
	}
	return missing()
}
