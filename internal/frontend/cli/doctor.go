package cli

import (
	"context"
	"os"

	"github.com/spf13/cobra"

	doctorjob "pullgate/internal/job/doctor"
	reviewjob "pullgate/internal/job/review"
	"pullgate/internal/load"
)

func newDoctor(console *console) *cobra.Command {
	return readOnlyCommand(console, &cobra.Command{
		Use:   "doctor",
		Short: "Check the set-up, and say how to put it right",
		Long: `Check git, the host, the token and what it may do, the configuration, the model
and Linear, and name required checks that no recent pull request has reported.
It writes nothing, and calls no model.

Exit status: 0 if all is well, 1 with a problem, 4 without a valid token.`,
	}, func(ctx context.Context, loader *load.Loader) (report, exitStatus, error) {
		diagnosis, err := doctorjob.Run(ctx, loader, reviewjob.ModelOptions{Model: os.Getenv("PULLGATE_MODEL"), Price: os.Getenv("PULLGATE_PRICE")})
		switch {
		case diagnosis.Unauthenticated:
			return diagnosis, exitAuth, err
		case diagnosis.Failed():
			return diagnosis, exitFix, err
		}
		return diagnosis, exitGood, err
	})
}
