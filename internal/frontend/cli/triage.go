package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	triagejob "pullgate/internal/job/triage"
	"pullgate/internal/load"
	"pullgate/internal/triage"
)

type triageOptions struct {
	run    runFlags
	many   selectionFlags
	output outputFlags
	write  writeFlags
	triage.Options
	allowClose bool
	waive      []string
	close      choice

	local    bool
	branch   triagejob.LocalBranch
	bodyFile string
}

func newTriage(console *console) *cobra.Command {
	var options triageOptions
	command := &cobra.Command{
		Use:   "triage [PR...]",
		Short: "Check an outside contribution, and route it to its owners",
		Long: `Check a pull request from outside the project: its title, description, tests and size.
Then hand it to its owners, send it back to its author, or close it.

On a terminal it asks before each write. Without a terminal it writes only with
--yes, and it closes a pull request only with --allow-close too.

Exit status: 0 ready or skipped, 1 not ready, 8 something could not be read.`,
		Example: `  pullgate triage 123
  pullgate triage --search "label:community" --yes
  pullgate triage 123 --waive size
  pullgate triage 123 --close bundled
  pullgate triage --local --base main --title "fix: Handle empty carts"`,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(command *cobra.Command, names []string) error {
			return runTriage(command, console, &options, names)
		},
	}
	options.run.register(command)
	options.many.register(command)
	options.output.register(command)
	options.write.register(command, "apply the plan without asking")
	options.close.register(command, "close", "close the pull request for this reason", triage.Reasons()...)
	flags := command.Flags()
	flags.BoolVar(&options.allowClose, "allow-close", false, "let --yes close a pull request")
	flags.StringSliceVar(&options.waive, "waive", nil, "skip this `check` for the pull request, now and later: size, tests, link")
	flags.BoolVar(&options.Force, "force", false, "triage it even if someone else is doing so, or nothing has changed")
	flags.BoolVar(&options.CreateTicket, "create-ticket", false, "create a Linear ticket if the pull request has none")
	flags.BoolVar(&options.local, "local", false, "check the current branch, before you open its pull request")
	flags.StringVar(&options.branch.Base, "base", "", "with --local: the `branch` that it would go into")
	flags.StringVar(&options.branch.Title, "title", "", "with --local: the `title` that it would have")
	flags.StringVar(&options.bodyFile, "body-file", "", "with --local: a `file` with its description (- for stdin)")
	return command
}

func (o *triageOptions) check(selection load.Selection) error {
	o.Close = triage.Reason(o.close.value)
	for _, name := range o.waive {
		waiver := triage.Waiver(strings.ToLower(strings.TrimSpace(name)))
		if !slices.Contains([]triage.Waiver{triage.WaiveSize, triage.WaiveTests, triage.WaiveLink}, waiver) {
			return fmt.Errorf("--waive takes size, tests or link, not %q", name)
		}
		o.Waive = append(o.Waive, waiver)
	}
	switch {
	case o.local && (o.branch.Base == "" || o.branch.Title == ""):
		return errors.New("--local needs --base and --title")
	case o.local && (selection.Several() || len(selection.Names) > 0 || o.Close != ""):
		return errors.New("--local checks the current branch: leave out pull requests and --close")
	case !o.local && o.branch.Base+o.branch.Title+o.bodyFile != "":
		return errors.New("--base, --title and --body-file go with --local")
	case o.Close != "" && (selection.All || selection.Search != ""):
		return errors.New("--close needs its pull requests named one by one")
	}
	return o.output.check()
}

func runTriage(command *cobra.Command, console *console, options *triageOptions, names []string) error {
	selection, err := options.many.selection(command, names)
	if err := cmp.Or(err, options.check(selection)); err != nil {
		return err
	}
	loader, err := options.run.loader(console)
	if err != nil {
		return err
	}
	if options.local {
		return runTriageLocal(command.Context(), loader, console, options)
	}
	queue, listErr := triagejob.Run(command.Context(), loader, selection, options.Options)
	if listErr != nil && len(queue) == 0 {
		return listErr
	}
	session := &triageSession{console: console, loader: loader, options: options, several: selection.Several()}
	if err := cmp.Or(session.work(command.Context(), queue), listErr); err != nil {
		return err
	}
	return session.status
}

func runTriageLocal(ctx context.Context, loader *load.Loader, console *console, options *triageOptions) error {
	if options.bodyFile != "" {
		body, err := readText(options.bodyFile, maxConfigBytes)
		if err != nil {
			return err
		}
		options.branch.Body = &body
	}
	result, err := triagejob.Local(ctx, loader, options.branch, options.Options)
	if err != nil {
		return err
	}
	return cmp.Or(options.output.print(console, result), error(triageStatus(result)))
}

func triageStatus(result *triage.Result) exitStatus {
	switch {
	case result.Incomplete():
		return exitWait
	case !result.ReadyForReview:
		return exitFix
	}
	return exitGood
}
