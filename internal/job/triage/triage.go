// Package triagejob runs `pullgate triage` and `pullgate replay`.
package triagejob

import (
	"cmp"
	"context"
	"errors"

	"pullgate/internal/forge"
	"pullgate/internal/load"
	"pullgate/internal/pr"
	"pullgate/internal/triage"
)

// A Outcome is what became of one pull request: a result, a skip or an error.
type Outcome struct {
	Pull    pr.IssueRef
	Result  *triage.Result
	Skipped *triage.Skipped
	Err     error
}

func Parts() []forge.Part {
	return append(load.RequirementParts(), forge.Viewer, forge.Permission, forge.Draft, forge.Files, forge.Labellings, forge.Reviews, forge.Threads, forge.Comments)
}

// Run judges the selected pull requests. It writes nothing: a result's plan
// comes from [triage.Result.Decide], and goes to [apply.Plan]. As with
// [Runner.Ready], outcomes beside an error are a list that was cut short.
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
	return Outcome{Result: result}, errors.Join(err, reader.rejectedKey())
}
