package job

import (
	"context"
	"fmt"

	"pullgate/internal/forge"
	"pullgate/internal/pr"
	"pullgate/internal/triage"
)

// Replay rehearses the policy on the latest merged pull requests. It writes nothing.
func (r *Loader) Replay(ctx context.Context, last int) (*triage.ReplayReport, error) {
	repo, selection, err := r.Recent(ctx, last, pr.Merged)
	report := &triage.ReplayReport{Schema: triage.Schema, Repo: repo.String(), Pulls: []triage.ReplayedPull{}}
	if err != nil || len(selection.Resolved) == 0 {
		return report, err
	}
	// Without the base's tip, a component counts as new if it was when it was merged.
	parts := append(RequirementParts(), forge.Files)
	outcomes, err := Each(ctx, r, selection, parts, func(ctx context.Context, read LoadedPull) (triage.ReplayedPull, error) {
		facts := triage.Facts{Pull: read.Snapshot}
		if triage.ScreenEnabled(read.Policy.Triage.Screen) {
			facts.Patches, facts.Screened = (&factReader{LoadedPull: read}).changes(ctx)
		}
		return triage.Replay(facts, read.Policy), nil
	})
	if shared := SharedFailure(outcomes); shared != nil {
		return nil, shared
	}
	for _, each := range outcomes {
		if each.Err != nil {
			each.Value = triage.ReplayedPull{Number: each.Number, Outcome: triage.UnknownOutcome, Evidence: []triage.Evidence{{Check: "read", Status: triage.Unread, Text: each.Err.Error(), Items: []string{}}}}
		}
		report.Pulls = append(report.Pulls, each.Value)
	}
	return report, err
}

// Recent selects the default repository's latest pull requests in some states.
func (r *Loader) Recent(ctx context.Context, most int, states ...pr.State) (pr.Repo, Selection, error) {
	repo, client, err := r.RepoForge(ctx)
	if err != nil {
		return repo, Selection{}, err
	}
	pulls, err := client.RecentPulls(ctx, repo, states, func(seen []forge.PullSummary) bool { return len(seen) >= most })
	if err != nil {
		return repo, Selection{}, fmt.Errorf("cannot list the pull requests: %w", err)
	}
	var selection Selection
	for _, pull := range pulls[:min(len(pulls), most)] {
		selection.Resolved = append(selection.Resolved, pr.Selector{Repo: repo, Number: pull.Number})
	}
	return repo, selection, nil
}
