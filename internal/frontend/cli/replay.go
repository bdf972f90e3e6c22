package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	triagejob "pullgate/internal/job/triage"
	"pullgate/internal/load"
	"pullgate/internal/triage"
)

func newReplay(console *console) *cobra.Command {
	var last int
	command := readOnlyCommand(console, &cobra.Command{
		Use:   "replay",
		Short: "Show what triage would have done to past pull requests",
		Long: `Try the triage policy on the latest merged pull requests, including the team's own.
It lists those that triage would have closed, sent back, held or retitled.
People accepted all of them, so each one listed is probably a false alarm.
It writes nothing.

Exit status: 0, or 8 if a pull request could not be read in full.`,
		Example: `  pullgate replay --last 100
  pullgate replay --config trial.yml`,
	}, func(ctx context.Context, loader *load.Loader) (report, exitStatus, error) {
		if last < 1 {
			return nil, exitError, errors.New("--last must be at least 1")
		}
		replayed, err := triagejob.Replay(ctx, loader, last)
		if err == nil && replayed.Count(triage.UnknownOutcome) > 0 {
			return replayed, exitWait, nil
		}
		return replayed, exitGood, err
	})
	command.Flags().IntVar(&last, "last", 50, "the `number` of merged pull requests to try")
	return command
}
