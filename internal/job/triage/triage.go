// Package triagejob runs `pullgate triage` and `pullgate replay`.
package triagejob

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"pullgate/internal/apply"
	"pullgate/internal/forge"
	"pullgate/internal/load"
	"pullgate/internal/plan"
	"pullgate/internal/pr"
	"pullgate/internal/triage"
)

// An Outcome is what became of one pull request: a result, a skip or an error.
type Outcome struct {
	Pull    pr.IssueRef
	Result  *triage.Result
	Skipped *triage.Skipped
	Err     error
}

// Parts lists what triage reads of a pull request.
func Parts() []forge.Part {
	return append(load.RequirementParts(), forge.Viewer, forge.Permission, forge.Draft, forge.Files, forge.Labellings, forge.Reviews, forge.Threads, forge.Comments)
}

// Run judges the selected pull requests. It writes nothing: a result's plan
// comes from [triage.Result.Decide], and goes to [apply.Plan].
// Outcomes beside an error are a list that was cut short.
func Run(ctx context.Context, loader *load.Loader, selection load.Selection, options triage.Options) ([]Outcome, error) {
	outcomes, err := load.Each(ctx, loader, selection, Parts(), func(ctx context.Context, read load.Pull) (Outcome, error) {
		return judge(ctx, loader, read, options, selection.Several())
	})
	if err := cmp.Or(load.SharedFailure(outcomes), load.SoleFailure(selection, outcomes)); err != nil {
		return nil, err
	}
	var all []Outcome
	for _, each := range outcomes {
		each.Value.Pull, each.Value.Err = pr.IssueRef{Repo: each.Repo, Number: each.Number}, each.Err
		all = append(all, each.Value)
	}
	return all, err
}

func judge(ctx context.Context, loader *load.Loader, read load.Pull, options triage.Options, inBatch bool) (Outcome, error) {
	read, err := awaitOtherRun(ctx, loader, read)
	if err != nil {
		return Outcome{}, err
	}
	pull, config := read.Snapshot, read.Policy
	tracker, err := loader.Linear()
	if err != nil {
		return Outcome{}, err
	}
	reader := &factReader{Pull: read, tracker: tracker}
	if cleanup, ok := triage.CleanupFor(pull, config.Triage); ok {
		return Outcome{Skipped: triage.Clean(pull, cleanup, reader.ownTicket(ctx))}, reader.rejectedKey()
	}
	if skipped := triage.SkipReason(pull, config, options, inBatch); skipped != nil {
		return Outcome{Skipped: skipped}, nil
	}
	facts := reader.all(ctx)
	// The author's role came with the second round.
	if skipped := triage.SkipReason(pull, config, options, inBatch); skipped != nil {
		return Outcome{Skipped: skipped}, nil
	}
	result, err := triage.Judge(facts, config, options)
	if err == nil {
		result.Plan.Rejudge = confirmClosing(loader, read, facts)
	}
	return Outcome{Result: result}, errors.Join(err, reader.rejectedKey())
}

// awaitOtherRun waits until another run of our own account has lifted its claim, or the claim is too old
// to be a live run's. It returns the pull request as it is then.
func awaitOtherRun(ctx context.Context, loader *load.Loader, read load.Pull) (_ load.Pull, err error) {
	const poll = 2 * time.Second
	claimLeft := func() time.Duration { return triage.ClaimLeft(read.Snapshot, read.Policy, loader.Now()) }
	for left := claimLeft(); left > 0 && err == nil; {
		if err = loader.Sleep(ctx, min(left, poll)); err == nil {
			read, err = loader.Again(ctx, read.Snapshot.Ref(), Parts())
		}
		if err == nil {
			left = min(left-poll, claimLeft())
		}
	}
	return read, err
}

// confirmClosing stops a plan that closes a pull request if anything that triage judged has changed.
func confirmClosing(loader *load.Loader, judged load.Pull, facts triage.Facts) plan.Rejudge {
	return func(ctx context.Context, left []plan.Step) ([]plan.Step, error) {
		if len(left) == 0 {
			return nil, nil
		}
		before := judged.Snapshot
		now, err := loader.Again(ctx, before.Ref(), Parts())
		if err != nil || now.Snapshot.State == pr.Closed { // Once it is closed, only the labels are left to set.
			return left, err
		} else if !triage.Unchanged(before, now.Snapshot, judged.Policy) {
			return nil, fmt.Errorf("%w since it was triaged", apply.ErrStale)
		}
		duplicates, _ := facts.Duplicates.Get()
		for _, other := range duplicates {
			if basics, err := judged.Forge.ReadBasics(ctx, pr.IssueRef{Repo: before.Repo, Number: other.Number}); err != nil {
				return nil, err
			} else if basics.State == pr.Closed {
				return nil, fmt.Errorf("%w: #%d, which it may duplicate, was closed", apply.ErrStale, other.Number)
			}
		}
		return left, nil
	}
}
