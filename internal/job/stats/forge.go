package statsjob

import (
	"context"
	"fmt"
	"time"

	"pullgate/internal/forge"
	"pullgate/internal/load"
	"pullgate/internal/pr"
	"pullgate/internal/render"
	"pullgate/internal/rules/ledger"
	"pullgate/internal/stats"
)

// FromForge sums up what pullgate left on the latest pull requests merged since a time. It needs no journal.
func FromForge(ctx context.Context, loader *load.Loader, since time.Time, limit int) (*stats.Record, error) {
	repo, pulls, err := mergedSince(ctx, loader, since, limit)
	if err != nil {
		return nil, err
	}
	limited := len(pulls) > limit
	if limited {
		pulls = pulls[:limit]
		loader.Note(ctx, fmt.Sprintf("the period has more than %s: raise --limit, or shorten --since", render.Count(limit, "merged pull request")))
	}
	merges, err := readMerges(ctx, loader, repo, pulls)
	if err != nil {
		return nil, err
	}
	record := stats.RecordOf(repo.String(), since.UTC().Truncate(time.Second), merges, limited)
	if len(record.Untrusted) > 0 {
		loader.Note(ctx, fmt.Sprintf("left out reviews and replies by %s: if pullgate runs as such an account, add it to identities in the policy", render.List(record.Untrusted, 5)))
	}
	return record, nil
}

func readMerges(ctx context.Context, loader *load.Loader, repo pr.Repo, pulls []forge.PullSummary) ([]stats.Merge, error) {
	if len(pulls) == 0 {
		return nil, nil
	}
	var selection load.Selection
	times := map[int]time.Time{}
	for _, pull := range pulls {
		selection.Resolved, times[pull.Number] = append(selection.Resolved, pr.Selector{Repo: repo, Number: pull.Number}), mergedAt(pull).UTC()
	}
	parts := []forge.Part{
		forge.Viewer, forge.Permission, forge.Checks, forge.Reviews, forge.Threads, forge.Comments,
		// An override counts only where the forge does not enforce the same thing.
		forge.Suites, forge.Rulesets, forge.Protection, forge.Decision, forge.Dependencies,
	}
	var roles load.Memo[pr.Actor, pr.Fact[pr.Permission]]
	outcomes, err := load.Each(ctx, loader, selection, parts, func(ctx context.Context, read load.Pull) (stats.Merge, error) {
		pull := read.Snapshot
		pull.Permissions = map[string]pr.Fact[pr.Permission]{}
		for _, account := range ledger.RolesNeeded(pull, read.Policy) {
			pull.Permissions[account.String()], _ = roles.Get(account, func() (pr.Fact[pr.Permission], error) {
				return read.Forge.PermissionOf(ctx, repo, account), nil
			})
		}
		read.AddOverrides(ctx)
		return stats.MergeOf(pull, read.Policy, times[pull.Number]), nil
	})
	if err != nil {
		return nil, err
	}
	merges := make([]stats.Merge, len(outcomes))
	for i, each := range outcomes {
		if merges[i] = each.Value; each.Err != nil {
			merges[i] = stats.Merge{Pull: stats.Pull{Number: each.Number, MergedAt: times[each.Number]}, Err: each.Err}
		}
	}
	return merges, load.SharedFailure(outcomes)
}
