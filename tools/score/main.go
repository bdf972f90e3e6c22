// Command score measures a reviewer against labelled pull requests, by location.
//
// It reads one file of findings for each pull request, named OWNER+REPO+NUMBER.json,
// in the shape of `pullgate review --json`. With -run it first makes those files,
// by running a command in a scratch clone of each. See docs/review.md.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"text/tabwriter"
)

func main() {
	labels := flag.String("labels", "", "the labelled pull requests, as JSON lines")
	folder := flag.String("findings", "", "the folder of findings")
	tolerance := flag.Int("tolerance", 3, "how many lines a finding may be from its label")
	command := flag.String("run", "", "a shell command that prints a pull request's findings; $BASE and $NAME are set")
	clones := flag.String("clones", "", "with -run: where each repository is, with {owner} and {repo} in the path")
	only := flag.String("only", "", "score only these pull requests' numbers, separated by commas")
	flag.Parse()
	if *labels == "" || *folder == "" || (*command == "") != (*clones == "") {
		flag.Usage()
		os.Exit(2)
	}
	pulls, err := readLabels(*labels, strings.FieldsFunc(*only, func(r rune) bool { return r == ',' }))
	if err == nil && *command != "" {
		err = reviewAll(context.Background(), pulls, *clones, *command, *folder)
	}
	if err == nil {
		err = report(os.Stdout, pulls, *folder, *tolerance)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "score:", err)
		os.Exit(2)
	}
}

// report counts a pull request that has no file as reviewed with no findings,
// so that leaving out the hard ones cannot raise a score.
func report(out io.Writer, pulls []pull, folder string, tolerance int) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "pull request\tfindings\tlabels\tmatched\t")
	var total tally
	for _, each := range pulls {
		found, incomplete, err := readFindings(filepath.Join(folder, each.name()+".json"))
		note := ""
		switch {
		case errors.Is(err, fs.ErrNotExist):
			note = "no file"
		case err != nil:
			return err
		case incomplete:
			note = "incomplete"
		}
		one := tally{found: len(found), labelled: len(each.Findings), matched: match(found, each.Findings, tolerance)}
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
