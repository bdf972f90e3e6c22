package queue

import (
	"context"
	"database/sql"
	"errors"
	"time"

	"github.com/riverqueue/river"
)

var (
	errSuperseded = errors.New("a newer version was enqueued")
	errLeaseLost  = errors.New("the run's heartbeat could not be stored")
)

// heartbeat moves a running job's start time to now, and returns its task as it is now.
// If also is not nil, it runs in the same transaction. The error is [sql.ErrNoRows]
// if the task has passed to another job or replica. It works even after the job is cancelled.
func (q *Queue) heartbeat(ctx context.Context, job *river.Job[jobArgs], deadline time.Time, also func(context.Context, *sql.Tx, Run) error) (Run, error) {
	ctx, cancel := context.WithDeadline(context.WithoutCancel(ctx), deadline)
	defer cancel()
	run := Run{Task: Task{Name: job.Args.Task, Lane: job.Queue}, Crashes: job.Attempt - 1}
	err := q.db.Write(ctx, func(tx *sql.Tx) error {
		// This changes nothing. It locks the row, on either database.
		err := tx.QueryRowContext(ctx, `
			UPDATE tasks SET job_id = $2 WHERE name = $1 AND job_id = $2 RETURNING spec, version, priority = $3, failures, wanted`,
			run.Name, job.ID, background).Scan(&run.Spec, &run.Version, &run.Background, &run.Failures, &run.requests)
		if err != nil {
			return err
		}
		err = tx.QueryRowContext(ctx, `
			UPDATE river_job SET attempted_at = `+q.db.TimeAgo(0)+` WHERE id = $1 AND attempt = $2 AND state = 'running' RETURNING id`,
			job.ID, job.Attempt).Scan(new(int64))
		if err != nil || also == nil {
			return err
		}
		return also(ctx, tx, run)
	})
	return run, err
}

// sendHeartbeats runs until the context ends, or returns why the run must stop.
// If the database cannot be reached, it gives up well before another replica would take over.
func (q *Queue) sendHeartbeats(ctx context.Context, job *river.Job[jobArgs], version string) error {
	for last := time.Now(); sleep(ctx, q.config.Lease/10); {
		started, deadline := time.Now(), last.Add(q.config.Lease*2/3)
		switch now, err := q.heartbeat(ctx, job, deadline, nil); {
		case err == nil && now.Version != version:
			return errSuperseded
		case err == nil:
			last = started
		case errors.Is(err, sql.ErrNoRows), !time.Now().Before(deadline):
			return errLeaseLost
		}
	}
	return nil
}

// requeueCrashed hands back to River the jobs whose heartbeats have stopped, until the context ends.
func (q *Queue) requeueCrashed(ctx context.Context) {
	for sleep(ctx, q.config.Lease/5) {
		err := q.db.Exec(ctx, `UPDATE river_job SET state = 'available' WHERE state = 'running' AND attempted_at < `+q.db.TimeAgo(q.config.Lease))
		if err != nil && ctx.Err() == nil {
			q.config.Log.ErrorContext(ctx, "cannot look for interrupted tasks", "error", err)
		}
	}
}

// sleep returns false if the context ends first.
func sleep(ctx context.Context, duration time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(duration):
		return true
	}
}
