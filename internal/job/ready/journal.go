package readyjob

import (
	"context"
	"errors"
	"strings"

	"pullgate/internal/backend/cache"
	"pullgate/internal/load"
	"pullgate/internal/ready"
)

// Record adds verdicts to the user's journal. A journal that cannot be written never fails a verdict.
func Record(ctx context.Context, loader *load.Loader, rows []ready.Row) {
	var entries []cache.Entry
	for _, row := range rows {
		if result := row.Result; row.Err == nil {
			entries = append(entries, cache.Entry{
				Time: loader.Now().UTC(), Repo: strings.ToLower(row.Pull.Repo.Qualified()), Number: result.Number, Head: result.Head,
				Verdict: string(result.Verdict), Signals: result.UnmetSignals(),
			})
		}
	}
	journal, err := cache.OpenJournal()
	if err == nil && len(entries) > 0 && !loader.Hosted {
		err = journal.Add(entries)
	}
	if err != nil && !errors.Is(err, cache.ErrJournalOff) {
		loader.Log.DebugContext(ctx, "the verdict is not in the journal: "+err.Error())
	}
}
