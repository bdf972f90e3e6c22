package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"syscall"

	"github.com/spf13/cobra"

	reviewjob "pullgate/internal/job/review"
	"pullgate/internal/load"
	"pullgate/internal/render"
	"pullgate/internal/review/linter"
	formats "pullgate/internal/review/report"
)

type reviewOptions struct {
	run      runFlags
	output   outputFlags
	scope    scopeFlags
	model    modelFlags
	dryRun   bool
	docs     bool
	full     bool
	language string
	prepare  bool
	bundle   int
	findings string
	sarif    []string
}

func newReview(console *console) *cobra.Command {
	var options reviewOptions
	command := &cobra.Command{
		Use:   "review [PR]",
		Short: "Review a change's code, and post the findings",
		Long: `Review a change for correctness, security, conventions, tests and docs.
Each finding is checked against the code, and is never posted twice.

The review of a pull request is printed, and then posted. With --dry-run it is
only printed. The review of a local change is always only printed.
With no argument it reviews the current branch's pull request, or else the branch.

A model needs a key, such as ANTHROPIC_API_KEY. Without one you have two choices:
--model none finds what needs no model, such as secrets. --prepare prints the task
for your own coding agent, and --findings then reads the agent's answer.

Exit status: 1 if there is a critical or high finding, 8 if the review is
incomplete, and otherwise 0.`,
		Example: `  pullgate review 123 --dry-run
  pullgate review --base main --model claude
  pullgate review --staged --model none
  pullgate review 123 --sarif lint.sarif
  pullgate review --base main --prepare > task.json
  pullgate review --base main --findings answer.json`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(command *cobra.Command, names []string) error {
			if command.Flags().Changed("bundle") && (!options.prepare || options.bundle < 1) {
				return errors.New("--bundle goes with --prepare, and counts from 1")
			}
			if err := refuseEmpty(command, "base", "diff", "findings"); err != nil {
				return err
			}
			return runReview(command.Context(), console, &options, names)
		},
	}
	options.run.register(command)
	options.output.register(command, "findings", "sarif")
	options.scope.register(command)
	options.model.register(command, "how long the model may take")
	flags := command.Flags()
	flags.BoolVar(&options.dryRun, "dry-run", false, "print what would be posted, and post nothing")
	flags.BoolVar(&options.docs, "docs", false, "also review the documentation files that a preset skips")
	flags.BoolVar(&options.full, "full", false, "review every file, also those unchanged since the last review")
	flags.StringVar(&options.language, "language", "", "write the report in this `language`")
	flags.BoolVar(&options.prepare, "prepare", false, "print the review task for a coding agent, as JSON")
	flags.IntVar(&options.bundle, "bundle", 0, "with --prepare: print only the part with this `number`")
	flags.StringVar(&options.findings, "findings", "", "read an agent's answer from this `file` (- for stdin), and call no model")
	flags.StringArrayVar(&options.sarif, "sarif", nil, "add a linter's results from this SARIF `file`, if they are on changed lines")
	return command
}

func (o *reviewOptions) request(ctx context.Context, console *console, names []string) (reviewjob.Options, error) {
	// A script or a coding agent has no terminal either, and does read the output.
	unattended := !console.canAsk() && cmp.Or(os.Getenv("CI"), os.Getenv("GITHUB_ACTIONS"), "false") != "false"
	request := reviewjob.Options{Docs: o.docs, Full: o.full, Language: o.language, DryRun: o.dryRun, Unattended: unattended, Progress: console.progress}
	switch {
	case o.prepare && (o.findings != "" || o.output.format.value != "" && !o.output.isJSON()):
		return request, errors.New("--prepare prints JSON for an agent: leave out --findings and --format")
	case o.findings == "-" && o.scope.diffFile == "-":
		return request, errors.New("--findings and --diff cannot both read standard input")
	case slices.Contains(o.sarif, "-") && (o.findings == "-" || o.scope.diffFile == "-"):
		return request, errors.New("--sarif cannot read standard input too: give it a file")
	}
	var modelErr, scopeErr, findingsErr error
	request.ModelOptions, modelErr = o.model.options()
	if err := cmp.Or(o.output.check(), modelErr); err != nil {
		return request, err
	}
	request.Scope, scopeErr = o.scope.scope(ctx, console, names)
	if o.findings != "" && scopeErr == nil {
		request.Answer = &reviewjob.Answer{Name: o.findings}
		request.Answer.Text, findingsErr = readText(o.findings, maxInputBytes)
	}
	return request, cmp.Or(scopeErr, findingsErr, o.readLinters(&request.Linters))
}

func (o *reviewOptions) readLinters(into *linter.Report) error {
	for _, name := range o.sarif {
		text, err := readText(name, maxInputBytes)
		if err != nil {
			return err
		}
		if err := into.Add(text); err != nil {
			return fmt.Errorf("--sarif %s: %w", name, err)
		}
	}
	return nil
}

func runReview(ctx context.Context, console *console, options *reviewOptions, names []string) error {
	request, err := options.request(ctx, console, names)
	if err != nil {
		return err
	}
	loader, err := options.run.loader(console)
	if err != nil {
		return err
	}
	if options.prepare {
		prepared, err := reviewjob.Prepare(ctx, loader, request, options.bundle)
		if err != nil {
			return unlessSkipped(console, err)
		}
		return options.output.printJSON(console, prepared)
	}
	defer surviveClosedPipe()()
	reviewed, err := reviewjob.Run(ctx, loader, request)
	if skipped, ok := errors.AsType[*reviewjob.SkipError](err); ok {
		return printReview(console, &options.output, skipped.Reviewed)
	} else if err != nil {
		return unlessSkipped(console, err)
	}
	// A reader that has gone, as in `review 7 | head`, is no reason not to post.
	if err := printReview(console, &options.output, reviewed); err != nil && !errors.Is(err, syscall.EPIPE) {
		return err
	}
	if err := postReview(ctx, console, loader, options, reviewed); err != nil {
		return err
	}
	switch {
	case reviewed.Failed():
		return exitFix
	case !reviewed.Complete:
		return exitWait
	}
	return nil
}

// unlessSkipped turns a review that a label switched off into a note.
func unlessSkipped(console *console, err error) error {
	if errors.Is(err, reviewjob.ErrSkipped) {
		console.say("", err.Error())
		return nil
	}
	return err
}

func printReview(console *console, output *outputFlags, reviewed *reviewjob.Reviewed) error {
	switch output.format.value {
	case "findings":
		return console.print(formats.Blocks(reviewed.Result))
	case "sarif":
		return output.printJSON(console, formats.SARIF(reviewed.Result, buildVersion()))
	}
	return output.print(console, reviewed)
}

func postReview(ctx context.Context, console *console, loader *load.Loader, options *reviewOptions, reviewed *reviewjob.Reviewed) error {
	if options.dryRun && reviewed.Plan.Head != "" {
		return options.output.printPlan(console, reviewed.Plan)
	}
	done, err := applyPlan(ctx, console, loader, reviewed.Plan)
	if err == nil && (!done || reviewed.Unposted != nil) {
		// Answers are cached, so the same command posts without spending again.
		again := render.Command(append([]string{"pullgate"}, os.Args[1:]...)...)
		console.say("note: ", "to post it later, run this with a token that can write:\n  "+again)
	}
	return cmp.Or(err, reviewed.Unposted)
}
