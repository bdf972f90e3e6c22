// Package apply is the only writer. It carries out plans, publishes statuses and
// pushes commits, and returns a [Receipt] for each step.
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
}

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
}

func (e *Error) Unwrap() error { return e.Cause }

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
			return nil, readOnly(nil, err)
		}
	}
	posted, err := recheck(ctx, client, todo)
	if err != nil {
		return nil, &Error{Left: todo.Steps, Cause: err}
	}
	for i, step := range todo.Steps {
		receipt := Receipt{Step: step}
		if i > 0 && step.Effect().Irreversible {
			_, err = confirmUnchanged(ctx, client, todo)
		}
		if comment, ok := step.(plan.Comment); ok && slices.Contains(posted, comment) {
			receipt.Skipped = "another run has just posted it"
		} else if err == nil {
			receipt, err = write(ctx, loader, client, step)
			if forge.Denied(err) && !slices.ContainsFunc(todo.Steps[:i], writesTo(plan.Forge)) {
				return receipts, readOnly(todo.Steps[:i], err)
			}
		}
		if err != nil {
			return receipts, &Error{Receipts: receipts, Left: todo.Steps[i:], Cause: err}
		}
		receipts = append(receipts, receipt)
	}
	return receipts, nil
}

func writesTo(target plan.Target) func(plan.Step) bool {
	return func(step plan.Step) bool { return step.Effect().Target == target }
}

func readOnly(done []plan.Step, cause error) error {
	if slices.ContainsFunc(done, writesTo(plan.Tracker)) {
		return fmt.Errorf("%w, so only Linear was changed (%w)", ErrReadOnly, cause)
	}
	return fmt.Errorf("%w, so nothing was posted (%w)", ErrReadOnly, cause)
}
