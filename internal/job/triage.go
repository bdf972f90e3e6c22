package job

import (
	"cmp"
	"context"
	"errors"

	"pullgate/internal/forge"
	"pullgate/internal/pr"
	"pullgate/internal/triage"
)

// A Triaged is what became of one pull request: a result, a skip or an error.
type Triaged struct {
	Pull    pr.IssueRef
	Result  *triage.Result
	Skipped *triage.Skipped
	Err     error
}

func TriageParts() []forge.Part {
	return append(RequirementParts(), forge.Viewer, forge.Permission, forge.Draft, forge.Files, forge.Labellings, forge.Reviews, forge.Threads, forge.Comments)
}

// Triage judges the selected pull requests. It writes nothing: a result's plan
// comes from [triage.Result.Decide], and goes to [Runner.Apply]. As with
// [Runner.Ready], outcomes beside an error are a list that was cut short.
func (r *Loader) Triage(ctx context.Context, selection Selection, options triage.Options) ([]Triaged, error) {
	outcomes, err := Each(ctx, r, selection, TriageParts(), func(ctx context.Context, read LoadedPull) (Triaged, error) {
		return r.triage(ctx, read, options, selection.Several())
	})
	if err := cmp.Or(SharedFailure(outcomes), SoleFailure(selection, outcomes)); err != nil {
		return nil, err
	}
	var all []Triaged
	for _, each := range outcomes {
		each.Value.Pull, each.Value.Err = pr.IssueRef{Repo: each.Repo, Number: each.Number}, each.Err
		all = append(all, each.Value)
	}
	return all, err
}

func (r *Loader) triage(ctx context.Context, read LoadedPull, options triage.Options, inBatch bool) (Triaged, error) {
	pull, config := read.Snapshot, read.Policy
	tracker, err := r.Linear()
	if err != nil {
		return Triaged{}, err
	}
	reader := &factReader{LoadedPull: read, tracker: tracker}
	if cleanup, ok := triage.CleanupFor(pull, config.Triage); ok {
		return Triaged{Skipped: triage.Clean(pull, cleanup, reader.ownTicket(ctx))}, reader.rejectedKey()
	}
	if skipped := triage.SkipReason(pull, config, options, inBatch); skipped != nil {
		return Triaged{Skipped: skipped}, nil
	}
	facts := reader.all(ctx)
	// The author's role came with the second round.
	if skipped := triage.SkipReason(pull, config, options, inBatch); skipped != nil {
		return Triaged{Skipped: skipped}, nil
	}
	result, err := triage.Judge(facts, config, options)
	return Triaged{Result: result}, errors.Join(err, reader.rejectedKey())
}
