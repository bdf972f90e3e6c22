package readyjob

import (
	"context"
	"fmt"
	"slices"
	"time"

	"pullgate/internal/load"
	"pullgate/internal/ready"
)

// WatchOptions says how to wait for a verdict.
type WatchOptions struct {
	// Interval is the first pause. While nothing changes it grows to six times that.
	Interval time.Duration
	Timeout  time.Duration
	// Show gets each new state, starting with the first.
	Show func([]ready.Row)
	// Judge, if set, takes the place of [Run].
	Judge func(context.Context, *load.Loader, load.Selection, Options) ([]ready.Row, error)
}

// Watch judges again until each pull request is FIX or has nothing pending,
// or the time is up. It returns the last state.
func Watch(ctx context.Context, loader *load.Loader, selection load.Selection, options Options, watch WatchOptions) ([]ready.Row, error) {
	deadline := loader.Now().Add(watch.Timeout)
	if watch.Judge == nil {
		watch.Judge = Run
	}
	rows, err := watch.Judge(ctx, loader, selection, options)
	if err != nil {
		return rows, err
	}
	watch.Show(rows)
	for pause := watch.Interval; slices.ContainsFunc(rows, pending); {
		left := deadline.Sub(loader.Now())
		if left <= 0 {
			loader.Note(ctx, fmt.Sprintf("still pending after %s: stopped watching (--timeout)", watch.Timeout))
			break
		}
		// Each pull request costs a point of the rate limit, so many are polled more slowly.
		waiting := slices.DeleteFunc(slices.Clone(rows), func(row ready.Row) bool { return !pending(row) })
		polite := max(pause, time.Duration(len(waiting)-1)*watch.Interval/2)
		if err := loader.Sleep(ctx, min(polite, left)); err != nil {
			return nil, err
		}
		pause = min(pause*3/2, 6*watch.Interval)
		switch changed, err := refresh(ctx, loader, rows, options, watch); {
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
func refresh(ctx context.Context, loader *load.Loader, rows []ready.Row, options Options, watch WatchOptions) (changed bool, err error) {
	var places []int
	again := load.Selection{Sweep: true} // One failed poll is no reason to withdraw a result.
	for i, row := range rows {
		if pending(row) {
			places, again.Resolved = append(places, i), append(again.Resolved, row.Pull)
		}
	}
	fresh, err := watch.Judge(ctx, loader, again, options)
	if err != nil && (ctx.Err() != nil || load.Unauthenticated(err)) {
		return false, err
	} else if err != nil {
		loader.Note(ctx, err.Error()+"; trying again")
	}
	for i, row := range fresh {
		if row.Err != nil && !load.Ended(row.Err) {
			loader.Note(ctx, row.Err.Error()+"; trying again")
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
