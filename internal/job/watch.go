package job

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"pullgate/internal/ready"
)

// Watch says how to wait for a verdict.
type Watch struct {
	// Interval is the first pause. While nothing changes it grows to six times that.
	Interval time.Duration
	Timeout  time.Duration
	// Show gets each new state, starting with the first.
	Show func([]ready.Row)
	// Judge, if set, takes the place of [Runner.Ready].
	Judge func(context.Context, Selection, ReadyOptions) ([]ready.Row, error)
}

// WatchReady judges again until each pull request is FIX or has nothing pending,
// or the time is up. It returns the last state.
func (r *Loader) WatchReady(ctx context.Context, selection Selection, options ReadyOptions, watch Watch) ([]ready.Row, error) {
	deadline := r.Now().Add(watch.Timeout)
	if watch.Judge == nil {
		watch.Judge = r.Ready
	}
	rows, err := watch.Judge(ctx, selection, options)
	if err != nil {
		return rows, err
	}
	watch.Show(rows)
	for pause := watch.Interval; slices.ContainsFunc(rows, pending); {
		left := deadline.Sub(r.Now())
		if left <= 0 {
			r.settings.Log.InfoContext(ctx, fmt.Sprintf("still pending after %s: stopped watching (--timeout)", watch.Timeout))
			break
		}
		// Each pull request costs a point of the rate limit, so many are polled more slowly.
		polite := max(pause, time.Duration(count(rows, pending)-1)*watch.Interval/2)
		if err := r.Sleep(ctx, min(polite, left)); err != nil {
			return nil, err
		}
		pause = min(pause*3/2, 6*watch.Interval)
		switch changed, err := r.refresh(ctx, rows, options, watch); {
		case err != nil:
			return nil, err
		case changed:
			pause = watch.Interval
			watch.Show(rows)
		}
	}
	if !selection.Several() && rows[0].Err != nil {
		return nil, rows[0].Err
	}
	return rows, nil
}

// refresh judges the unsettled rows again, in place. A failed read leaves its
// row pending: one bad moment should not end a long wait.
func (r *Loader) refresh(ctx context.Context, rows []ready.Row, options ReadyOptions, watch Watch) (changed bool, err error) {
	var places []int
	var again Selection
	for i, row := range rows {
		if pending(row) {
			places, again.Resolved = append(places, i), append(again.Resolved, row.Pull)
		}
	}
	fresh, err := watch.Judge(ctx, again, options)
	if err != nil && (ctx.Err() != nil || Unauthenticated(err)) {
		return false, err
	} else if err != nil {
		r.settings.Log.InfoContext(ctx, err.Error()+"; trying again")
	}
	for i, row := range fresh {
		if row.Err != nil && !errors.Is(row.Err, errEnded) {
			r.settings.Log.InfoContext(ctx, row.Err.Error()+"; trying again")
			continue
		}
		changed = changed || row.Err != nil || !row.Result.SameAs(rows[places[i]].Result)
		rows[places[i]] = row
	}
	return changed, nil
}

func pending(row ready.Row) bool {
	return row.Err == nil && row.Result.Verdict == ready.Wait && row.Result.Pending()
}

func count[T any](items []T, matches func(T) bool) int {
	n := 0
	for _, item := range items {
		if matches(item) {
			n++
		}
	}
	return n
}
