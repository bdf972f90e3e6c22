package job

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"pullgate/internal/backend/cache"
	"pullgate/internal/forge"
	"pullgate/internal/pr"
	"pullgate/internal/ready"
	"pullgate/internal/render"
)

// Remember adds verdicts to the user's journal. A journal that cannot be written never fails a verdict.
func (r *Loader) Remember(ctx context.Context, rows []ready.Row) {
	var entries []cache.Entry
	for _, row := range rows {
		if result := row.Result; row.Err == nil {
			entries = append(entries, cache.Entry{
				Time: r.Now().UTC(), Repo: strings.ToLower(row.Pull.Repo.Qualified()), Number: result.Number, Head: result.Head,
				Verdict: string(result.Verdict), Signals: result.UnmetSignals(),
			})
		}
	}
	journal, err := cache.OpenJournal()
	if err == nil && len(entries) > 0 && !r.settings.Hosted {
		err = journal.Add(entries)
	}
	if err != nil && !errors.Is(err, cache.ErrJournalOff) {
		r.settings.Log.DebugContext(ctx, "the verdict is not in the journal: "+err.Error())
	}
}

// RepoForge returns the default repository and its host's client.
func (r *Loader) RepoForge(ctx context.Context) (pr.Repo, forge.Forge, error) {
	repo, err := r.defaultRepo(ctx)
	if err != nil {
		return repo, nil, err
	}
	client, err := r.Forge(repo.Host)
	return repo, client, err
}

// Stats holds the pull requests merged since a time against the journal.
func (r *Loader) Stats(ctx context.Context, since time.Time) (*ready.Trend, error) {
	repo, client, err := r.RepoForge(ctx)
	if err != nil {
		return nil, err
	}
	// Merging updates a pull request, so none that was last updated earlier can count.
	pulls, err := client.RecentPulls(ctx, repo, []pr.State{pr.Merged}, func(seen []forge.PullSummary) bool { return seen[len(seen)-1].UpdatedAt.Before(since) })
	if err != nil {
		return nil, fmt.Errorf("cannot list the merged pull requests: %w", err)
	}
	said, err := r.lastVerdicts(ctx, repo)
	if err != nil {
		return nil, err
	}
	var merges []ready.LastVerdict
	for _, pull := range pulls {
		if !cmp.Or(pull.MergedAt, pull.UpdatedAt).Before(since) {
			merges = append(merges, said[pullAtHead{pull.Number, pull.Head}])
		}
	}
	return ready.TrendOf(repo.String(), since.UTC().Truncate(time.Second), merges), nil
}

// pullAtHead is a pull request at one commit.
type pullAtHead struct {
	number int
	head   string
}

func (r *Loader) lastVerdicts(ctx context.Context, repo pr.Repo) (map[pullAtHead]ready.LastVerdict, error) {
	journal, err := cache.OpenJournal()
	if errors.Is(err, cache.ErrJournalOff) {
		r.settings.Log.InfoContext(ctx, err.Error()+", so no verdict is known")
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	entries, unread, err := journal.Entries()
	if unread > 0 {
		r.settings.Log.InfoContext(ctx, fmt.Sprintf("left out %s of the journal: damaged, or from a later pullgate", render.Count(unread, "line")))
	}
	said := map[pullAtHead]ready.LastVerdict{}
	for _, entry := range entries {
		if strings.EqualFold(entry.Repo, repo.Qualified()) {
			said[pullAtHead{entry.Number, entry.Head}] = ready.LastVerdict{Verdict: ready.Verdict(entry.Verdict), Signals: entry.Signals}
		}
	}
	return said, err
}
