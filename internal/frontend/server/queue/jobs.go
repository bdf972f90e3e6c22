package queue

import (
	"context"
	"database/sql"
	"errors"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/rivertype"
)

// River's priorities.
const (
	foreground = 1
	background = 2
)

func (t Task) priority() int {
	if t.Background {
		return background
	}
	return foreground
}

// jobArgs names the task that a River job runs.
type jobArgs struct {
	Task    string `json:"task"`
	Version string `json:"version,omitempty"`
}

func (jobArgs) Kind() string { return "task" }

// schedule gives each task a new River job. Any earlier job of the task then does nothing.
func (q *Queue) schedule(ctx context.Context, tx *sql.Tx, tasks ...Task) error {
	if len(tasks) == 0 {
		return nil
	}
	jobs := make([]river.InsertManyParams, len(tasks))
	for i, task := range tasks {
		options := &river.InsertOpts{Queue: task.Lane, Priority: task.priority(), ScheduledAt: time.Now().Add(task.Delay)}
		jobs[i] = river.InsertManyParams{Args: jobArgs{task.Name, task.Version}, InsertOpts: options}
	}
	inserted, err := q.river.InsertManyTx(ctx, tx, jobs)
	if err != nil {
		return err
	}
	for i, each := range inserted {
		if _, err := tx.ExecContext(ctx, `UPDATE tasks SET job_id = $2 WHERE name = $1`, tasks[i].Name, each.Job.ID); err != nil {
			return err
		}
	}
	return nil
}

// dropIfLate deletes a waiting job that would run later than the task now asks for.
// It reports whether the task is left without a job.
func (q *Queue) dropIfLate(ctx context.Context, tx *sql.Tx, jobID int64, task Task) (bool, error) {
	job, err := q.river.JobGetTx(ctx, tx, jobID)
	if err != nil || job.FinalizedAt != nil {
		return true, ignore(err, river.ErrNotFound)
	}
	late := !task.Background && (job.Priority == background || job.ScheduledAt.After(time.Now().Add(task.Delay)))
	if !late || job.Attempt > 0 { // A job that has started holds the count of crashes.
		return false, nil
	}
	_, err = q.river.JobDeleteTx(ctx, tx, jobID)
	return err == nil, ignore(err, rivertype.ErrJobRunning)
}

func ignore(err, harmless error) error {
	if errors.Is(err, harmless) {
		return nil
	}
	return err
}
