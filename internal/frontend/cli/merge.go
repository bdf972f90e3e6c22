package cli

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"

	"github.com/spf13/cobra"

	mergejob "pullgate/internal/job/merge"
	"pullgate/internal/load"
	"pullgate/internal/merge"
	"pullgate/internal/policy"
)

type mergeOptions struct {
	run    runFlags
	many   selectionFlags
	output outputFlags
	write  writeFlags
	method choice
	mergejob.Options
}

func newMerge(console *console) *cobra.Command {
	var options mergeOptions
	command := &cobra.Command{
		Use:   "merge [PR...]",
		Short: "Merge the pull requests that pass, and no others",
		Long: `Merge each pull request whose verdict is MERGE. It also merges on a WAIT that is
only advice, such as "this change is large". "pullgate ready" explains the verdicts.

It judges each pull request again just before the merge, and merges only the
commit that it judged. It never uses an administrator's right to bypass the rules.

It shows the plan, and asks first. Without a terminal it needs --yes.

Exit status: 0 merged or queued, 8 still waiting or newly pushed to, 1 needs fixing,
2 error, 4 no valid token.`,
		Example: `  pullgate merge 123
  pullgate merge 123 --wait --delete-branch
  pullgate merge --all --dry-run
  pullgate merge --search "label:dependencies" --yes`,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(command *cobra.Command, names []string) error {
			selection, err := options.many.selection(command, names)
			if err := cmp.Or(err, options.check(command)); err != nil {
				return err
			}
			return runMerge(command.Context(), console, &options, selection)
		},
	}
	options.run.register(command)
	options.many.register(command)
	options.output.register(command)
	options.write.register(command, "merge without asking")
	options.method.register(command, "method", "how to merge, if not as the repository prefers", policy.MergeMethod("").Choices()...)
	flags := command.Flags()
	flags.BoolVar(&options.Strict, "strict", false, "merge only on the verdict MERGE, and never on a WAIT")
	flags.BoolVar(&options.DeleteBranch, "delete-branch", false, "delete the branch afterwards, and retarget the pull requests based on it")
	flags.BoolVar(&options.Wait, "wait", false, "update the branch if the forge demands it, wait for the checks, then merge")
	flags.DurationVar(&options.Interval, "interval", 10*time.Second, "with --wait: the pause between checks")
	flags.DurationVar(&options.Timeout, "timeout", 30*time.Minute, "with --wait: how long to keep waiting")
	return command
}

func (o *mergeOptions) check(command *cobra.Command) error {
	switch {
	case !o.Wait && (command.Flags().Changed("interval") || command.Flags().Changed("timeout")):
		return errors.New("--interval and --timeout go with --wait")
	case o.Interval <= 0 || o.Timeout <= 0:
		return errors.New("--interval and --timeout must be longer than zero")
	}
	o.Method = merge.MethodNamed(o.method.value)
	return o.output.check()
}

func runMerge(ctx context.Context, console *console, options *mergeOptions, selection load.Selection) error {
	loader, err := options.run.loader(console)
	if err != nil {
		return err
	}
	options.Report = func(line string) {
		kind, rest, _ := strings.Cut(line, " ")
		console.tell(kind+" ", rest)
	}
	batch, err := mergejob.Plan(ctx, loader, selection, options.Options)
	if err != nil {
		return err
	}
	agreed, consentErr := options.agree(ctx, console, batch)
	if agreed {
		err = batch.Run(ctx)
	}
	results := batch.Results()
	var shown report = results
	if len(results) == 0 {
		console.say("note: ", "no pull requests match")
	} else if !selection.Several() {
		shown = results[0]
	}
	if err = cmp.Or(err, options.output.print(console, shown)); options.write.dryRun || consentErr != nil {
		err = cmp.Or(err, options.output.printPlan(console, batch.Preview()))
	}
	if err := cmp.Or(consentErr, err); err != nil {
		return err
	}
	return mergeStatus(results, options.write.dryRun)
}

// agree reports whether to run the batch.
func (o *mergeOptions) agree(ctx context.Context, console *console, batch *mergejob.Batch) (bool, error) {
	switch {
	case o.write.dryRun:
		return false, nil
	case o.write.yes:
		return true, nil
	case !batch.HasWork():
		return false, nil
	case !console.canAsk():
		return false, errors.New("nothing was merged: there is no terminal to ask on, so give --yes")
	}
	console.show(batch.Results().Text(console.terminal) + "\n" + batch.Preview().Text(console.terminal) + "\n")
	question := "Go ahead?"
	if o.Wait {
		question = "Go ahead, and merge the pending ones once they pass?"
	}
	agreed, err := console.confirm(ctx, question)
	if err == nil && !agreed {
		console.say("note: ", "nothing was merged")
	}
	return agreed, err
}

// mergeStatus counts one that is ready as good only in a dry run, since otherwise it was left unmerged.
func mergeStatus(results merge.Results, dryRun bool) exitStatus {
	status := exitGood
	for _, result := range results {
		switch state := result.State; {
		case state == merge.Merged, state == merge.Queued, state == merge.Ready && dryRun:
		case state == merge.Pending, state == merge.Ready:
			status = status.worse(exitWait)
		case state == merge.Blocked:
			status = status.worse(exitFix)
		default:
			status = exitError
		}
	}
	return status
}
