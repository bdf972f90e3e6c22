package queue

import (
	"context"
	"database/sql"
	"maps"
	"slices"
	"strings"
	"time"
)

const (
	// writeTimeout is shorter than the ten seconds in which a delivery must be answered.
	writeTimeout = 8 * time.Second
	// requestSize limits how long one caller keeps the others waiting.
	requestSize = 100
	// batchSize limits the tasks in one transaction.
	batchSize = 500
	// commitPause lets requests collect between commits, and gives the workers a turn at the database.
	commitPause = 5 * time.Millisecond
)

// A request holds tasks that wait to be stored.
type request struct {
	tasks  []Task
	stored chan error
}

// Enqueue returns once the tasks are on disk.
func (q *Queue) Enqueue(ctx context.Context, tasks ...Task) error {
	for part := range slices.Chunk(tasks, requestSize) {
		next := request{tasks: part, stored: make(chan error, 1)}
		select {
		case q.requests <- next:
		case <-ctx.Done():
			return context.Cause(ctx)
		}
		if err := <-next.stored; err != nil {
			return err
		}
	}
	return nil
}

// Supersede cancels a task's run if it works on another version. The task then runs again.
func (q *Queue) Supersede(ctx context.Context, name, version string) error {
	return q.db.Exec(ctx, `UPDATE tasks SET version = $2, wanted = wanted + 1 WHERE name = $1 AND version <> $2`, name, version)
}

// commitRequests stores in one transaction all requests that arrived during the previous one.
func (q *Queue) commitRequests(ctx context.Context) {
	for {
		var batch []request
		select {
		case first := <-q.requests:
			batch = append(batch, first)
		case <-ctx.Done():
			return
		}
		tasks := slices.Clone(batch[0].tasks)
		for more := true; more && len(tasks) < batchSize; {
			select {
			case next := <-q.requests:
				batch, tasks = append(batch, next), append(tasks, next.tasks...)
			default:
				more = false
			}
		}
		err := q.storeTasks(ctx, tasks)
		for _, each := range batch {
			each.stored <- err
		}
		time.Sleep(commitPause)
	}
}

func (q *Queue) storeTasks(ctx context.Context, tasks []Task) error {
	ctx, cancel := context.WithTimeout(ctx, writeTimeout)
	defer cancel()
	return q.db.WriteDurably(ctx, func(tx *sql.Tx) error {
		var unscheduled []Task
		for _, task := range mergeByName(tasks) {
			if needsJob, err := q.storeTask(ctx, tx, task); err != nil {
				return err
			} else if needsJob {
				unscheduled = append(unscheduled, task)
			}
		}
		return q.schedule(ctx, tx, unscheduled...)
	})
}

func (q *Queue) storeTask(ctx context.Context, tx *sql.Tx, task Task) (needsJob bool, err error) {
	var jobID int64
	err = tx.QueryRowContext(ctx, `
		INSERT INTO tasks (name, lane, spec, version, priority) VALUES ($1, $2, $3, $4, $5)
		ON CONFLICT (name) DO UPDATE SET wanted = tasks.wanted + 1, spec = $3, version = $4,
			priority = CASE WHEN $5 < tasks.priority THEN $5 ELSE tasks.priority END
		RETURNING job_id`,
		task.Name, task.Lane, task.Spec, task.Version, task.priority()).Scan(&jobID)
	if err != nil || jobID == 0 {
		return true, err
	}
	return q.dropIfLate(ctx, tx, jobID, task)
}

// mergeByName returns one task for each name: the latest, with the highest priority and the shortest delay.
// They are sorted, because replicas that lock rows in the same order cannot deadlock.
func mergeByName(tasks []Task) []Task {
	byName := map[string]Task{}
	for _, task := range tasks {
		if earlier, ok := byName[task.Name]; ok {
			task.Background, task.Delay = task.Background && earlier.Background, min(task.Delay, earlier.Delay)
		}
		byName[task.Name] = task
	}
	return slices.SortedFunc(maps.Values(byName), func(a, b Task) int { return strings.Compare(a.Name, b.Name) })
}
