// Command score measures reviewers against labelled changes.
//
// A reviewer's results are a folder with one NAME.json for each change, in the shape
// of `pullgate review --json`. NAME is the label's id, or else OWNER+REPO+NUMBER.
//
// By default score compares the findings' lines with the labels' lines. With -run
// it first makes the results, by running a command in a scratch clone of each change.
//
// Labels miss most real defects, so `score judge` goes by meaning instead. It pools the
// claims of several reviewers with the labels, and hides where each came from. A judge
// groups those that say the same thing, and grades each group from the code. The judge is
// a model, or anyone who follows NAME.task.md and writes NAME.grades.json.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
)

const (
	labelsUsage = "the labelled changes, as JSON lines"
	clonesUsage = "where each repository is, with {owner} and {repo}, or {name}, in the path"
	onlyUsage   = "score only the changes with these numbers or names, separated by commas"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	var err error
	if args := os.Args[1:]; len(args) > 0 && args[0] == "judge" {
		err = judge(ctx, args[1:], os.Stdout)
	} else {
		err = scoreLocations(ctx, args, os.Stdout)
	}
	stop()
	if err == nil {
		return
	}
	fmt.Fprintln(os.Stderr, "score:", err)
	if errors.Is(err, errUngraded) {
		os.Exit(8)
	}
	os.Exit(2)
}
