// Package mergejob runs `pullgate merge` and automatic merging. Both take a batch of
// pull requests through the same loop: read, let package merge decide, apply, and read again.
package mergejob

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"pullgate/internal/load"
	"pullgate/internal/merge"
	"pullgate/internal/plan"
	"pullgate/internal/pr"
)

// Options are the flags of the merge job.
type Options struct {
	merge.Options
	DeleteBranch bool
	// Interval is the pause between looks with Wait, and Timeout is when to give up.
	Interval, Timeout time.Duration
	// Report, if set, is told of each write, and of each new reason for waiting.
	Report func(line string)
}

// A Batch is pull requests on their way to being merged.
type Batch struct {
	loader     *load.Loader
	options    Options
	candidates []*candidate
	// label is set for automatic merging. It is the label that asks for a merge.
	label string
	// reviewDue is [AutoOptions.ReviewDue].
	reviewDue func(context.Context, load.Pull) bool
	// mergedInto holds the base of each branch that this batch has merged.
	mergedInto map[branch]string
	// needsUpToDate holds the bases that have refused a branch for being out of date.
	needsUpToDate map[branch]bool
}

type branch struct {
	repo pr.Repo
	name string
}

// Plan reads a selection, and decides what would be done with each pull request. It writes
// nothing. The batch will merge only the heads that it read here, or its own updates of them.
func Plan(ctx context.Context, loader *load.Loader, selection load.Selection, options Options) (*Batch, error) {
	b := newBatch(loader, options)
	return b, b.add(ctx, selection)
}

func newBatch(loader *load.Loader, options Options) *Batch {
	return &Batch{loader: loader, options: options, mergedInto: map[branch]string{}, needsUpToDate: map[branch]bool{}}
}

func (b *Batch) add(ctx context.Context, selection load.Selection) error {
	outcomes, err := load.EachForGate(ctx, b.loader, selection, b.parts(), b.judge)
	if err := cmp.Or(load.SharedFailure(outcomes), load.SoleFailure(selection, outcomes), err); err != nil {
		return err
	}
	for _, each := range outcomes {
		c := &candidate{selector: each.Selector, result: &merge.Result{Schema: merge.Schema, Repo: each.Repo.String(), Number: each.Number}}
		b.candidates = append(b.candidates, c)
		if b.take(ctx, c, each.Value, each.Err); each.Err != nil {
			c.finish(merge.Failed, each.Err.Error())
		}
	}
	b.sort()
	for _, c := range b.unfinished() {
		b.decide(c)
	}
	return nil
}

// sort puts each pull request after the one that it is stacked on.
func (b *Batch) sort() {
	depths := map[*candidate]int{}
	for _, c := range b.candidates {
		for below := b.parentOf(c); below != nil && depths[c] < len(b.candidates); below = b.parentOf(below) {
			depths[c]++
		}
	}
	slices.SortStableFunc(b.candidates, func(x, y *candidate) int { return depths[x] - depths[y] })
}

// parentOf returns the pull request in the batch whose branch is another's base, or nil.
func (b *Batch) parentOf(c *candidate) *candidate {
	for _, other := range b.candidates {
		if pull := other.read.Snapshot; other != c && pull != nil && c.read.Snapshot != nil && !pull.Fork && headOf(pull) == baseOf(c.read.Snapshot) {
			return other
		}
	}
	return nil
}

func headOf(pull *pr.Snapshot) branch { return branch{pull.Repo, pull.Head.Name} }
func baseOf(pull *pr.Snapshot) branch { return branch{pull.Repo, pull.Base.Name} }

// Results returns how each pull request stands.
func (b *Batch) Results() merge.Results {
	results := merge.Results{}
	for _, c := range b.candidates {
		result := *c.result
		result.State, result.Reason = c.decision.State, c.decision.Reason
		if !c.finished {
			result.Plan.Steps = slices.Concat(result.Plan.Steps, c.decision.Steps)
		}
		if parent := b.parentOf(c); result.State == merge.Pending && parent != nil && parent.decision.State == merge.Ready {
			result.Reason = fmt.Sprintf("It is judged again once #%d is merged. %s", parent.result.Number, result.Reason)
		}
		results = append(results, &result)
	}
	return results
}

// Preview lists the first writes, including the deletions that follow a merge.
func (b *Batch) Preview() (todo plan.Plan) {
	for _, c := range b.candidates {
		todo.Steps = append(todo.Steps, c.decision.Steps...)
		if pull := c.read.Snapshot; c.decision.State == merge.Ready && b.deletesBranch(c) && !pull.UsesQueue() {
			todo.Steps = append(todo.Steps, plan.DeleteBranch{Repo: pull.Repo, Branch: pull.Head.Name})
		}
	}
	return todo
}

// HasWork reports whether running the batch could write anything.
func (b *Batch) HasWork() bool {
	return slices.ContainsFunc(b.candidates, func(c *candidate) bool {
		return len(c.decision.Steps) > 0 || b.options.Wait && c.decision.State == merge.Pending && !c.finished
	})
}

// How long a run without Wait gives the forge to catch up, as after a merge into the same base.
const (
	briefPause = 2 * time.Second
	briefWait  = 30 * time.Second
)

// Run merges what it can. With Wait it goes on until nothing is pending or the time is up.
func (b *Batch) Run(ctx context.Context) error {
	for _, c := range b.candidates {
		// Only what the plan showed may be merged.
		c.finished = c.finished || !b.options.Wait && c.decision.State != merge.Ready && !c.decision.Brief && b.parentOf(c) == nil
	}
	if !b.options.Wait {
		b.options.Interval, b.options.Timeout = briefPause, briefWait
	}
	deadline := b.loader.Now().Add(b.options.Timeout)
	for {
		merged, err := b.round(ctx)
		if err != nil {
			return err
		}
		if merged && !b.options.Wait {
			deadline = b.loader.Now().Add(briefWait)
		}
		waiting := slices.DeleteFunc(b.unfinished(), func(c *candidate) bool { return !b.options.Wait && !c.decision.Brief })
		left := deadline.Sub(b.loader.Now())
		if len(waiting) == 0 {
			return nil
		} else if left <= 0 {
			b.loader.Note(ctx, fmt.Sprintf("still pending after %s: stopped waiting", b.options.Timeout))
			return nil
		}
		if err := b.loader.Sleep(ctx, min(b.options.Interval, left)); err != nil {
			return err
		}
		if err := b.refresh(ctx, b.unfinished()...); err != nil {
			return err
		}
	}
}

func (b *Batch) unfinished() []*candidate {
	return slices.DeleteFunc(slices.Clone(b.candidates), func(c *candidate) bool { return c.finished })
}

// round takes each pull request as far as it can go now. It goes over them again after
// a merge, since that moves their base, and reports whether there was one.
func (b *Batch) round(ctx context.Context) (merged bool, err error) {
	for again := true; again; merged = merged || again {
		before := len(b.mergedInto)
		for _, c := range b.unfinished() {
			if err := b.advance(ctx, c); err != nil {
				return merged, err
			}
		}
		again = len(b.mergedInto) > before
	}
	return merged, nil
}

func (b *Batch) report(line string) {
	if b.options.Report != nil {
		b.options.Report(line)
	}
}
