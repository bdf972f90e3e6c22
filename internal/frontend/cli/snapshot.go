package cli

import (
	"github.com/spf13/cobra"

	snapshotjob "pullgate/internal/job/snapshot"
	"pullgate/internal/load"
)

func newSnapshot(console *console) *cobra.Command {
	var run runFlags
	var output outputFlags
	command := &cobra.Command{
		Use:   "snapshot [PR]",
		Short: "Save everything that a verdict depends on, as JSON",
		Long: `Print everything that pullgate read of a pull request, with the policy and the time.
"pullgate ready --from FILE" then gives the same verdict offline.
Use a snapshot to report a wrong verdict, or to try out a policy.

A snapshot holds no token. It does hold the description and every comment.`,
		Example: `  pullgate snapshot 123 > snapshot.json
  pullgate ready --from snapshot.json`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(command *cobra.Command, names []string) error {
			loader, err := run.loader(console)
			if err != nil {
				return err
			}
			loader.Trial = true
			snapshot, err := snapshotjob.Run(command.Context(), loader, load.Selection{Names: names})
			if err != nil {
				return err
			}
			return output.printJSON(console, snapshot)
		},
	}
	run.register(command)
	command.Flags().StringVarP(&output.jq, "jq", "q", "", "filter the JSON with a jq `expression`")
	return command
}
