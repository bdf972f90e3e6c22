package gitea

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"pullgate/internal/forge"
	"pullgate/internal/pr"
)

// A payload is the few fields that pullgate reads, of all its events together.
type payload struct {
	Action     string
	Repository wireRepo
	Pull       wireIssue `json:"pull_request"`
	Issue      wireIssue
	Comment    wireComment

	// SHA and Context are a status's, and Ref and After a push's.
	SHA, Context, Ref, After string
	WorkflowRun              struct {
		HeadSHA string `json:"head_sha"`
	} `json:"workflow_run"`
	Inputs map[string]json.RawMessage
}

// ParseEvent implements [forge.Provider].
func (Provider) ParseEvent(name string, body []byte) (forge.Event, error) {
	event, err := parseEvent(name, body)
	if err != nil {
		return forge.Event{}, fmt.Errorf("cannot read the %q event: %w", name, err)
	}
	event.Name = name
	return event, nil
}

func parseEvent(name string, body []byte) (forge.Event, error) {
	read := readerOf(name)
	if read == nil {
		if !json.Valid(body) {
			return forge.Event{}, errors.New("its payload is not JSON")
		}
		return forge.Event{Ignored: "pullgate has no use for this event"}, nil
	}
	var sent payload
	if err := json.Unmarshal(body, &sent); err != nil {
		return forge.Event{}, err
	}
	event, err := read(&sent)
	fullName := sent.Repository.FullName
	if err != nil || fullName == "" && !event.Kind.NeedsRepo() {
		return event, err
	}
	if event.Repo, err = pr.ParseRepo(fullName); err != nil || event.Repo.String() != fullName {
		return forge.Event{}, fmt.Errorf("its repository, %q, is not OWNER/REPO", fullName)
	}
	return event, nil
}

// readerOf knows both sets of names: a webhook's, and those that a workflow shares with GitHub.
func readerOf(name string) func(*payload) (forge.Event, error) {
	switch name {
	case "pull_request", "pull_request_target":
		return (*payload).pull
	case "pull_request_approved", "pull_request_rejected", "pull_request_comment", "pull_request_review", "pull_request_review_comment":
		return (*payload).review
	case "issue_comment":
		return (*payload).comment
	case "status":
		return func(p *payload) (forge.Event, error) { return checksEvent(p.SHA, p.Context) }
	case "workflow_run":
		return func(p *payload) (forge.Event, error) { return checksEvent(p.WorkflowRun.HeadSHA, "") }
	case "push":
		return (*payload).push
	case "schedule":
		return func(*payload) (forge.Event, error) { return forge.Event{Kind: forge.ScheduleEvent}, nil }
	case "workflow_dispatch":
		return func(p *payload) (forge.Event, error) { return forge.NewManualEvent(p.Inputs) }
	}
	return nil
}

func pullEvent(kind forge.EventKind, pull wireIssue) (forge.Event, error) {
	if pull.Number < 1 {
		return forge.Event{}, errors.New("it names no pull request")
	}
	return forge.Event{Kind: kind, Pulls: []int{pull.Number}, Closed: pull.State == "closed"}, nil
}

func (p *payload) pull() (forge.Event, error) {
	event, err := pullEvent(forge.PullEvent, p.Pull)
	switch p.Action {
	case "assigned", "unassigned", "milestoned", "demilestoned":
		event.Kind, event.Ignored = "", "no verdict depends on it"
	case "closed", "deleted":
		event.Closed = true
	}
	return event, err
}

// review says that threads may have new comments. The payload does not list them.
func (p *payload) review() (forge.Event, error) {
	event, err := pullEvent(forge.ReviewEvent, p.Pull)
	event.InThread = true
	return event, err
}

func (p *payload) comment() (forge.Event, error) {
	if p.Issue.Pull == nil {
		return forge.Event{Ignored: "the comment is on an issue"}, nil
	}
	event, err := pullEvent(forge.CommentEvent, p.Issue)
	comment := pr.Comment{ID: p.Comment.ID, Author: p.Comment.User.actor(), Body: string(p.Comment.Body)}
	switch {
	case p.Action == "created":
		event.Comment, event.InThread = comment, true // A reply in a thread comes as any other comment does.
	case p.Action == "edited" && !p.Comment.CreatedAt.IsZero() && !p.Comment.comment().Edited():
		comment.Editor = pr.UnknownEditor() // It was edited within its first second.
		event.Comment = comment
	}
	return event, err
}

func checksEvent(commit, check string) (forge.Event, error) {
	if !pr.IsCommit(commit) {
		return forge.Event{}, errors.New("it names no commit")
	}
	return forge.Event{Kind: forge.ChecksEvent, Commit: commit, Check: check}, nil
}

func (p *payload) push() (forge.Event, error) {
	branch, isBranch := strings.CutPrefix(p.Ref, "refs/heads/")
	switch {
	case !isBranch || branch == "":
		return forge.Event{Ignored: "the push is not to a branch"}, nil
	case p.After != "" && strings.Trim(p.After, "0") == "":
		return forge.Event{Ignored: "the push deletes its branch"}, nil
	}
	return forge.Event{Kind: forge.PushEvent, Branch: branch}, nil
}
