package queue

import (
	"context"
	"database/sql"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/riverqueue/river"
)

const (
	// orderSize bounds how long one caller keeps others waiting, and batchSize one transaction.
	orderSize    = 100
	batchSize    = 500
	storeTimeout = 8 * time.Second
	// gathering is a pause between commits, in which orders add up and the workers get their turn.
	gathering = 5 * time.Millisecond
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

// An order is some tasks on their way into the database.
type order struct {
	tasks  []Task
	stored chan error
}

// Enqueue returns once the tasks are safely stored.
func (q *Queue) Enqueue(ctx context.Context, tasks ...Task) error {
	for batch := range slices.Chunk(tasks, orderSize) {
		placed := order{tasks: batch, stored: make(chan error, 1)}
		select {
		case q.orders <- placed:
		case <-ctx.Done():
			return context.Cause(ctx)
		}
		if err := <-placed.stored; err != nil {
			return err
		}
	}
	return nil
}

// Supersede cancels the run of a task, if it has one of another version. The task then runs again.
func (q *Queue) Supersede(ctx context.Context, name, version string) error {
	return q.store.Exec(ctx, `UPDATE tasks SET version = $2, wanted = wanted + 1 WHERE name = $1 AND version <> $2`, name, version)
}

// takeOrders commits together all orders that came during the last commit, so
// the wait for the disk is shared.
func (q *Queue) takeOrders(ctx context.Context) {
	for {
		var orders []order
		select {
		case first := <-q.orders:
			orders = append(orders, first)
		case <-ctx.Done():
			return
		}
		tasks := slices.Clone(orders[0].tasks)
		for more := true; more && len(tasks) < batchSize; {
			select {
			case next := <-q.orders:
				orders, tasks = append(orders, next), append(tasks, next.tasks...)
			default:
				more = false
			}
		}
		err := q.storeTasks(ctx, tasks)
		for _, each := range orders {
			each.stored <- err
		}
		time.Sleep(gathering)
	}
}

func (q *Queue) storeTasks(ctx context.Context, tasks []Task) error {
	ctx, cancel := context.WithTimeout(ctx, storeTimeout)
	defer cancel()
	return q.store.WriteDurably(ctx, func(tx *sql.Tx) error {
		var unsent []Task
		for _, task := range merged(tasks) {
			var carrier, dueAt, leaseUntil int64
			var priority int
			err := tx.QueryRowContext(ctx, `
				INSERT INTO tasks (name, lane, spec, version, priority) VALUES ($1, $2, $3, $4, $5)
				ON CONFLICT (name) DO UPDATE SET wanted = tasks.wanted + 1, spec = $3, version = $4
				RETURNING carrier, due_at, lease_until, priority`,
				task.Name, task.Lane, task.Spec, task.Version, task.priority()).Scan(&carrier, &dueAt, &leaseUntil, &priority)
			if err != nil {
				return err
			}
			promoted := task.priority() < priority
			if promoted {
				if _, err := tx.ExecContext(ctx, `UPDATE tasks SET priority = $2 WHERE name = $1`, task.Name, foreground); err != nil {
					return err
				}
			}
			sooner := !task.Background && time.Now().Add(task.Delay).UnixMilli() < dueAt
			if carrier == 0 || leaseUntil == 0 && (promoted || sooner) {
				unsent = append(unsent, task)
			}
		}
		return q.send(ctx, tx, unsent...)
	})
}

// merged returns one task for each name: the latest, as urgent as the most urgent.
// They are sorted, since replicas that lock rows in one order cannot deadlock.
func merged(tasks []Task) []Task {
	byName := map[string]Task{}
	for _, task := range tasks {
		if earlier, ok := byName[task.Name]; ok {
			task.Background, task.Delay = task.Background && earlier.Background, min(task.Delay, earlier.Delay)
		}
		byName[task.Name] = task
	}
	return slices.SortedFunc(maps.Values(byName), func(a, b Task) int { return strings.Compare(a.Name, b.Name) })
}

// A ticket is what a River job holds.
type ticket struct {
	Task string `json:"task"`
}

func (ticket) Kind() string { return "task" }

// send gives each task a new carrier, which voids its old one.
func (q *Queue) send(ctx context.Context, tx *sql.Tx, tasks ...Task) error {
	if len(tasks) == 0 {
		return nil
	}
	jobs := make([]river.InsertManyParams, len(tasks))
	for i, task := range tasks {
		options := &river.InsertOpts{Queue: task.Lane, Priority: task.priority(), ScheduledAt: time.Now().Add(task.Delay)}
		jobs[i] = river.InsertManyParams{Args: ticket{task.Name}, InsertOpts: options}
	}
	inserted, err := q.river.InsertManyTx(ctx, tx, jobs)
	if err != nil {
		return err
	}
	for i, each := range inserted {
		_, err := tx.ExecContext(ctx, `UPDATE tasks SET carrier = $2, due_at = $3, lease_until = 0 WHERE name = $1`,
			tasks[i].Name, each.Job.ID, each.Job.ScheduledAt.UnixMilli())
		if err != nil {
			return err
		}
	}
	return nil
}
