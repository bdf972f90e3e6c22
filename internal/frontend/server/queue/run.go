package queue

import (
	"context"
	"database/sql"
	"errors"
	"time"

	"github.com/riverqueue/river"
)

// work is River's worker. A database error snoozes the job, so that it does not count as a crash.
func (q *Queue) work(ctx context.Context, job *river.Job[jobArgs]) error {
	if job.Attempt > 1 {
		// A crash interrupts every running task. Resuming them one at a time shows which one caused it.
		if !q.afterCrash[job.Queue].TryLock() {
			return river.JobSnooze(q.config.RerunDelay / 5)
		}
		defer q.afterCrash[job.Queue].Unlock()
		q.config.Log.WarnContext(ctx, "resuming an interrupted task", "task", job.Args.Task)
	}
	// No rows means that the task has passed to another job or replica.
	if err := q.runTask(ctx, job); err != nil && !errors.Is(err, sql.ErrNoRows) {
		q.config.Log.ErrorContext(ctx, "cannot read or update a task", "task", job.Args.Task, "error", err)
		return river.JobSnooze(q.config.Lease / 5)
	}
	return nil
}

func (q *Queue) runTask(ctx context.Context, job *river.Job[jobArgs]) error {
	run, err := q.heartbeat(ctx, job, time.Now().Add(writeTimeout), nil)
	if err != nil {
		return err
	}
	outcome := Outcome{RetryAfter: q.config.RerunDelay}
	// If the crashes were another version's, a new job starts the count again.
	if run.Crashes == 0 || run.Version == job.Args.Version {
		running, cancel := context.WithCancelCause(ctx)
		defer cancel(nil)
		go func() { cancel(q.sendHeartbeats(running, job, run.Version)) }()
		if result := q.config.Work(running, run); running.Err() == nil {
			outcome = result // Otherwise the work may have been cut short.
		}
	}
	_, err = q.heartbeat(ctx, job, time.Now().Add(writeTimeout), func(ctx context.Context, tx *sql.Tx, now Run) error {
		return q.finish(ctx, tx, now, now.requests != run.requests, outcome)
	})
	return err
}

// finish deletes the task, or schedules its next run.
func (q *Queue) finish(ctx context.Context, tx *sql.Tx, run Run, enqueuedAgain bool, outcome Outcome) error {
	switch {
	case enqueuedAgain:
		run.Delay = q.config.RerunDelay
	case outcome.RetryAfter > 0:
		// Thousands may come back at once from one rate limit, so new work goes first.
		run.Delay, run.Background = outcome.RetryAfter, !outcome.Urgent
	default:
		_, err := tx.ExecContext(ctx, `DELETE FROM tasks WHERE name = $1`, run.Name)
		return err
	}
	if _, err := tx.ExecContext(ctx, `UPDATE tasks SET failures = CASE WHEN $2 THEN failures + 1 ELSE 0 END WHERE name = $1`, run.Name, outcome.Failed); err != nil {
		return err
	}
	return q.schedule(ctx, tx, run.Task)
}
