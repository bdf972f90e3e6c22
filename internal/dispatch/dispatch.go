// Package dispatch decides what an event calls for. The Action and the server both ask it.
//
// An event says that something changed, and a sweep does not. That matters when a
// pull request cannot be read: after an event its earlier pass is withdrawn, and
// in a sweep the earlier result stands. Package publish applies that rule to a
// selection that is marked as a sweep.
package dispatch

import (
	"fmt"

	"pullgate/internal/forge"
	commandjob "pullgate/internal/job/command"
	"pullgate/internal/pr"
	"pullgate/internal/rules/command"
)

// The jobs that an event can start.
const (
	Ready  = "ready"
	Check  = "check"
	Review = "review"
	Triage = "triage"
	Merge  = "merge"
)

// Work is where an event says to look. At most one of Pulls, Commit, QueueCommit and Base is set.
type Work struct {
	// Ignored says why there is nothing to do, if so.
	Ignored string

	Pulls []int
	// Commit stands for the open pull requests with this head, and Base for those into this branch.
	Commit, Base string
	// QueueCommit is a merge queue's commit. It passes, because its pull requests were judged before they joined.
	QueueCommit string
	// Discover says that the App's repositories have changed.
	Discover bool
	// Sweep stands for every open pull request, with no sign that any has changed.
	Sweep bool

	// Request is set if a new comment may hold commands, or reply to a finding. Package commandjob decides who may give which.
	Request *commandjob.Request
}

// For returns the work that an event calls for.
func For(event forge.Event) Work {
	switch {
	case event.Kind == "":
		return Work{Ignored: fmt.Sprintf("this %s event is ignored, as %s", event.Name, event.Ignored)}
	case event.Check == pr.ReadyName, event.Check == pr.CheckName:
		return Work{Ignored: "the event is pullgate's own result"}
	case event.Kind == forge.QueueEvent:
		return Work{QueueCommit: event.Commit}
	case event.Kind == forge.InstallationEvent:
		return Work{Discover: true}
	case event.Kind == forge.ScheduleEvent, event.Kind == forge.ManualEvent && len(event.Pulls) == 0:
		return Work{Sweep: true}
	}
	return Work{Pulls: event.Pulls, Commit: event.Commit, Base: event.Branch, Request: requestIn(event)}
}

func requestIn(event forge.Event) *commandjob.Request {
	unedited := pr.Comment{Author: event.Comment.Author, Body: event.Comment.Body}
	if len(command.In(unedited)) > 0 || event.InThread && (event.Comment.Body == "" || command.Counts(event.Comment)) {
		return &commandjob.Request{Comment: event.Comment, InThread: event.InThread}
	}
	return nil
}

// Exempt says why review or triage should leave a pull request alone, or "".
// What a person has requested is refused only on a closed pull request.
func Exempt(job string, pull *pr.Snapshot, requested bool) (why string, err error) {
	draft, err := pull.Draft.Get()
	switch {
	case pull.State != pr.Open:
		return "it is merged or closed", nil
	case requested:
		return "", nil
	case draft:
		return "it is a draft", nil
	case job == Review && pull.Author.IsDependabot():
		return "it is Dependabot's", nil
	}
	return "", err
}
