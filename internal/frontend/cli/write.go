package cli

import (
	"context"
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"pullgate/internal/apply"
	"pullgate/internal/load"
	"pullgate/internal/plan"
	"pullgate/internal/render"
)

// writeFlags are the flags of every command that has a plan.
type writeFlags struct {
	dryRun bool
	yes    bool
}

func (f *writeFlags) register(command *cobra.Command, yesUsage string) {
	command.Flags().BoolVar(&f.dryRun, "dry-run", false, "print what would be written, and write nothing")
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

// applyPlan carries out a plan and says what was done. A token that cannot write
// is worth a note, not a failure.
func applyPlan(ctx context.Context, console *console, loader *load.Loader, todo plan.Plan) (done bool, err error) {
	receipts, err := apply.Plan(ctx, loader, todo)
	if err != nil {
		receipts = nil // The error lists them.
	}
	return err == nil, console.tellWrites(receipts, err)
}

// tellWrites says what became of some writes, and returns their error unless it is only worth a note.
func (c *console) tellWrites(receipts []apply.Receipt, err error) error {
	for _, receipt := range receipts {
		outcome, step, _ := strings.Cut(receipt.String(), " ")
		c.tell(outcome+" ", step)
	}
	if errors.Is(err, apply.ErrReadOnly) {
		c.tell("note: ", err.Error())
		return nil
	}
	return err
}

// unjudged ends a run that has no result, and so meant to withdraw an earlier pass.
// It says what a dry run would have written, or why a real one could not.
func unjudged(console *console, cause error, todo plan.Plan, dryRun bool, unpublished error) error {
	if dryRun && len(todo.Steps) > 0 {
		console.say("", todo.Text(console.terminal))
	}
	return errors.Join(cause, unpublished)
}

// tell says one line, wrapped on a terminal.
func (c *console) tell(prefix, text string) { c.show(c.terminal.Hang(prefix, render.Line(text))) }
