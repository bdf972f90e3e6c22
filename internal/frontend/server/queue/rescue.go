package queue

import (
	"context"
	"database/sql"
	"errors"
	"time"

	"pullgate/internal/frontend/server/store"
)

func (q *Queue) keepRescuing(ctx context.Context) {
	var suspects map[int64]bool
	for {
		var err error
		if suspects, err = q.rescue(ctx, suspects); err != nil && ctx.Err() == nil {
			q.config.Log.ErrorContext(ctx, "cannot look for interrupted tasks", "error", err)
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(q.config.Lease / 5):
		}
	}
}

// rescue gives a new carrier to each task whose own neither waits nor holds a
// lease. A carrier looks like that for a moment as it starts, so only those are
// replaced that were suspects the last time too. It returns the new suspects.
func (q *Queue) rescue(ctx context.Context, earlier map[int64]bool) (map[int64]bool, error) {
	now := time.Now().UnixMilli()
	orphans, err := store.Select(ctx, q.store, func(rows *sql.Rows, orphan *run) error { return rows.Scan(&orphan.Name, &orphan.carrier) }, `
		SELECT name, carrier FROM tasks
		WHERE lease_until < $1 AND NOT EXISTS (SELECT 1 FROM river_job WHERE id = tasks.carrier AND state = 'available')`, now)
	if err != nil {
		return earlier, err
	}
	suspects := map[int64]bool{}
	for _, orphan := range orphans {
		if suspects[orphan.carrier] = true; !earlier[orphan.carrier] {
			continue
		}
		err := q.store.Write(ctx, func(tx *sql.Tx) error {
			err := tx.QueryRowContext(ctx, `UPDATE tasks SET lease_until = 0 WHERE name = $1 AND carrier = $2 AND lease_until < $3 RETURNING lane, priority = $4`,
				orphan.Name, orphan.carrier, now, background).Scan(&orphan.Lane, &orphan.Background)
			if err != nil {
				return err
			}
			return q.send(ctx, tx, orphan.Task)
		})
		if err == nil {
			q.config.Log.WarnContext(ctx, "resuming an interrupted task", "task", orphan.Name)
		} else if !errors.Is(err, sql.ErrNoRows) {
			return suspects, err
		}
	}
	return suspects, nil
}
