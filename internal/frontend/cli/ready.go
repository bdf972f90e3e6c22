package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"pullgate/internal/job/publish"
	readyjob "pullgate/internal/job/ready"
	snapshotjob "pullgate/internal/job/snapshot"
	"pullgate/internal/load"
	"pullgate/internal/ready"
)

type readyOptions struct {
	run    runFlags
	many   selectionFlags
	output outputFlags
	readyjob.Options
	who      choice
	from     string
	publish  bool
	watch    bool
	interval time.Duration
	timeout  time.Duration
}

func newReady(console *console) *cobra.Command {
	var options readyOptions
	command := &cobra.Command{
		Use:   "ready [PR...]",
		Short: "Say whether a pull request can merge: MERGE, WAIT or FIX",
		Long: `Say whether a pull request can merge. If it cannot, say why, and who has to act.
It writes nothing unless you give --publish. To merge, use "pullgate merge".

  MERGE   nothing stands in the way
  WAIT    something is pending, could not be read, or is worth a look
  FIX     something has to be repaired

Name a pull request by its number, URL, OWNER/REPO#NUMBER or branch. The default
is the current branch's. Several pull requests give a table, the most urgent first.

Exit status: 0 MERGE, 8 WAIT, 1 FIX, 2 error, 4 no valid token.`,
		Example: `  pullgate ready
  pullgate ready https://github.com/OWNER/REPO/pull/123
  pullgate ready 123 --watch
  pullgate ready --all --who reviewer
  pullgate ready --all --publish
  pullgate ready --search "label:bug" --jq '.[] | [.number, .verdict]'
  pullgate ready --from snapshot.json --config trial.yml`,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE:              func(command *cobra.Command, names []string) error { return runReady(command, console, &options, names) },
	}
	options.run.register(command)
	options.many.register(command)
	options.output.register(command)
	options.who.register(command, "who", "list only the pull requests that wait for", string(ready.Author), string(ready.Reviewer), string(ready.Maintainer), string(ready.Nobody))
	flags := command.Flags()
	flags.BoolVar(&options.Strict, "strict", false, "turn each warning into a failure")
	flags.StringVar(&options.from, "from", "", "judge a snapshot `file`, offline (- for stdin)")
	flags.BoolVar(&options.publish, "publish", false, "publish the verdict as the check pullgate/ready")
	flags.BoolVar(&options.DryRun, "dry-run", false, "print what --publish would write, and write nothing")
	flags.BoolVar(&options.watch, "watch", false, "keep checking until nothing is pending, or the verdict is FIX")
	flags.DurationVar(&options.interval, "interval", 10*time.Second, "with --watch: the shortest pause between checks")
	flags.DurationVar(&options.timeout, "timeout", 30*time.Minute, "with --watch: how long to keep checking")
	return command
}

func (o *readyOptions) check(command *cobra.Command, selection load.Selection) error {
	switch {
	case o.from != "" && (selection.Several() || len(selection.Names) > 0 || o.watch || o.publish):
		return errors.New("--from judges the one pull request in the file, offline: leave out other pull requests, --watch and --publish")
	case o.DryRun && (!o.publish || o.watch):
		return errors.New("--dry-run goes with --publish, and not with --watch")
	case o.who.value != "" && !selection.Several():
		return errors.New("--who filters a table: give several pull requests, --all or --search")
	case !o.watch && (command.Flags().Changed("interval") || command.Flags().Changed("timeout")):
		return errors.New("--interval and --timeout go with --watch")
	case o.interval <= 0 || o.timeout <= 0:
		return errors.New("--interval and --timeout must be longer than zero")
	}
	return o.output.check()
}

func runReady(command *cobra.Command, console *console, options *readyOptions, names []string) error {
	selection, err := options.many.selection(command, names)
	if err := cmp.Or(err, options.check(command, selection)); err != nil {
		return err
	}
	loader, err := options.run.loader(console)
	if err != nil {
		return err
	}
	loader.Trial = !options.publish
	if options.from != "" {
		return runReadyFrom(command.Context(), loader, console, options)
	}

	judge := readyjob.Run
	var writes publish.Writes
	var unpublished error
	if options.publish {
		judge = func(ctx context.Context, loader *load.Loader, selection load.Selection, flags readyjob.Options) (rows []ready.Row, err error) {
			rows, writes, err = readyjob.Publish(ctx, loader, selection, flags)
			unpublished = cmp.Or(console.tellWrites(writes.Receipts, writes.Err), unpublished)
			for _, row := range rows {
				if row.Err == nil {
					row.Result.Plan = writes.PlanFor(row.Result.Repo, row.Result.Head)
				}
			}
			return rows, err
		}
	}
	var rows []ready.Row
	if options.watch {
		live := &liveView{console: console, enabled: !options.publish && !options.output.isJSON() && options.output.format.value != "markdown"}
		show := func(rows []ready.Row) { live.show(options.view(selection, rows), ready.Table(rows).Status()) }
		rows, err = readyjob.Watch(command.Context(), loader, selection, options.Options, readyjob.WatchOptions{Interval: options.interval, Timeout: options.timeout, Show: show, Judge: judge})
		live.erase()
	} else {
		rows, err = judge(command.Context(), loader, selection, options.Options)
	}
	if err != nil && len(rows) == 0 {
		return unjudged(console, err, writes.Plan, options.DryRun, unpublished)
	}
	if !options.DryRun {
		readyjob.Record(command.Context(), loader, rows)
	}
	if len(options.filter(rows)) == 0 {
		console.say("note: ", "no pull requests match")
	}
	err = cmp.Or(options.output.print(console, options.view(selection, rows)), err, unpublished)
	if options.DryRun {
		err = cmp.Or(err, options.output.printPlan(console, writes.Plan))
	}
	if err != nil {
		return err
	}
	return tableStatus(options.filter(rows))
}

func tableStatus(rows []ready.Row) exitStatus {
	status := exitGood
	for _, row := range rows {
		if row.Err != nil {
			status = exitError
		} else {
			status = status.worse(verdictStatus(row.Result.Verdict))
		}
	}
	return status
}

// filter keeps an unreadable pull request, since it may be anyone's turn.
func (o *readyOptions) filter(rows []ready.Row) []ready.Row {
	return slices.DeleteFunc(append([]ready.Row{}, rows...), func(row ready.Row) bool {
		return o.who.value != "" && row.Err == nil && !slices.Contains(row.Result.MustAct(), ready.Who(o.who.value))
	})
}

func (o *readyOptions) view(selection load.Selection, rows []ready.Row) report {
	if !selection.Several() && rows[0].Err == nil {
		return rows[0].Result
	}
	return ready.Table(o.filter(rows))
}

func runReadyFrom(ctx context.Context, loader *load.Loader, console *console, options *readyOptions) error {
	text, err := readText(options.from, maxInputBytes)
	if err != nil {
		return err
	}
	snapshot, err := snapshotjob.Parse(text)
	if err != nil {
		return fmt.Errorf("%s: %w", options.from, err)
	}
	result, err := snapshotjob.Judge(ctx, loader, snapshot, options.Options)
	if err != nil {
		return err
	}
	if err := options.output.print(console, result); err != nil {
		return err
	}
	return verdictStatus(result.Verdict)
}

func verdictStatus(verdict ready.Verdict) exitStatus {
	switch verdict {
	case ready.Merge:
		return exitGood
	case ready.Fix:
		return exitFix
	}
	return exitWait
}
