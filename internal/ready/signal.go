package ready

import (
	"fmt"
	"slices"
	"time"

	"pullgate/internal/pr"
)

// A Signal is one reason to merge or not, with its evidence.
type Signal struct {
	ID      string `json:"id"`
	Status  Status `json:"status"`
	Summary string `json:"summary"`
	// Pending marks a warning that waits on something or could not be read.
	// Any other warning is advice.
	Pending bool   `json:"pending"`
	Items   []Item `json:"items"`

	steps []NextStep
	// unread says that it is pending only because something could not be read.
	unread bool
	// ownBlock says that it only reports the forge's wait for pullgate's own status.
	ownBlock bool
}

// Status is a signal's grade. Any value but these counts as a warning.
type Status string

// The grades of a signal.
const (
	Pass Status = "PASS"
	Skip Status = "SKIP"
	Warn Status = "WARN"
	Fail Status = "FAIL"
)

// An Item is a piece of evidence: a check, a reviewer, a file, a comment.
type Item struct {
	Name   string `json:"name"`
	Detail string `json:"detail"`
	URL    string `json:"url"`
}

// A NextStep is what someone should do next.
type NextStep struct {
	Who  Who    `json:"who"`
	Text string `json:"text"`
	// Command is a shell command, or a link where the forge has no fitting command.
	Command string `json:"command"`
	// Action is what the command does on the forge. It is zero for pullgate's own commands.
	Action pr.Action `json:"-"`

	// reviewers are those who must take a reviewer's step, and since is when it became necessary, if that is known.
	reviewers []pr.Request
	since     time.Time
}

func (s NextStep) sameAs(other NextStep) bool {
	return s.Who == other.Who && s.Text == other.Text && s.Command == other.Command
}

// Who is the role that must act.
type Who string

// The roles. Nobody means that there is nothing to do but wait.
const (
	Author     Who = "author"
	Reviewer   Who = "reviewer"
	Maintainer Who = "maintainer"
	Nobody     Who = "nobody"
)

func pass(format string, args ...any) Signal { return graded(Pass, format, args...) }
func skip(format string, args ...any) Signal { return graded(Skip, format, args...) }
func fail(format string, args ...any) Signal { return graded(Fail, format, args...) }

// advise warns of something that need not hold up a merge.
func advise(format string, args ...any) Signal { return graded(Warn, format, args...) }

// wait warns of something that has yet to happen.
func wait(format string, args ...any) Signal {
	signal := graded(Warn, format, args...)
	signal.Pending = true
	return signal
}

func graded(status Status, format string, args ...any) Signal {
	return Signal{Status: status, Summary: fmt.Sprintf(format, args...)}
}

func (s Signal) with(items ...Item) Signal {
	s.Items = slices.Concat(s.Items, items)
	return s
}

func (s Signal) next(steps ...NextStep) Signal {
	s.steps = slices.Concat(s.steps, steps)
	return s
}

func (s Signal) isClear() bool { return s.Status == Pass || s.Status == Skip }

// urgency orders signals by how much they hold up a merge.
func (s Signal) urgency() int {
	switch {
	case s.Status == Fail:
		return 3
	case s.isClear():
		return 0
	case s.Pending:
		return 2
	}
	return 1
}

// combine joins several findings about one subject into one signal. It takes the status and next steps
// of the most urgent, and the summaries and items of all.
func combine(subject string, parts []Signal) Signal {
	slices.SortStableFunc(parts, func(a, b Signal) int { return b.urgency() - a.urgency() })
	whole := Signal{Status: parts[0].Status, Summary: subject + ": "}
	for i, part := range parts {
		if i > 0 && part.Summary != "" {
			whole.Summary += "; "
		}
		whole.Summary += part.Summary
		whole.Pending = whole.Pending || part.Pending
		whole = whole.with(part.Items...)
		if part.urgency() == parts[0].urgency() {
			whole = whole.next(part.steps...)
		}
	}
	whole.unread = whole.Status == Warn && whole.Pending && !slices.ContainsFunc(parts, func(part Signal) bool { return part.Pending && !part.unread })
	return whole
}
