package cli

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"pullgate/internal/check"
	checkjob "pullgate/internal/job/check"
	"pullgate/internal/job/publish"
	"pullgate/internal/load"
	"pullgate/internal/policy"
)

type checkOptions struct {
	run         runFlags
	output      outputFlags
	write       writeFlags
	enforcement choice
	publish     bool
}

func newCheck(console *console) *cobra.Command {
	var options checkOptions
	command := &cobra.Command{
		Use:   "check [PR]",
		Short: "Check a pull request against the project's requirements",
		Long: `Check a pull request against the project's requirements. By default it needs a
linked issue, passing CI, a review, a description and no conflicts.
The policy can add requirements of your own.

It prints a report, and keeps one comment on the pull request up to date.
With --dry-run it posts nothing.

Exit status: 0. With --enforcement strict: 1 if a requirement fails, 8 if one is pending.`,
		Example: `  pullgate check 123 --dry-run
  pullgate check 123 --enforcement strict --publish`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(command *cobra.Command, names []string) error {
			return runCheck(command.Context(), console, &options, names)
		},
	}
	options.run.register(command)
	options.output.register(command)
	options.write.register(command, "post the first comment without asking")
	options.enforcement.register(command, "enforcement", "whether an unmet requirement fails, warns or passes", policy.Enforcement("").Choices()...)
	command.Flags().BoolVar(&options.publish, "publish", false, "publish the result as the check pullgate/check")
	return command
}

func runCheck(ctx context.Context, console *console, options *checkOptions, names []string) error {
	if err := options.output.check(); err != nil {
		return err
	}
	loader, err := options.run.loader(console)
	if err != nil {
		return err
	}
	selection, flags := load.Selection{Names: names}, checkjob.Options{Enforcement: policy.Enforcement(options.enforcement.value)}
	var result *check.Result
	var writes publish.Writes
	if flags.DryRun = options.write.dryRun; options.publish {
		result, writes, err = checkjob.Publish(ctx, loader, selection, flags)
	} else {
		result, err = checkjob.Run(ctx, loader, selection, flags)
	}
	unpublished := console.tellWrites(writes.Receipts, writes.Err)
	if errors.Is(err, load.ErrDisabled) {
		console.say("", "check is disabled for this repository (enabled: false)")
		return nil
	} else if err != nil {
		return unjudged(console, err, writes.Plan, options.write.dryRun, unpublished)
	}
	whole := *result
	whole.Plan.Steps = slices.Concat(writes.Plan.Steps, result.Plan.Steps)
	if err := options.output.print(console, &whole); err != nil {
		return err
	}
	if options.write.dryRun {
		err = options.output.printPlan(console, whole.Plan)
	} else {
		err = deliverCheck(ctx, console, loader, options, result)
	}
	if err := cmp.Or(unpublished, err); err != nil {
		return err
	}
	switch {
	case result.Status == check.ReadyToMerge, result.Enforcement == policy.Lenient:
		return nil
	case result.Enforcement != policy.Strict:
		console.say("warning: ", "not all requirements are met; --enforcement strict makes that fail")
		return nil
	case result.Status == check.Blocked:
		return exitFix
	}
	return exitWait
}

func deliverCheck(ctx context.Context, console *console, loader *load.Loader, options *checkOptions, result *check.Result) error {
	if console.canAsk() && !options.write.yes && result.PostsFirstComment() {
		console.show("\n" + result.Plan.Text(console.terminal) + "\n")
		if agreed, err := console.confirm(ctx, "Post this? Later runs update it without asking."); err != nil {
			return err
		} else if !agreed {
			console.say("note: ", "nothing was written")
			return nil
		}
	}
	_, err := applyPlan(ctx, console, loader, result.Plan)
	return err
}
