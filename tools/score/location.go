package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"text/tabwriter"
)

// scoreLocations counts a finding as right if it is near a label.
func scoreLocations(ctx context.Context, args []string, out io.Writer) error {
	flags := flag.NewFlagSet("score", flag.ExitOnError)
	labels := flags.String("labels", "", labelsUsage)
	folder := flags.String("findings", "", "the folder of findings")
	tolerance := flags.Int("tolerance", 3, "how many lines a finding may be from its label")
	command := flags.String("run", "", "a shell command that prints a pull request's findings; $BASE and $NAME are set")
	clones := flags.String("clones", "", "with -run: "+clonesUsage)
	only := flags.String("only", "", onlyUsage)
	if err := flags.Parse(args); err != nil {
		return err
	}
	if *labels == "" || *folder == "" || (*command == "") != (*clones == "") {
		flags.Usage()
		return errors.New("give -labels and -findings, and -run and -clones together; to judge by meaning, see score judge -h")
	}
	pulls, err := readLabels(*labels, *only)
	if err != nil {
		return err
	}
	if *command != "" {
		if err := reviewAll(ctx, pulls, *clones, *command, *folder); err != nil {
			return err
		}
	}
	return report(out, pulls, *folder, *tolerance)
}

// report counts a pull request that has no file as reviewed with no findings,
// so that leaving out the hard ones cannot raise a score.
func report(out io.Writer, pulls []pull, folder string, tolerance int) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "pull request\tfindings\tlabels\tmatched\t")
	var total tally
	for _, each := range pulls {
		read, err := readResult(filepath.Join(folder, each.name()+".json"))
		note := ""
		switch {
		case errors.Is(err, fs.ErrNotExist):
			note = "no file"
		case err != nil:
			return err
		case read.incomplete():
			note = "incomplete"
		}
		one := tally{found: len(read.Findings), labelled: len(each.Findings), matched: match(read.Findings, each.Findings, tolerance)}
		total = tally{total.found + one.found, total.labelled + one.labelled, total.matched + one.matched}
		fmt.Fprintf(table, "%s#%d\t%d\t%d\t%d\t%s\n", each.Repo, each.Number, one.found, one.labelled, one.matched, note)
	}
	fmt.Fprintf(table, "all %d\t%d\t%d\t%d\t\n", len(pulls), total.found, total.labelled, total.matched)
	if err := table.Flush(); err != nil {
		return err
	}
	_, err := fmt.Fprintf(out, "\nprecision %.1f%%, recall %.1f%%, F1 %.1f%%\n", 100*total.precision(), 100*total.recall(), 100*total.f1())
	return err
}
