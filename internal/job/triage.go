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

func triageSections() []forge.Part {
	return append(requirementSections(), forge.Viewer, forge.Permission, forge.Draft, forge.Files, forge.Labellings, forge.Reviews, forge.Threads, forge.Comments)
}

// Triage judges the selected pull requests. It writes nothing: a result's plan
// comes from [triage.Result.Decide], and goes to [Runner.Apply]. As with
// [Runner.Ready], outcomes beside an error are a list that was cut short.
func (r *Runner) Triage(ctx context.Context, selection Selection, options triage.Options) ([]Triaged, error) {
	outcomes, err := readEach(ctx, r, selection, triageSections(), func(ctx context.Context, read subject) (Triaged, error) {
		return r.triage(ctx, read, options, selection.Several())
	})
	if err := cmp.Or(sharedFailure(outcomes), soleFailure(selection, outcomes)); err != nil {
		return nil, err
	}
	var all []Triaged
	for _, each := range outcomes {
		each.value.Pull, each.value.Err = pr.IssueRef{Repo: each.Repo, Number: each.Number}, each.err
		all = append(all, each.value)
	}
	return all, err
}

func (r *Runner) triage(ctx context.Context, read subject, options triage.Options, inBatch bool) (Triaged, error) {
	pull, config := read.pull, read.policy
	tracker, err := r.linear()
	if err != nil {
		return Triaged{}, err
	}
	gather := &gatherer{subject: read, tracker: tracker}
	if cleanup, ok := triage.CleanupFor(pull, config.Triage); ok {
		return Triaged{Skipped: triage.Clean(pull, cleanup, gather.ownTicket(ctx))}, gather.rejectedKey()
	}
	if skipped := triage.SkipReason(pull, config, options, inBatch); skipped != nil {
		return Triaged{Skipped: skipped}, nil
	}
	facts := gather.all(ctx)
	// The author's role came with the second round.
	if skipped := triage.SkipReason(pull, config, options, inBatch); skipped != nil {
		return Triaged{Skipped: skipped}, nil
	}
	result, err := triage.Judge(facts, config, options)
	return Triaged{Result: result}, errors.Join(err, gather.rejectedKey())
}
