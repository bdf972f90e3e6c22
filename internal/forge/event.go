package forge

import (
	"encoding/json"
	"fmt"
	"strings"

	"pullgate/internal/pr"
)

// An EventKind is a family of events that call for the same response.
type EventKind string

// The kinds of event. The zero kind is an event that pullgate ignores.
const (
	// PullEvent is a change to a pull request itself.
	PullEvent EventKind = "pull"
	// ReviewEvent is a review, or a change to its comments or threads.
	ReviewEvent EventKind = "review"
	// CommentEvent is a comment on a pull request.
	CommentEvent EventKind = "comment"
	// ChecksEvent is a change to a check, a status or a workflow run.
	ChecksEvent EventKind = "checks"
	// QueueEvent is a merge queue asking for checks on its commit.
	QueueEvent EventKind = "merge_group"
	// PushEvent is a push to a branch, which may be the base of pull requests.
	PushEvent EventKind = "push"
	// InstallationEvent is an App gaining or losing repositories.
	InstallationEvent EventKind = "installation"
	// ScheduleEvent is a workflow's timer.
	ScheduleEvent EventKind = "schedule"
	// ManualEvent is a workflow that a person started.
	ManualEvent EventKind = "dispatch"
)

// NeedsRepo reports whether an event of this kind must name a repository.
func (k EventKind) NeedsRepo() bool {
	return k != "" && k != InstallationEvent && k != ScheduleEvent && k != ManualEvent
}

// An Event says where to look. It may be late, repeated or out of order, so it
// does not describe a pull request: whoever acts on it reads the present state.
type Event struct {
	Kind EventKind
	// Ignored says why Kind is zero.
	Ignored string
	// Name is the forge's word for it, such as "pull_request".
	Name string
	// Repo has no Host, because a payload does not choose where a token goes.
	Repo         pr.Repo
	Installation int64

	// Pulls may be set in an ignored event too.
	Pulls []int
	// Closed says that the pull request was not open.
	Closed bool
	// Commit is set where no pull request is named, as for a status or a fork's checks.
	Commit string
	// Check is the name of the check or status that reported.
	Check string
	// Branch is the branch that was pushed to.
	Branch string
	// Comment is set for a new comment, with its ID, author and body. It is zero for an edit,
	// unless the forge would not show that edit to a later read.
	Comment pr.Comment
	// InThread says that the new comment is in a review thread. Without a Comment, it says that there may be several.
	InThread bool
	// Inputs are those of a manual run, as text.
	Inputs map[string]string
}

// NewManualEvent returns the event of a workflow that a person started. The input pr_number names its pull request.
func NewManualEvent(inputs map[string]json.RawMessage) (Event, error) {
	event := Event{Kind: ManualEvent, Inputs: map[string]string{}}
	for name, value := range inputs {
		var text string
		if json.Unmarshal(value, &text) != nil {
			text = string(value) // A number or a boolean.
		}
		event.Inputs[name] = strings.TrimSpace(text)
	}
	if text := event.Inputs["pr_number"]; text != "" {
		number, err := pr.ParseNumber(text)
		if err != nil {
			return Event{}, fmt.Errorf("pr_number: %w", err)
		}
		event.Pulls = []int{number}
	}
	return event, nil
}
