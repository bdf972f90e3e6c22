// Package fix repairs findings, proves the repair, and stops.
//
// Each round has a [Repairer] change a [Workspace], confines the change to what
// the findings name, runs the project's checks, and has the change reviewed
// again. A round that breaks a rule or a check is thrown away whole, and the next
// is told why. The list of findings is frozen at the start: only a blocking
// defect that a repair itself brought in can join it.
package fix

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"pullgate/internal/diff"
	"pullgate/internal/finding"
	"pullgate/internal/llm"
)

// A Workspace is a scratch copy of the code. Its states are named by tree ids.
type Workspace interface {
	// Reset makes the files those of a state.
	Reset(ctx context.Context, tree string) error
	// Record names the files as they are now. With [ErrTampered] they are not fit to keep.
	Record(ctx context.Context) (tree string, err error)
	// Compare returns the change between two states, with its secrets masked.
	Compare(ctx context.Context, from, to string) (diff.Change, error)
	// Read returns a file of a state byte for byte, secrets and all.
	Read(ctx context.Context, tree, path string) (string, error)
	Write(path, text string) error
	Remove(path string) error
	// Check runs a command. One that fails or takes too long is no error.
	Check(ctx context.Context, command string) (CheckRun, error)
}

// ErrTampered is a change to something other than the code's plain files.
var ErrTampered = errors.New("it went beyond the code")

// A CheckRun is how a check ended.
type CheckRun struct {
	Command string
	Passed  bool
	// Hung says that it was stopped at its time-out.
	Hung bool
	// Output is the end of what it printed, with secrets masked.
	Output string
}

func (r CheckRun) ending() string {
	if r.Hung {
		return " (it ran out of time)"
	}
	return ""
}

// A Repairer changes the workspace's files, and returns its reasons for the
// findings that it declines, by id.
type Repairer func(ctx context.Context, task Task) (declined map[string]string, err error)

// A Reviewer looks at the change between two states, given the findings that it should repair.
type Reviewer func(ctx context.Context, from, to string, open []finding.Finding) (Assessment, error)

// An Assessment is a second review.
type Assessment struct {
	// Judged says that a model reviewed all of the change, and Gap why one that tried did not.
	Judged bool
	Gap    string
	// Gone holds the ids of the findings that no longer hold.
	Gone []string
	// New are the findings that are not among the open ones.
	New []finding.Finding
}

// A Loop is what repairing needs.
type Loop struct {
	Workspace Workspace
	// Repair is nil if there is neither a model nor an agent.
	Repair Repairer
	// Replace has the first round apply the findings' own replacements, if any has one.
	Replace bool
	Review  Reviewer
	// Start is the state to repair.
	Start     string
	Checks    []string
	MaxRounds int
	Limits    Limits
	// Conventions is the project's own guidance, from the base.
	Conventions string
	// Records are decisions to write down on the way.
	Records  []finding.Suggestion
	Progress func(string)
}

// A run is a loop under way.
type run struct {
	Loop
	*Result
	// first is how the checks ended before any repair, and baseline how they end on the kept code.
	first, baseline []CheckRun
	// feedback tells the next round what was wrong with the last.
	feedback string
	// tried holds the states that were thrown away.
	tried []string
}

// Run repairs the findings. Its error is a workspace that failed, or the context's.
func (l Loop) Run(ctx context.Context, items []*Item) (*Result, error) {
	r := &run{Loop: l, Result: &Result{Schema: Schema, Findings: append([]*Item{}, items...), Gaps: []string{}, Notes: []string{}, Tree: l.Start}}
	for _, item := range items {
		if why := protected(item.Path); why != "" && !item.excluded {
			item.Exclude(why)
		}
	}
	for r.Stopped == "" {
		switch {
		case len(r.due()) == 0:
			r.Stopped = Done
		case l.Repair == nil && !r.replacesNext():
			r.Stopped, r.Notes = NoProgress, append(r.Notes, "Only the findings' own replacements can be tried: other repairs need --agent or a model.")
		case r.Rounds >= l.MaxRounds:
			r.Stopped = Cap
		default:
			if err := errors.Join(r.round(ctx), context.Cause(ctx)); err != nil {
				return nil, err
			}
		}
	}
	if err := r.regradeWaiting(ctx); err != nil {
		return nil, err
	}
	return r.Result, nil
}

// due returns the findings that the next round is for.
func (r *run) due() []*Item {
	return filter(r.Findings, func(item *Item) bool { return item.Outcome == Open && !item.excluded })
}

func (r *run) say(doing string) {
	if r.Progress != nil {
		r.Progress(fmt.Sprintf("Round %d of %d: %s", r.Rounds, r.MaxRounds, doing))
	}
}

// A rejection is why a round is thrown away.
type rejection struct {
	reason string
	// detail is for the next attempt alone.
	detail string
}

func (r *rejection) Error() string { return r.reason }

func reject(format string, args ...any) error {
	return &rejection{reason: fmt.Sprintf(format, args...)}
}

// replacesNext reports whether the next round applies replacements instead of calling the repairer.
func (r *run) replacesNext() bool {
	return r.Replace && r.Rounds == 0 && slices.ContainsFunc(r.due(), (*Item).HasReplacement)
}

func (r *run) round(ctx context.Context) error {
	attempt, replacing := &attempt{run: r, items: r.due(), repairer: r.Repair}, r.replacesNext()
	if replacing {
		attempt.items, attempt.repairer = filter(attempt.items, (*Item).HasReplacement), r.applyReplacements
	}
	r.Rounds++
	if err := r.takeBaseline(ctx); err != nil {
		return err
	}
	err := attempt.make(ctx)
	if replacing && r.Stopped == NoProgress {
		r.Stopped = "" // The repairer has not had its turn.
	}
	rejected, isRejection := errors.AsType[*rejection](err)
	switch {
	case errors.Is(err, llm.ErrBudget), errors.Is(err, llm.ErrSpendLimit):
		r.Stopped, r.Notes = Budget, append(r.Notes, fmt.Sprintf("Round %d was not finished: %v.", r.Rounds, err))
	case isRejection:
		r.feedback = rejected.reason + "\n" + rejected.detail
		r.Notes = append(r.Notes, fmt.Sprintf("Round %d was discarded: %s.", r.Rounds, rejected.reason))
		for _, item := range attempt.items {
			item.Note = "the last attempt was discarded: " + rejected.reason
		}
		if attempt.tree != "" && slices.Contains(r.tried, attempt.tree) {
			r.Stopped = NoProgress
		}
		r.tried = append(r.tried, attempt.tree)
	case err != nil:
		return err
	default:
		r.feedback = ""
	}
	return nil
}

func (r *run) takeBaseline(ctx context.Context) (err error) {
	if r.Rounds > 1 || len(r.Checks) == 0 {
		return nil
	}
	r.say("running the checks before any repair")
	if r.baseline, err = r.check(ctx, r.Tree, nil); err != nil {
		return err
	}
	r.first = r.baseline
	for _, each := range r.baseline {
		if !each.Passed {
			r.Notes = append(r.Notes, fmt.Sprintf("The check `%s` failed before the repair%s.", each.Command, each.ending()))
		}
	}
	return nil
}
