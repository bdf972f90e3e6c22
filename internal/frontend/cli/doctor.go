package cli

import (
	"context"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	doctorjob "pullgate/internal/job/doctor"
	reviewjob "pullgate/internal/job/review"
	"pullgate/internal/load"
	"pullgate/internal/setup"
)

func newDoctor(console *console) *cobra.Command {
	var jobs string
	command := readOnlyCommand(console, &cobra.Command{
		Use:   "doctor",
		Short: "Check the set-up, and say how to fix each problem",
		Long: `Check git, the forge, the token, the configuration, the model and Linear.
Name any required check that no recent pull request has reported.
It changes nothing, and calls no model.

It also checks the permissions of each job that is turned on. For a job in a
workflow, it reads the workflow's file. For the server's jobs, run it with the
server's variables: it then checks the App or the token.

Exit status: 0 if all is well, 1 if there is a problem, 4 without a valid token.`,
		Example: `  pullgate doctor
  pullgate doctor --jobs review,merge`,
	}, func(ctx context.Context, loader *load.Loader) (_ report, _ exitStatus, err error) {
		options := doctorjob.Options{
			Model:  reviewjob.ModelOptions{Model: os.Getenv("PULLGATE_MODEL"), Price: os.Getenv("PULLGATE_PRICE")},
			Server: os.Getenv("PULLGATE_WEBHOOK_SECRET") != "",
		}
		if options.Jobs, err = setup.ParseJobs(jobs); err != nil {
			return nil, exitError, fmt.Errorf("--jobs: %w", err)
		}
		if os.Getenv("PULLGATE_APP_ID") != "" {
			options.App, options.AppErr = appFromEnv()
		}
		diagnosis, err := doctorjob.Run(ctx, loader, options)
		switch {
		case diagnosis.Unauthenticated:
			return diagnosis, exitAuth, err
		case diagnosis.Failed():
			return diagnosis, exitFix, err
		}
		return diagnosis, exitGood, err
	})
	command.Flags().StringVar(&jobs, "jobs", "", "check that the token may run these `jobs`, separated by commas, or all")
	return command
}
