package cli

import (
	"context"
	"errors"

	"pullgate/internal/job"
)

// publish reports verdicts on their commits, and says what was done. Like
// [apply], it takes a token that cannot write for a note, not a failure.
func publish(ctx context.Context, console *console, runner *job.Loader, todo job.Publication) error {
	done, err := runner.Publish(ctx, todo)
	for _, step := range done {
		console.tell("done: ", step.String())
	}
	if errors.Is(err, job.ErrReadOnly) {
		console.tell("note: ", err.Error())
		return nil
	}
	return err
}

// unjudged ends a run that has no result, and so meant to withdraw an earlier pass.
// It says what a dry run would have written, or why a real one could not.
func unjudged(console *console, cause error, todo job.Publication, dryRun bool, unpublished error) error {
	if dryRun && len(todo) > 0 {
		console.say("", todo.Plan().Text(console.terminal))
	}
	return errors.Join(cause, unpublished)
}
