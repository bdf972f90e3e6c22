package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"strings"

	"github.com/spf13/cobra"

	reviewjob "pullgate/internal/job/review"
	"pullgate/internal/source"
)

// scopeFlags choose the change that review and fix work on.
type scopeFlags struct {
	source.Scope
	diffFile string
}

func (f *scopeFlags) register(command *cobra.Command) {
	flags := command.Flags()
	flags.StringVar(&f.Base, "base", "", "take the commits that the current branch adds to this `branch`")
	flags.BoolVar(&f.Staged, "staged", false, "take the staged changes")
	flags.BoolVar(&f.Worktree, "worktree", false, "take all uncommitted changes, including untracked files")
	flags.StringVar(&f.diffFile, "diff", "", "take the diff in this `file` (- for stdin)")
	flags.IntVar(&f.Issue, "issue", 0, "also verify the acceptance criteria of the issue with this `number`")
}

func (f *scopeFlags) scope(ctx context.Context, console *console, names []string) (source.Scope, error) {
	scope, given := f.Scope, 0
	for _, isGiven := range []bool{len(names) > 0, f.Base != "", f.Staged, f.Worktree, f.diffFile != ""} {
		if isGiven {
			given++
		}
	}
	switch {
	case given > 1:
		return scope, errors.New("give only one of: a pull request, --base, --staged, --worktree, --diff")
	case f.Issue < 0:
		return scope, errors.New("--issue takes an issue's number")
	case len(names) > 0 && strings.TrimSpace(names[0]) == "":
		return scope, errors.New("an empty argument names no pull request")
	case len(names) > 0:
		scope.Pull = names[0]
	case f.diffFile != "":
		text, err := readDiff(f.diffFile)
		scope.Diff, scope.DiffName = &text, f.diffFile
		return scope, err
	}
	if console.canAsk() {
		scope.AskBase = func(candidates []string) (string, error) {
			return console.pick(ctx, "Which branch is this one based on?", candidates)
		}
	}
	return scope, nil
}

// refuseEmpty keeps a script's unset variable from quietly choosing another
// scope or source, which may post or spend.
func refuseEmpty(command *cobra.Command, names ...string) error {
	for _, name := range names {
		if flag := command.Flag(name); flag.Changed && (flag.Value.String() == "" || flag.Value.String() == "[]") {
			return fmt.Errorf("--%s is empty", name)
		}
	}
	return nil
}

// modelFlags choose a model and what it may spend.
type modelFlags struct {
	reviewjob.ModelOptions
}

func (f *modelFlags) register(command *cobra.Command, timeoutUsage string) {
	flags := command.Flags()
	flags.StringVar(&f.Model, "model", "", "the `model`: sonnet, haiku, opus, anthropic:ID, openai:ID, claude, codex, command:CMD or none (default: PULLGATE_MODEL, or sonnet)")
	flags.Float64Var(&f.BudgetUSD, "max-budget-usd", reviewjob.DefaultBudgetUSD, "the most `dollars` to spend")
	flags.IntVar(&f.MaxTokens, "max-tokens", 0, "the most `tokens` to use (default: a million, if the price is unknown)")
	flags.StringVar(&f.Price, "price", "", "the model's price in dollars for a million tokens, as `IN/OUT[/CACHED]`")
	flags.DurationVar(&f.Timeout, "timeout", reviewjob.DefaultTimeout, timeoutUsage)
	flags.BoolVar(&f.NoCache, "no-cache", false, "ask the model again instead of reusing its answers")
}

func (f *modelFlags) options() (reviewjob.ModelOptions, error) {
	options := f.ModelOptions
	options.Model, options.Price = cmp.Or(f.Model, os.Getenv("PULLGATE_MODEL")), cmp.Or(f.Price, os.Getenv("PULLGATE_PRICE"))
	if math.IsNaN(f.BudgetUSD) || f.BudgetUSD < 0 || f.Timeout <= 0 || f.MaxTokens < 0 {
		return options, errors.New("--timeout must be above zero; --max-budget-usd and --max-tokens must be zero or more")
	}
	return options, nil
}
