// Package event reads what GitHub sends to a workflow or to a webhook, and
// reduces it to where pullgate should look.
//
// An event is only a hint. It may be late, repeated or out of order, so nothing
// here describes a pull request: whoever acts on an event reads fresh state.
package event

import (
	"encoding/json"
	"errors"
	"fmt"

	"pullgate/internal/pr"
)

// A Kind is a family of events that call for the same response.
type Kind string

// The kinds of event. The zero Kind is one that is knowingly ignored.
const (
	// Pull is a change to a pull request itself.
	Pull Kind = "pull"
	// Review is a review, or a change to its comments or threads.
	Review Kind = "review"
	// Comment is a comment on a pull request, which may hold a command.
	Comment Kind = "comment"
	// Checks is a transition of a check run, a suite, a status or a workflow.
	Checks Kind = "checks"
	// MergeGroup is a merge queue asking for checks on its commit.
	MergeGroup Kind = "merge_group"
	// Push is a push to a branch, which pull requests may have as their base.
	Push Kind = "push"
	// Installation is an App gaining or losing repositories.
	Installation Kind = "installation"
	// Schedule is a workflow's timer.
	Schedule Kind = "schedule"
	// Dispatch is a workflow started by hand.
	Dispatch Kind = "dispatch"
)

// An Event is what pullgate needs from a payload.
type Event struct {
	Kind Kind
	// Ignored says why Kind is zero.
	Ignored string
	// Name and Action are GitHub's words, such as "pull_request" and "opened".
	Name, Action string
	// Repo has no Host. Installations have no Repo, and a schedule or a dispatch may lack it.
	Repo         pr.Repo
	Installation int64
	Sender       pr.Actor

	// Pulls may be set in an ignored event too.
	Pulls []int
	// Commit is set where no pull request is named, as for a status or a fork's checks.
	Commit string
	// Queue says that Commit is a merge queue's.
	Queue bool
	// Pushed says that the pull request has a new head; Closed, that it was not open.
	Pushed, Closed bool
	// BaseBranch is the branch that was pushed to.
	BaseBranch string
	// Own says that the event reports one of pullgate's own verdicts.
	Own bool

	Command Command
	// Inputs are a dispatch's, as text.
	Inputs map[string]string
	// Added and Removed are an installation's repositories. GitHub may list none
	// for one that is deleted, suspended or restored: go by Action.
	Added, Removed []pr.Repo
}

// Parse reads the payload of the event that GitHub calls name. An event that
// pullgate has no use for is not an error: its Kind is zero.
func Parse(name string, body []byte) (Event, error) {
	event, err := parse(name, body)
	if err != nil {
		return Event{}, fmt.Errorf("cannot read the %q event: %w", name, err)
	}
	return event, nil
}

func parse(name string, body []byte) (Event, error) {
	read := readerOf(name)
	if read == nil {
		// Other events use the same keys for other shapes, so they are not decoded.
		if !json.Valid(body) {
			return Event{}, errors.New("its payload is not JSON")
		}
		return Event{Name: name, Ignored: "pullgate has no use for this event"}, nil
	}
	var sent payload
	if err := json.Unmarshal(body, &sent); err != nil {
		return Event{}, err
	}
	event, err := read(&sent)
	if err != nil {
		return Event{}, err
	}
	event.Name, event.Action = name, sent.Action
	event.Installation, event.Sender = sent.Installation.ID, sent.Sender.actor()
	if sent.Repository.FullName == "" && !event.Kind.needsRepo() {
		return event, nil
	}
	event.Repo, err = sent.Repository.repo()
	return event, err
}

func readerOf(name string) func(*payload) (Event, error) {
	switch name {
	case "pull_request", "pull_request_target":
		return (*payload).pull
	case "pull_request_review", "pull_request_review_comment", "pull_request_review_thread":
		return (*payload).review
	case "issue_comment":
		return (*payload).comment
	case "check_run":
		return (*payload).checkRun
	case "check_suite":
		return (*payload).checkSuite
	case "status":
		return (*payload).status
	case "workflow_run":
		return (*payload).workflowRun
	case "merge_group":
		return (*payload).mergeGroup
	case "push":
		return (*payload).push
	case "installation", "installation_repositories":
		return (*payload).installation
	case "schedule":
		return func(*payload) (Event, error) { return Event{Kind: Schedule}, nil }
	case "workflow_dispatch":
		return (*payload).dispatch
	}
	return nil
}

func (k Kind) needsRepo() bool {
	return k != "" && k != Installation && k != Schedule && k != Dispatch
}

func ignored(why string) (Event, error) { return Event{Ignored: why}, nil }
