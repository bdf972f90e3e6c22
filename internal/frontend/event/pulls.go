package event

import (
	"errors"
	"strings"

	"pullgate/internal/pr"
)

// A Command is a comment's request for one job. Anybody can write one: look up
// what By may do before obeying it.
type Command struct {
	// Job is ready, check, review or triage, or "" without a command.
	Job string
	By  pr.Actor
}

func (p *payload) pull() (Event, error) {
	event, err := p.PullRequest.event(Pull)
	switch p.Action {
	case "assigned", "unassigned", "locked", "unlocked", "milestoned", "demilestoned":
		event.Kind, event.Ignored = "", "no verdict depends on it"
	}
	event.Pushed = p.Action == "synchronize"
	event.Closed = event.Closed || p.Action == "closed"
	return event, err
}

func (p *payload) review() (Event, error) { return p.PullRequest.event(Review) }

func (p *payload) comment() (Event, error) {
	if p.Issue.PullRequest == nil {
		return ignored("the comment is on an issue")
	}
	event, err := p.Issue.event(Comment)
	// An edit is no command: the editor need not be the author.
	if job := commandIn(p.Comment.Body); job != "" && p.Action == "created" {
		event.Command = Command{Job: job, By: p.Comment.User.actor()}
	}
	return event, err
}

func (n numbered) event(kind Kind) (Event, error) {
	if n.Number < 1 {
		return Event{}, errors.New("it names no pull request")
	}
	return Event{Kind: kind, Pulls: []int{int(n.Number)}, Closed: n.State == "closed"}, nil
}

// commandIn reads only the start of the first line, so that a quoted or fenced
// command is none, and no word after it can become an option.
func commandIn(body string) string {
	line, _, _ := strings.Cut(body, "\n")
	if !strings.HasPrefix(line, "/") {
		return ""
	}
	words := strings.Fields(strings.ToLower(line))
	if words[0] == "/ai-pr-review" {
		return "review"
	}
	if words[0] == "/pullgate" && len(words) > 1 {
		switch words[1] {
		case "ready", "check", "review", "triage":
			return words[1]
		}
	}
	return ""
}
