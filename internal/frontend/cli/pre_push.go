package cli

import (
	"cmp"
	"context"
	"os"

	"github.com/cli/go-gh/v2/pkg/term"
	"github.com/spf13/cobra"

	prepushjob "pullgate/internal/job/prepush"
	reviewjob "pullgate/internal/job/review"
	"pullgate/internal/load"
)

func newPrePush(console *console) *cobra.Command {
	var model modelFlags
	command := &cobra.Command{
		Use:   "pre-push [REMOTE [URL]]",
		Short: "Review what git is about to push",
		Long: `Review each branch that git is about to push, against the remote's default
branch. "pullgate init --hook" makes git run this command.

It finds secrets, conflict markers and whatever else needs no model.
It asks a model only if you give --model. "git push --no-verify" skips it.

Exit status: 1 if there is a critical or high finding, which stops the push.`,
		Example: `  pullgate init --hook
  pullgate pre-push --model sonnet`,
		Args:              cobra.MaximumNArgs(2),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(command *cobra.Command, args []string) error {
			return runPrePush(command.Context(), console, &model, cmp.Or(append(args, os.Getenv("PRE_COMMIT_REMOTE_NAME"))...))
		},
	}
	model.register(command, "the longest `time` for one review")
	command.Flag("model").Usage = "also ask this `model`; see pullgate review --help"
	return command
}

func runPrePush(ctx context.Context, console *console, model *modelFlags, remote string) error {
	model.Model = cmp.Or(model.Model, "none")
	options, err := model.options()
	if err != nil {
		return err
	}
	updates, err := pushedRefs()
	if err != nil {
		return err
	}
	settings, _ := new(runFlags).settings(console) // Only a file of --config can fail.
	loader := load.New(settings)
	scopes, err := prepushjob.Scopes(ctx, loader, remote, updates)
	if err != nil {
		return err
	}
	status := exitGood
	for _, scope := range scopes {
		reviewed, err := reviewjob.Run(ctx, loader, reviewjob.Options{Scope: scope, ModelOptions: options, Progress: console.progress})
		if err != nil {
			return err
		}
		if reviewed.Failed() {
			status = exitFix
		}
		if len(reviewed.Findings) > 0 || !reviewed.Complete {
			if err := console.print(reviewed.Text(console.terminal)); err != nil {
				return err
			}
		}
	}
	if status == exitFix {
		console.say("pullgate: ", "the push was stopped. Fix the findings, or push with --no-verify.")
	}
	return status
}

// pushedRefs reads git's list. The pre-commit framework reads that itself, and sets variables. By hand, it is the current branch.
func pushedRefs() ([]prepushjob.Update, error) {
	if ref := os.Getenv("PRE_COMMIT_REMOTE_BRANCH"); ref != "" || term.IsTerminal(os.Stdin) || os.Getenv("PRE_COMMIT") != "" {
		head := cmp.Or(os.Getenv("PRE_COMMIT_TO_REF"), os.Getenv("PRE_COMMIT_LOCAL_BRANCH"), "HEAD")
		return []prepushjob.Update{{Ref: cmp.Or(ref, "refs/heads/this branch"), Old: os.Getenv("PRE_COMMIT_FROM_REF"), New: head}}, nil
	}
	text, err := readText("-", maxInputBytes)
	if err != nil {
		return nil, err
	}
	return prepushjob.ParseUpdates(text)
}
