// Package queue runs named tasks: each at least once after it was last wanted,
// and never twice at once, whatever the number of replicas and crashes.
//
// A task is a row that exists while its work is wanted. Wanting it again only
// raises the row's counter, so bursts collapse. A run ends by deleting the row
// if the counter is what it was at the start, and otherwise the task runs again:
// nothing that is wanted during a run is lost.
//
// River schedules the runs. Each row names one River job as its carrier, and any
// other job for that row does nothing. A running carrier renews a lease on the
// row. When a lease runs out the row gets a new carrier, long before River would
// have rescued the old one.
package queue

import (
	"context"
	"database/sql"
	"log/slog"
	"sync"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/rivertype"

	"pullgate/internal/frontend/server/store"
)

// A Task is work that is wanted.
type Task struct {
	// Name identifies it: wanting a name twice is wanting it once.
	Name string
	// Lane is the pool of workers that runs it.
	Lane string
	// Spec says what to do. The latest one counts.
	Spec string
	// Version is what it works on. A run of any other version is cancelled.
	Version string
	// Background lets other tasks go first, until it is also wanted as one of them.
	Background bool
	// Delay is how long it may wait for more of the same.
	Delay time.Duration
}

// An Outcome says what follows a run. The zero Outcome is "done".
type Outcome struct {
	// RetryAfter asks for another run after so long.
	RetryAfter time.Duration
	// Failed counts the run as a failure. One that does not fail ends the count.
	Failed bool
}

// A Worker runs a task that has so far failed some times in a row.
type Worker func(ctx context.Context, task Task, failures int) Outcome

// Config sets up a [Queue].
type Config struct {
	// Lanes gives each lane's number of workers.
	Lanes map[string]int
	Work  Worker
	// Lease is how long a crashed replica's tasks stay its own.
	Lease time.Duration
	// RerunDelay is the pause before a task that was wanted during its run runs again.
	RerunDelay time.Duration
	// Grace is how long running tasks may go on once the queue is stopped.
	Grace time.Duration
	Log   *slog.Logger
}

// MaxRunTime is when a run is cancelled.
const MaxRunTime = time.Hour

// A Queue is one replica's part in running the tasks of a database.
type Queue struct {
	config Config
	store  *store.DB
	river  *river.Client[*sql.Tx]
	orders chan order
}

// New returns a queue, which does nothing until [Queue.Run].
func New(database *store.DB, config Config) (*Queue, error) {
	q := &Queue{config: config, store: database, orders: make(chan order)}
	workers := river.NewWorkers()
	river.AddWorker(workers, river.WorkFunc(q.carry))
	lanes := map[string]river.QueueConfig{}
	for lane, size := range config.Lanes {
		lanes[lane] = river.QueueConfig{MaxWorkers: size}
	}
	var err error
	q.river, err = river.NewClient(database.Driver(), &river.Config{
		Queues: lanes, Workers: workers, Logger: slog.New(warnings{config.Log.Handler()}),
		// Nearly every job is due a moment after it is made, which only polling notices.
		PollOnly: true, FetchPollInterval: 150 * time.Millisecond, FetchCooldown: 20 * time.Millisecond,
		Hooks:       []rivertype.Hook{river.HookInsertBeginFunc(skipScheduler)},
		MaxAttempts: 1, JobTimeout: MaxRunTime, RescueStuckJobsAfter: 2 * MaxRunTime, SoftStopTimeout: config.Grace,
		CompletedJobRetentionPeriod: time.Second, DiscardedJobRetentionPeriod: time.Hour,
	})
	return q, err
}

// skipScheduler leaves a job that is due later to the workers, who take none
// before its time. River's scheduler looks only every five seconds, and not at
// all while a dead replica is still the leader.
func skipScheduler(_ context.Context, params *rivertype.JobInsertParams) error {
	params.State = rivertype.JobStateAvailable
	return nil
}

// Run works until the context ends and the running tasks have stopped.
func (q *Queue) Run(ctx context.Context) error {
	// A task that is finishing may want others.
	intake, stopIntake := context.WithCancel(context.WithoutCancel(ctx))
	var helpers sync.WaitGroup
	defer helpers.Wait()
	defer stopIntake()
	helpers.Go(func() { q.takeOrders(intake) })
	if err := q.river.Start(ctx); err != nil {
		return err
	}
	helpers.Go(func() { q.keepRescuing(ctx) })
	<-q.river.Stopped()
	return nil
}

// Depths returns how many tasks each lane has, waiting or running.
func (q *Queue) Depths(ctx context.Context) (map[string]int, error) {
	depths := map[string]int{}
	for lane := range q.config.Lanes {
		depths[lane] = 0
	}
	_, err := store.Select(ctx, q.store, func(rows *sql.Rows, lane *string) error {
		var depth int
		err := rows.Scan(lane, &depth)
		depths[*lane] = depth
		return err
	}, `SELECT lane, COUNT(*) FROM tasks GROUP BY lane`)
	return depths, err
}

// warnings keeps River's routine messages out of the log.
type warnings struct{ slog.Handler }

func (w warnings) Enabled(ctx context.Context, level slog.Level) bool {
	return level >= slog.LevelWarn && w.Handler.Enabled(ctx, level)
}
