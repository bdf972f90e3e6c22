package cli

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"io/fs"

	"github.com/spf13/cobra"

	"pullgate/internal/job"
	"pullgate/internal/plan"
)

//go:embed skill/SKILL.md
var agentSkill string

func newInit(console *console) *cobra.Command {
	var skill bool
	command := &cobra.Command{
		Use:   "init --skill",
		Short: "Set pullgate up in this repository",
		Long: `With --skill, write a short skill that has a coding agent use pullgate, to
.claude/skills/pullgate/SKILL.md. No file is ever overwritten.`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			if !skill {
				return errors.New("say what to write: --skill")
			}
			return create(command.Context(), console, plan.File{Path: ".claude/skills/pullgate/SKILL.md", Content: agentSkill})
		},
	}
	command.Flags().BoolVar(&skill, "skill", false, "write a skill for coding agents")
	return command
}

func create(ctx context.Context, console *console, file plan.File) error {
	if err := job.NewRunner(job.Settings{}).Create(ctx, file); errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%s is already there, and was left as it is: remove it to get a new one", file.Path)
	} else if err != nil {
		return fmt.Errorf("cannot write %s: %w", file.Path, err)
	}
	console.tell("done: ", "wrote "+file.Path)
	return nil
}
