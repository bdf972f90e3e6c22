package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/spf13/cobra"

	"pullgate/internal/fix"
	fixjob "pullgate/internal/job/fix"
	reviewjob "pullgate/internal/job/review"
	"pullgate/internal/render"
)

type fixOptions struct {
	reviewOptions
	repair    fixjob.Options
	trustFork bool
}

func newFix(console *console) *cobra.Command {
	var options fixOptions
	command := &cobra.Command{
		Use:   "fix [PR]",
		Short: "Repair a review's findings, and prove the repair",
		Long: `Repair the findings of a review. A repair is made in a scratch clone, and may change
only the files that its finding names. It is kept only if the project's checks
prove it and a second review accepts it.

The repairs go into your work tree, uncommitted. With --push they go onto the
pull request instead.

The scratch clone is not a sandbox. The checks and --agent run the change's code
with your rights. They do not get your tokens for the forge or Linear.

Exit status: 1 if a critical or high finding is not repaired, 8 if a repair is
not proved, and otherwise 0.`,
		Example: `  pullgate fix --base main --check "go test ./..."
  pullgate fix 123 --threads --push
  pullgate fix --findings review.json --only 3fa9c1d2 --agent "my-agent --edit"`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(command *cobra.Command, names []string) error {
			if err := refuseEmpty(command, "base", "diff", "findings", "agent", "only"); err != nil {
				return err
			}
			return runFix(command.Context(), console, &options, names)
		},
	}
	options.run.register(command)
	options.output.register(command)
	options.scope.register(command)
	options.model.register(command, "how long each use of the model or the agent may take")
	flags := command.Flags()
	flags.StringVar(&options.findings, "findings", "", "repair the findings in this `file` (- for stdin)")
	flags.BoolVar(&options.repair.Threads, "threads", false, "repair what review bots and maintainers have left unresolved")
	flags.StringSliceVar(&options.repair.Only, "only", nil, "repair only the findings with these `ids`")
	flags.StringVar(&options.repair.Agent, "agent", "", "make the repairs with this shell `command`, which gets the task on stdin")
	flags.StringArrayVar(&options.repair.AllowPaths, "allow-path", nil, "also allow changes to the files that match this `glob`")
	flags.StringArrayVar(&options.repair.Checks, "check", nil, "prove repairs with this shell `command` (default: review.local_checks)")
	flags.DurationVar(&options.repair.CheckTimeout, "check-timeout", fixjob.DefaultCheckTimeout, "how long each check may take")
	flags.IntVar(&options.repair.MaxRounds, "max-rounds", 0, "the most `rounds` of repair (default: review.max_rounds)")
	flags.BoolVar(&options.repair.Push, "push", false, "commit and push, wait for CI, and post a second review")
	flags.DurationVar(&options.repair.CITimeout, "ci-timeout", fixjob.DefaultCITimeout, "how long --push waits for CI")
	flags.BoolVar(&options.trustFork, "trust-fork", false, "run a fork's code without asking")
	flags.BoolVar(&options.dryRun, "dry-run", false, "print the patch, and change nothing")
	flags.BoolVar(&options.docs, "docs", false, "also review the documentation files that a preset skips")
	return command
}

func (o *fixOptions) check() error {
	if at := slices.IndexFunc(o.repair.AllowPaths, func(glob string) bool { return !doublestar.ValidatePattern(glob) }); at >= 0 {
		return fmt.Errorf("--allow-path: %q is not a glob", o.repair.AllowPaths[at])
	}
	switch {
	case o.repair.Threads && o.findings != "":
		return errors.New("give only one of --findings and --threads")
	case slices.ContainsFunc(o.repair.Checks, func(check string) bool { return strings.TrimSpace(check) == "" }):
		return errors.New("an empty --check would prove nothing")
	case o.repair.MaxRounds < 0 || o.repair.CheckTimeout <= 0 || o.repair.CITimeout <= 0:
		return errors.New("--max-rounds, --check-timeout and --ci-timeout must be above zero")
	}
	return nil
}

func runFix(ctx context.Context, console *console, options *fixOptions, names []string) (err error) {
	if err := options.check(); err != nil {
		return err
	}
	if options.repair.Options, err = options.request(ctx, console, names); err != nil {
		return err
	}
	options.repair.TrustFork = func(source string) (bool, error) {
		if options.trustFork || !console.canAsk() {
			return options.trustFork, nil
		}
		return console.confirm(ctx, "This runs code from "+source+" with your rights, and there is no sandbox. Go on?")
	}
	loader, err := options.run.loader(console)
	if err != nil {
		return err
	}
	done := surviveClosedPipe()
	result, err := fixjob.Run(ctx, loader, options.repair)
	done()
	// Findings that were handed over are still open, whatever the label.
	if errors.Is(err, reviewjob.ErrSkipped) && result == nil && !options.repair.Threads && options.findings == "" {
		result, err = fix.Disabled(err.Error()), nil
	} else if result == nil {
		return err
	}
	switch err = cmp.Or(printFix(console, options, result), err); {
	case err != nil:
		return err
	case result.Blocking():
		return exitFix
	case result.Unconfirmed():
		return exitWait
	}
	return nil
}

// printFix keeps a dry run's stdout a patch that can be piped to `git apply`.
func printFix(console *console, options *fixOptions, result *fix.Result) error {
	if output := options.output; !options.dryRun || console.terminal.Width > 0 || output.isJSON() || output.format.value == "markdown" {
		return output.print(console, result)
	}
	console.show(result.Outcomes(render.Terminal{}))
	return console.print(result.Patch)
}
