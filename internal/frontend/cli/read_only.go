package cli

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	"pullgate/internal/load"
)

// A reportFunc does the work of a command that takes no pull request and writes nothing.
type reportFunc func(context.Context, *load.Loader) (report, exitStatus, error)

// readOnlyCommand completes such a command with the usual flags and printing.
func readOnlyCommand(console *console, command *cobra.Command, work reportFunc) *cobra.Command {
	var run runFlags
	var output outputFlags
	run.register(command)
	output.register(command)
	command.Args, command.ValidArgsFunction = cobra.NoArgs, cobra.NoFileCompletions
	command.RunE = func(command *cobra.Command, _ []string) error {
		loader, err := run.loader(console)
		if err := cmp.Or(output.check(), err); err != nil {
			return err
		}
		result, status, err := work(command.Context(), loader)
		if err != nil {
			return err
		}
		return cmp.Or(output.print(console, result), error(status))
	}
	return command
}
