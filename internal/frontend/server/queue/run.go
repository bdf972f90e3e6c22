package queue

import (
	"context"
	"database/sql"
	"errors"
	"runtime/debug"
	"sync"
	"time"

	"github.com/riverqueue/river"
)

var (
	errSuperseded = errors.New("a newer version is wanted")
	errLeaseLost  = errors.New("the lease could not be renewed")
)

// A run is a task in the hands of its carrier.
type run struct {
	Task
	carrier  int64
	wanted   int64
	failures int
}

// carry is River's worker. If it fails, the task is left to [Queue.rescue].
func (q *Queue) carry(ctx context.Context, job *river.Job[ticket]) error {
	claimedAt := time.Now()
	claimed, err := q.renew(ctx, job.Args.Task, job.ID)
	if errors.Is(err, sql.ErrNoRows) {
		return nil // The task has another carrier.
	} else if err != nil {
		return err
	}
	working, cancel := context.WithCancelCause(ctx)
	var keeper sync.WaitGroup
	keeper.Go(func() { cancel(q.keepLease(working, claimed, claimedAt)) })
	outcome := q.work(working, claimed)
	if working.Err() != nil {
		outcome = Outcome{RetryAfter: q.config.RerunDelay} // It may have been cut short.
	}
	cancel(nil)
	keeper.Wait()

	ctx, stop := context.WithTimeout(context.WithoutCancel(ctx), storeTimeout)
	defer stop()
	return q.store.Write(ctx, func(tx *sql.Tx) error { return q.finish(ctx, tx, claimed, outcome) })
}

// work sets aside a task that panics, which would otherwise be rescued over and over.
func (q *Queue) work(ctx context.Context, claimed run) (outcome Outcome) {
	defer func() {
		if cause := recover(); cause != nil {
			q.config.Log.ErrorContext(ctx, "a task panicked", "task", claimed.Name, "panic", cause, "stack", string(debug.Stack()))
			outcome = Outcome{RetryAfter: time.Hour, Failed: true}
		}
	}()
	return q.config.Work(ctx, claimed.Task, claimed.failures)
}

// renew takes or extends a carrier's lease, and returns its task as it is now.
func (q *Queue) renew(ctx context.Context, name string, carrier int64) (run, error) {
	now := run{Task: Task{Name: name}, carrier: carrier}
	err := q.store.Write(ctx, func(tx *sql.Tx) error {
		return tx.QueryRowContext(ctx, `
			UPDATE tasks SET lease_until = $3 WHERE name = $1 AND carrier = $2
			RETURNING lane, spec, version, priority = $4, wanted, failures`,
			name, carrier, time.Now().Add(q.config.Lease).UnixMilli(), background,
		).Scan(&now.Lane, &now.Spec, &now.Version, &now.Background, &now.wanted, &now.failures)
	})
	return now, err
}

// keepLease returns why the run must stop. A replica that cannot reach the
// database gives up well before another could take over.
func (q *Queue) keepLease(ctx context.Context, claimed run, renewedAt time.Time) error {
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(q.config.Lease / 10):
		}
		started, giveUpAt := time.Now(), renewedAt.Add(q.config.Lease*2/3)
		attempt, cancel := context.WithDeadline(context.WithoutCancel(ctx), giveUpAt)
		now, err := q.renew(attempt, claimed.Name, claimed.carrier)
		cancel()
		switch {
		case err == nil && now.Version != claimed.Version:
			return errSuperseded
		case err == nil:
			renewedAt = started
		case errors.Is(err, sql.ErrNoRows), !time.Now().Before(giveUpAt):
			return errLeaseLost
		}
	}
}

func (q *Queue) finish(ctx context.Context, tx *sql.Tx, ended run, outcome Outcome) error {
	failures := 0
	if outcome.Failed {
		failures = ended.failures + 1
	}
	var wanted int64
	next := ended.Task
	err := tx.QueryRowContext(ctx, `UPDATE tasks SET failures = $3 WHERE name = $1 AND carrier = $2 RETURNING wanted, priority = $4`,
		ended.Name, ended.carrier, failures, background).Scan(&wanted, &next.Background)
	switch {
	case errors.Is(err, sql.ErrNoRows):
		return nil // It has been given to another carrier.
	case err != nil:
		return err
	case wanted != ended.wanted:
		next.Delay = q.config.RerunDelay
	case outcome.RetryAfter > 0:
		// Thousands may come back at once from one rate limit, so new work goes first.
		next.Delay, next.Background = outcome.RetryAfter, true
	default:
		_, err := tx.ExecContext(ctx, `DELETE FROM tasks WHERE name = $1`, ended.Name)
		return err
	}
	return q.send(ctx, tx, next)
}
