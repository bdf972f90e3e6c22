package github

import (
	"errors"

	"pullgate/internal/forge"
	"pullgate/internal/pr"
)

func (p *payload) pull() (forge.Event, error) {
	event, err := p.PullRequest.event(forge.PullEvent)
	switch p.Action {
	case "assigned", "unassigned", "locked", "unlocked", "milestoned", "demilestoned":
		event.Kind, event.Ignored = "", "no verdict depends on it"
	}
	event.Closed = event.Closed || p.Action == "closed"
	return event, err
}

func (p *payload) review() (forge.Event, error) {
	event, err := p.PullRequest.event(forge.ReviewEvent)
	event.Comment = p.newComment()
	event.InThread = event.Comment.Body != ""
	return event, err
}

func (p *payload) comment() (forge.Event, error) {
	if p.Issue.PullRequest == nil {
		return ignored("the comment is on an issue")
	}
	event, err := p.Issue.event(forge.CommentEvent)
	event.Comment = p.newComment()
	return event, err
}

func (p *payload) newComment() pr.Comment {
	if p.Action != "created" {
		return pr.Comment{}
	}
	return pr.Comment{ID: p.Comment.ID, Author: p.Comment.User.actor(), Body: p.Comment.Body}
}

func (n numbered) event(kind forge.EventKind) (forge.Event, error) {
	if n.Number < 1 {
		return forge.Event{}, errors.New("it names no pull request")
	}
	return forge.Event{Kind: kind, Pulls: []int{int(n.Number)}, Closed: n.State == "closed"}, nil
}
