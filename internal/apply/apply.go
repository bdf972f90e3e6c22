// Package apply is the only writer. It carries out plans, publishes statuses and
// pushes commits, and returns a [Receipt] for each step.
//
// It keeps writes fresh, for every front end and forge:
//
//   - A plan belongs to one head and one base. Both are read again before its first write.
//   - Before a step that cannot be undone, the job judges the pull request again.
//   - After the last step the job looks once more, and corrects what has gone out of date.
//   - A new comment is read back. If a race has doubled it, the oldest copy stays.
//   - Among statuses, those that withdraw a pass are written first.
package apply

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"pullgate/internal/forge"
	"pullgate/internal/load"
	"pullgate/internal/plan"
)

var (
	// ErrReadOnly is a token that may not write. The result stands; it was only not posted.
	ErrReadOnly = errors.New("this token cannot write")
	// ErrStale is a pull request that has changed since its plan was made.
	ErrStale = errors.New("the pull request has changed")
)

// A Receipt is a step that was done, or that was skipped and why.
type Receipt struct {
	Step    plan.Step
	Skipped string
	// posted says that the forge gave the address of something that the step wrote.
	posted bool
}

// String says in one line what was done or skipped.
func (r Receipt) String() string {
	if r.Skipped != "" {
		return fmt.Sprintf("skipped: %s (%s)", r.Step, r.Skipped)
	}
	return "done: " + r.Step.String()
}

// An Error says how far a plan got.
type Error struct {
	Receipts []Receipt
	// Left starts with the step that failed.
	Left  []plan.Step
	Cause error
	// Begun says that a part of that step took effect, such as a review without its further comments.
	Begun bool
}

// Unwrap returns why the step failed.
func (e *Error) Unwrap() error { return e.Cause }

// Error names the step that failed, and lists those that were done and those that were not.
func (e *Error) Error() string {
	var text strings.Builder
	fmt.Fprintf(&text, "cannot %s: %v\n", e.Left[0], e.Cause)
	for _, receipt := range e.Receipts {
		outcome, step, _ := strings.Cut(receipt.String(), " ")
		fmt.Fprintf(&text, "  %-9s %s\n", outcome, step)
	}
	for _, step := range e.Left {
		fmt.Fprintf(&text, "  not done: %s\n", step)
	}
	return text.String() + "Running it again does what is left, and repeats nothing."
}

// Plan carries out a plan, and stops at the first step that fails. It returns
// [ErrReadOnly] if the forge denies its first write, and otherwise an [*Error].
func Plan(ctx context.Context, loader *load.Loader, todo plan.Plan) (receipts []Receipt, err error) {
	if len(todo.Steps) == 0 {
		return nil, nil
	}
	client, err := loader.Forge(todo.Pull.Repo.Host)
	if err != nil {
		return nil, err
	}
	// What was done in Linear is recorded on the forge. Without that record each run would do it again.
	if first := slices.IndexFunc(todo.Steps, writesTo(plan.Forge)); first > 0 && slices.ContainsFunc(todo.Steps[:first], writesTo(plan.Tracker)) {
		if err := client.CanLabel(ctx, todo.Pull); err != nil {
			return nil, readOnly(false, err)
		}
	}
	var posted []plan.Comment
	// A pinned step that is judged again needs no further look at the head. Nor does a plan that rests on no head.
	if todo.Head != "" && (!todo.Steps[0].Effect().Pinned || todo.Rejudge == nil) {
		if posted, err = recheck(ctx, client, todo); err != nil {
			return nil, &Error{Left: todo.Steps, Cause: err}
		}
	}
	run := &planRun{loader: loader, client: client, plan: todo, posted: posted}
	if err := run.steps(ctx, todo.Steps); err != nil {
		return run.receipts, err
	}
	err = run.correct(ctx)
	return run.receipts, err
}

// A planRun is a plan that is being applied.
type planRun struct {
	loader *load.Loader
	client forge.Forge
	plan   plan.Plan
	// posted are the plan's comments that another run has just posted.
	posted   []plan.Comment
	receipts []Receipt
	// begun says that a part of the step that failed took effect.
	begun bool
}

func (r *planRun) steps(ctx context.Context, left []plan.Step) (err error) {
	for first := true; len(left) > 0; first, left = false, left[1:] {
		// The earlier steps may announce the irreversible one, so they wait for the new judgement too.
		if plan.Irreversible(left[0]) || first && slices.ContainsFunc(left, plan.Irreversible) {
			if left, err = r.rejudge(ctx, left, first); err != nil || len(left) == 0 {
				break
			}
		}
		if err = r.step(ctx, left[0]); err != nil {
			break
		}
	}
	done := func(target plan.Target) bool {
		return slices.ContainsFunc(r.receipts, func(receipt Receipt) bool { return receipt.Step.Effect().Target == target })
	}
	switch {
	case err == nil:
		return nil
	case forge.Denied(err) && !done(plan.Forge) && !r.begun:
		return readOnly(done(plan.Tracker), err)
	}
	return &Error{Receipts: r.receipts, Left: left, Cause: err, Begun: r.begun}
}

func (r *planRun) step(ctx context.Context, step plan.Step) error {
	comment, isComment := step.(plan.Comment)
	if isComment && slices.Contains(r.posted, comment) {
		r.receipts = append(r.receipts, Receipt{Step: step, Skipped: "another run has just posted it"})
		return nil
	}
	receipt, err := write(ctx, r.loader, r.client, step)
	if err != nil {
		r.begun = receipt.posted
		return err
	}
	r.receipts = append(r.receipts, receipt)
	if isComment && comment.OnePer.Login != "" {
		return r.deleteDuplicates(ctx, comment)
	}
	return nil
}

func writesTo(target plan.Target) func(plan.Step) bool {
	return func(step plan.Step) bool { return step.Effect().Target == target }
}

func readOnly(changedLinear bool, cause error) error {
	if changedLinear {
		return fmt.Errorf("%w, so only Linear was changed (%w)", ErrReadOnly, cause)
	}
	return fmt.Errorf("%w, so nothing was posted (%w)", ErrReadOnly, cause)
}
