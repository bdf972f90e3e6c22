// Package statsjob runs `pullgate stats`.
package statsjob

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"pullgate/internal/backend/cache"
	"pullgate/internal/forge"
	"pullgate/internal/load"
	"pullgate/internal/pr"
	"pullgate/internal/ready"
	"pullgate/internal/render"
)

// Run holds the pull requests merged since a time against the journal.
func Run(ctx context.Context, loader *load.Loader, since time.Time) (*ready.Trend, error) {
	repo, pulls, err := mergedSince(ctx, loader, since, math.MaxInt)
	if err != nil {
		return nil, err
	}
	said, err := lastVerdicts(ctx, loader, repo)
	if err != nil {
		return nil, err
	}
	var merges []ready.LastVerdict
	for _, pull := range pulls {
		merges = append(merges, said[pullAtHead{pull.Number, pull.Head}])
	}
	return ready.TrendOf(repo.String(), since.UTC().Truncate(time.Second), merges), nil
}

func mergedAt(pull forge.PullSummary) time.Time { return cmp.Or(pull.MergedAt, pull.UpdatedAt) }

// mergedSince lists the default repository's pull requests that were merged since a time, the latest
// first. It may stop once it has more than a number of the latest.
func mergedSince(ctx context.Context, loader *load.Loader, since time.Time, most int) (pr.Repo, []forge.PullSummary, error) {
	repo, client, err := loader.RepoForge(ctx)
	if err != nil {
		return repo, nil, err
	}
	after := func(pulls []forge.PullSummary, start time.Time) []forge.PullSummary {
		return slices.DeleteFunc(slices.Clone(pulls), func(pull forge.PullSummary) bool { return mergedAt(pull).Before(start) })
	}
	// Merging updates a pull request, so none further down the list was merged after the last one's update.
	pulls, err := client.RecentPulls(ctx, repo, []pr.State{pr.Merged}, func(seen []forge.PullSummary) bool {
		last := seen[len(seen)-1].UpdatedAt
		return last.Before(since) || len(seen) > most && len(after(seen, last)) > most
	})
	if err != nil {
		return repo, nil, fmt.Errorf("cannot list the merged pull requests: %w", err)
	}
	pulls = after(pulls, since)
	slices.SortStableFunc(pulls, func(a, b forge.PullSummary) int { return mergedAt(b).Compare(mergedAt(a)) })
	return repo, pulls, nil
}

// pullAtHead is a pull request at one commit.
type pullAtHead struct {
	number int
	head   string
}

func lastVerdicts(ctx context.Context, loader *load.Loader, repo pr.Repo) (map[pullAtHead]ready.LastVerdict, error) {
	journal, err := cache.OpenJournal()
	if errors.Is(err, cache.ErrJournalOff) {
		loader.Note(ctx, err.Error()+", so no verdict is known")
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	entries, unread, err := journal.Entries()
	if unread > 0 {
		loader.Note(ctx, fmt.Sprintf("left out %s of the journal: damaged, or from a later pullgate", render.Count(unread, "line")))
	}
	said := map[pullAtHead]ready.LastVerdict{}
	for _, entry := range entries {
		if strings.EqualFold(entry.Repo, repo.Qualified()) {
			said[pullAtHead{entry.Number, entry.Head}] = ready.LastVerdict{Verdict: ready.Verdict(entry.Verdict), Signals: entry.Signals}
		}
	}
	return said, err
}
