package cli

import (
	"log/slog"
	"os"

	"github.com/spf13/cobra"

	"pullgate/internal/frontend/action"
	"pullgate/internal/load"
)

func newAction(console *console) *cobra.Command {
	return &cobra.Command{
		Use:   "action",
		Short: "Run as a step of a workflow",
		Long: `Run as a step of a workflow in GitHub's, Gitea's or Forgejo's Actions.
"pullgate init --workflow" writes the workflows that do this.

It reads the workflow's event, and runs the jobs that INPUT_JOBS names. It writes
the job summary, annotations and outputs. action.yml lists the other inputs.

Exit status: 1 FIX, 2 error, 4 no valid token. WAIT gives 0, or 8 if fail-on is wait.`,
		Example: `  INPUT_JOBS=ready,check pullgate action`,
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			// Actions sets RUNNER_DEBUG when a run is repeated with debug logging.
			log := slog.New(noteHandler{console: console, verbose: os.Getenv("RUNNER_DEBUG") == "1"})
			verdict, err := action.Run(command.Context(), load.Settings{Version: buildVersion(), Log: log}, console.out)
			if err != nil || verdict == "" {
				return err
			}
			return verdictStatus(verdict)
		},
	}
}
