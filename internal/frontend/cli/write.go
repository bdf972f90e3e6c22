package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"pullgate/internal/job"
	"pullgate/internal/plan"
	"pullgate/internal/render"
)

// writeFlags are the flags of every command that has a plan.
type writeFlags struct {
	dryRun bool
	yes    bool
}

func (f *writeFlags) register(command *cobra.Command, yesUsage string) {
	command.Flags().BoolVar(&f.dryRun, "dry-run", false, "print the plan, and write nothing")
	command.Flags().BoolVarP(&f.yes, "yes", "y", false, yesUsage)
}

// printPlan adds the plan to a report. JSON already carries it, and Markdown
// is kept fit to post.
func (f *outputFlags) printPlan(console *console, todo plan.Plan) error {
	switch {
	case f.isJSON():
		return nil
	case f.format.value != "" && f.format.value != "text":
		console.say("", todo.Text(console.terminal))
		return nil
	}
	return console.print("\n" + todo.Text(console.terminal))
}

// apply carries out a plan and says what was done. A token that cannot write
// is worth a note, not a failure.
func apply(ctx context.Context, console *console, runner *job.Loader, todo plan.Plan) (done bool, err error) {
	switch err := runner.Apply(ctx, todo); {
	case errors.Is(err, job.ErrReadOnly):
		console.tell("note: ", err.Error())
		return false, nil
	case err != nil:
		return false, err
	}
	for _, step := range todo.Steps {
		console.tell("done: ", step.String())
	}
	return true, nil
}

// tell says one line, wrapped on a terminal.
func (c *console) tell(prefix, text string) { c.show(c.terminal.Hang(prefix, render.Line(text))) }
