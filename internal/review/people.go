package review

import (
	"context"
	"errors"

	"pullgate/internal/diff"
	"pullgate/internal/finding"
	"pullgate/internal/review/inspect"
)

// ErrCodeGone is a finding whose code is no longer in the change. The next review marks it fixed.
var ErrCodeGone = errors.New("the finding's code is gone")

// A Listener has a model respond to people about one change. What they say is data
// to the model, and what it says back is only ever text or a verdict. Secrets are masked both ways.
type Listener struct {
	run  *run
	task inspect.Task
}

// Listen writes the brief of the whole change. The options must have a model.
func Listen(ctx context.Context, change diff.Change, options Options) (*Listener, error) {
	options.Prior.Reviewed = nil
	r := newRun(ctx, change, options)
	r.relocatePrior(ctx)
	task, err := r.task(ctx)
	return &Listener{run: r, task: task}, err
}

// Answer answers a question.
func (l *Listener) Answer(ctx context.Context, question string) (string, error) {
	answer, err := inspect.Answer(ctx, l.task, l.run.mask(question))
	return l.run.mask(answer), err
}

// Reconsider verifies a finding again, given the replies in its thread.
func (l *Listener) Reconsider(ctx context.Context, disputed finding.Finding, replies []string) (inspect.Verdict, error) {
	moved, gone := l.run.relocate(ctx, disputed)
	if gone {
		return inspect.Verdict{}, ErrCodeGone
	}
	masked := make([]string, len(replies))
	for i, reply := range replies {
		masked[i] = l.run.mask(reply)
	}
	verdict, err := inspect.Reconsider(ctx, l.task, moved, masked)
	verdict.Reason = l.run.mask(verdict.Reason)
	return verdict, err
}
