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
}

// Auto takes each pull request that has the merge label as far as it can go now.
// It looks at all of them, because they take turns to update. Two runs on one repository
// should not overlap. It returns when to run again though no event comes, or zero.
func Auto(ctx context.Context, loader *load.Loader, options AutoOptions) (results merge.Results, again time.Duration, err error) {
	repo, client, err := loader.RepoForge(ctx)
	if err != nil || options.Label == "" {
		return merge.Results{}, 0, err
	}
	numbers, err := client.FindOpen(ctx, repo, forge.Filter{Label: options.Label})
	if err != nil || len(numbers) == 0 {
		return merge.Results{}, 0, err
	}
	var selection load.Selection
	for _, number := range numbers {
		selection.Resolved = append(selection.Resolved, pr.Selector{Repo: repo, Number: number})
	}
	b := newBatch(loader, Options{Options: merge.Options{Wait: true}, Report: options.Report})
	b.label, b.reviewDue = options.Label, options.ReviewDue
	if err := b.add(ctx, selection); err != nil {
		return nil, 0, err
	}
	b.candidates = slices.DeleteFunc(b.candidates, func(c *candidate) bool { return c.unlabelled })
	_, err = b.round(ctx)
	for _, c := range b.candidates {
		switch {
		case c.decision.State == merge.Failed:
			err = errors.Join(err, fmt.Errorf("#%d: %s", c.result.Number, c.decision.Reason))
		case c.finished:
		case c.decision.Brief && (len(b.mergedInto) > 0 || c.changedWithin(2*time.Minute, loader.Now())):
			again = 3 * time.Second
		case c.decision.Brief, c.decision.HasTurn: // One that has the turn may be closed, which frees the others.
			again = cmp.Or(again, 30*time.Second)
		}
	}
	return b.Results(), again, err
}

func (c *candidate) changedWithin(period time.Duration, now time.Time) bool {
	updated, _ := c.read.Snapshot.UpdatedAt.Get()
	return now.Sub(updated) < period
}
