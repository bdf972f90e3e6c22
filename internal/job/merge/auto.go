package mergejob

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"pullgate/internal/forge"
	"pullgate/internal/load"
	"pullgate/internal/merge"
	"pullgate/internal/pr"
)

// AutoOptions are what a front end gives automatic merging.
type AutoOptions struct {
	// Label is the label that asks for a merge.
	Label string
	// Report, if set, is told of each write.
	Report func(line string)
	// ReviewDue, if set, reports whether the front end is still to review a head. That head then waits.
	ReviewDue func(context.Context, load.Pull) bool
	// Updated is the last run's. It only saves reads, so it may be missing or out of date.
	Updated []int
}

// An AutoRun is what one run of automatic merging came to.
type AutoRun struct {
	Results merge.Results
	// Again is when to run again though no event comes, or zero.
	Again time.Duration
	// Updated are the pull requests whose branches were updated, and that now wait for their checks.
	Updated []int
}

// Auto takes each pull request that has the merge label as far as it can go now.
// It looks at all of them, because they take turns to update. Two runs on one repository should not overlap.
func Auto(ctx context.Context, loader *load.Loader, options AutoOptions) (run AutoRun, err error) {
	repo, client, err := loader.RepoForge(ctx)
	if err != nil || options.Label == "" {
		return run, err
	}
	labelled, err := client.FindOpen(ctx, repo, forge.Filter{Label: options.Label})
	if err != nil {
		return run, err
	}
	b := newBatch(loader, Options{Options: merge.Options{Wait: true}, Report: options.Report})
	b.label, b.reviewDue = options.Label, options.ReviewDue
	rest := without(labelled, options.Updated)
	if err := b.takeFurther(ctx, repo, without(labelled, rest)); err != nil {
		return run, err
	}
	// While an updated one keeps its turn, the others into its base could only wait. They are not read.
	for _, c := range b.candidates {
		if c.awaitsChecks() {
			waiting, _ := client.FindOpen(ctx, repo, forge.Filter{Label: options.Label, Base: c.result.Base}) // If this fails, they are read.
			rest = without(rest, waiting)
		}
	}
	err = b.takeFurther(ctx, repo, rest)
	for _, c := range b.candidates {
		if c.awaitsChecks() {
			run.Updated = append(run.Updated, c.result.Number)
		}
		switch {
		case c.decision.State == merge.Failed:
			err = errors.Join(err, fmt.Errorf("#%d: %s", c.result.Number, c.decision.Reason))
		case c.finished:
		case c.decision.Brief && (len(b.mergedInto) > 0 || c.changedWithin(2*time.Minute, loader.Now())):
			run.Again = 3 * time.Second
		case c.decision.Brief, c.decision.HasTurn: // One that has the turn may be closed, which frees the others.
			run.Again = cmp.Or(run.Again, 30*time.Second)
		}
	}
	run.Results = b.Results()
	return run, err
}

// takeFurther adds pull requests to the batch, and takes all as far as they can go.
func (b *Batch) takeFurther(ctx context.Context, repo pr.Repo, numbers []int) error {
	if len(numbers) == 0 {
		return nil
	}
	var selection load.Selection
	for _, number := range numbers {
		selection.Resolved = append(selection.Resolved, pr.Selector{Repo: repo, Number: number})
	}
	if err := b.add(ctx, selection); err != nil {
		return err
	}
	b.candidates = slices.DeleteFunc(b.candidates, func(c *candidate) bool { return c.unlabelled })
	_, err := b.round(ctx)
	return err
}

func without(numbers, others []int) []int {
	return slices.DeleteFunc(slices.Clone(numbers), func(number int) bool { return slices.Contains(others, number) })
}

func (c *candidate) awaitsChecks() bool {
	return !c.finished && c.decision.HasTurn && c.memory.Updates > 0
}

func (c *candidate) changedWithin(period time.Duration, now time.Time) bool {
	updated, _ := c.read.Snapshot.UpdatedAt.Get()
	return now.Sub(updated) < period
}
