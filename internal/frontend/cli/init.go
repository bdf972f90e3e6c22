package cli

import (
	"github.com/spf13/cobra"

	initjob "pullgate/internal/job/init"
	"pullgate/internal/load"
	"pullgate/internal/setup"
)

func newInit(console *console) *cobra.Command {
	var wants setup.Options
	command := &cobra.Command{
		Use:   "init",
		Short: "Write a starting policy, workflow or agent skill",
		Long: `Write a short .pullgate.yml that fits this repository's titles, pull request
template and CODEOWNERS. It needs no token or network, and overwrites nothing.`,
		Example: `  pullgate init
  pullgate init --workflow
  pullgate init --skill`,
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(command *cobra.Command, _ []string) error {
			wants.Policy = wants.Workflow || !wants.Skill
			result, err := initjob.Run(command.Context(), load.New(load.Settings{}), wants)
			if err != nil {
				return err
			}
			return console.print(result.Text(console.terminal))
		},
	}
	command.Flags().BoolVar(&wants.Workflow, "workflow", false, "also write the recommended GitHub Actions workflow")
	command.Flags().BoolVar(&wants.Skill, "skill", false, "write a skill for coding agents, and no policy")
	return command
}
