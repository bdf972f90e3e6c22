package triagejob

import (
	"context"

	"pullgate/internal/forge"
	"pullgate/internal/load"
	"pullgate/internal/pr"
	"pullgate/internal/triage"
)

// Replay rehearses the policy on the latest merged pull requests. It writes nothing.
func Replay(ctx context.Context, loader *load.Loader, last int) (*triage.ReplayReport, error) {
	repo, selection, err := loader.Recent(ctx, last, pr.Merged)
	report := &triage.ReplayReport{Schema: triage.Schema, Repo: repo.String(), Pulls: []triage.ReplayedPull{}}
	if err != nil || len(selection.Resolved) == 0 {
		return report, err
	}
	// Without the base's tip, a component counts as new if it was when it was merged.
	parts := append(load.RequirementParts(), forge.Files)
	outcomes, err := load.Each(ctx, loader, selection, parts, func(ctx context.Context, read load.Pull) (triage.ReplayedPull, error) {
		facts := triage.Facts{Pull: read.Snapshot}
		if triage.ScreenEnabled(read.Policy.Triage.Screen) {
			facts.Patches, facts.Screened = (&factReader{Pull: read}).changes(ctx)
		}
		return triage.Replay(facts, read.Policy), nil
	})
	if shared := load.SharedFailure(outcomes); shared != nil {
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
