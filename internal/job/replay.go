package job

import (
	"context"
	"fmt"

	"pullgate/internal/forge"
	"pullgate/internal/pr"
	"pullgate/internal/triage"
)

// Replay rehearses the policy on the latest merged pull requests. It writes nothing.
func (r *Runner) Replay(ctx context.Context, last int) (*triage.ReplayReport, error) {
	repo, selection, err := r.recent(ctx, last, pr.Merged)
	rehearsal := &triage.ReplayReport{Schema: triage.Schema, Repo: repo.String(), Pulls: []triage.ReplayedPull{}}
	if err != nil || len(selection.resolved) == 0 {
		return rehearsal, err
	}
	// Without the base's tip, a component counts as new if it was when it was merged.
	sections := append(requirementSections(), forge.Files)
	outcomes, err := readEach(ctx, r, selection, sections, func(ctx context.Context, read subject) (triage.ReplayedPull, error) {
		facts := triage.Facts{Pull: read.pull}
		if triage.ScreenEnabled(read.policy.Triage.Screen) {
			facts.Patches, facts.Screened = (&gatherer{subject: read}).changes(ctx)
		}
		return triage.Replay(facts, read.policy), nil
	})
	if shared := sharedFailure(outcomes); shared != nil {
		return nil, shared
	}
	for _, each := range outcomes {
		if each.err != nil {
			each.value = triage.ReplayedPull{Number: each.Number, Outcome: triage.UnknownOutcome, Evidence: []triage.Evidence{{Check: "read", Status: triage.Unread, Text: each.err.Error(), Items: []string{}}}}
		}
		rehearsal.Pulls = append(rehearsal.Pulls, each.value)
	}
	return rehearsal, err
}

// recent selects the default repository's latest pull requests in some states.
func (r *Runner) recent(ctx context.Context, most int, states ...pr.State) (pr.Repo, Selection, error) {
	repo, client, err := r.repoClient(ctx)
	if err != nil {
		return repo, Selection{}, err
	}
	pulls, err := client.RecentPulls(ctx, repo, states, func(seen []forge.PullSummary) bool { return len(seen) >= most })
	if err != nil {
		return repo, Selection{}, fmt.Errorf("cannot list the pull requests: %w", err)
	}
	var selection Selection
	for _, pull := range pulls[:min(len(pulls), most)] {
		selection.resolved = append(selection.resolved, pr.Selector{Repo: repo, Number: pull.Number})
	}
	return repo, selection, nil
}
