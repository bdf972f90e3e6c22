// Package queue runs named tasks. A task runs at least once after it was last
// enqueued, and never twice at once, whatever the number of replicas and crashes.
//
// River does the queueing: worker pools, priorities, delays, time limits,
// recovery from panics and the count of attempts. This package adds the three
// things that River lacks:
//
//   - Another run for a task that is enqueued while it runs. River would drop it
//     as a duplicate, and the event would be lost. So each task has a row that
//     names its River job and counts the requests. The row is deleted only if
//     the count did not change during the run.
//   - Quick recovery from a crash. River cannot tell a slow job from a dead one,
//     so it waits for the job's time limit, which is an hour. See heartbeat.go.
//   - One commit for many callers. Each delivery must reach the disk before it
//     is answered, and River would wait for the disk once for each. See enqueue.go.
package queue

import (
	"context"
	"database/sql"
	"errors"
	"log/slog"
	"sync"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/rivertype"

	"pullgate/internal/frontend/server/store"
)

// A Task is a piece of work to do.
type Task struct {
	// Name identifies the task. Enqueueing a name that already waits adds no second run.
	Name string
	// Lane is the pool of workers that runs it.
	Lane string
	// Spec says what to do. A run gets the latest one.
	Spec string
	// Version is what it works on. A run of any other version is cancelled.
	Version string
	// Background lets other tasks go first. It is cleared if the task is also enqueued without it.
	Background bool
	// Delay postpones the run, so that a burst of requests shares it.
	Delay time.Duration
}

// A Run is one execution of a task.
type Run struct {
	Task
	// Failures counts the failed runs in a row before this one.
	Failures int
	// Crashes counts the runs in a row that never returned, because they panicked or their process died.
	Crashes int
	// requests counts the times that the task has been enqueued.
	requests int64
}

// An Outcome says what follows a run. The zero Outcome means that the task is done.
type Outcome struct {
	// RetryAfter asks for another run after this time.
	RetryAfter time.Duration
	// Failed adds one to [Run.Failures]. Any other outcome resets it.
	Failed bool
	// Urgent keeps the retry's priority. Other retries let new work go first.
	Urgent bool
}

// A Worker does the work of a task.
type Worker func(ctx context.Context, run Run) Outcome

// Config sets up a [Queue].
type Config struct {
	// Lanes gives each lane's number of workers.
	Lanes map[string]int
	Work  Worker
	// Lease is how long a run may go without a heartbeat before it counts as crashed.
	Lease time.Duration
	// RerunDelay is the pause before the next run of a task that was enqueued while it ran.
	RerunDelay time.Duration
	// Grace is how long running tasks may go on once the queue is stopped.
	Grace time.Duration
	Log   *slog.Logger
}

// MaxRunTime is the time after which a run is cancelled.
const MaxRunTime = time.Hour

// A Queue runs the tasks of a database on one replica.
type Queue struct {
	config   Config
	db       *store.DB
	river    *river.Client[*sql.Tx]
	requests chan request
	// afterCrash has a lock for each lane, held while it runs a task that has crashed before.
	afterCrash map[string]*sync.Mutex
}

// New returns a queue, which does nothing until [Queue.Run].
func New(db *store.DB, config Config) (*Queue, error) {
	q := &Queue{config: config, db: db, requests: make(chan request), afterCrash: map[string]*sync.Mutex{}}
	workers := river.NewWorkers()
	river.AddWorker(workers, river.WorkFunc(q.work))
	lanes := map[string]river.QueueConfig{}
	for lane, size := range config.Lanes {
		lanes[lane], q.afterCrash[lane] = river.QueueConfig{MaxWorkers: size}, new(sync.Mutex)
	}
	var err error
	q.river, err = river.NewClient(db.Driver(), &river.Config{
		Queues: lanes, Workers: workers, Logger: slog.New(warningsOnly{config.Log.Handler()}),
		// Nearly every job is due a moment after it is made, which only polling notices.
		PollOnly: true, FetchPollInterval: 150 * time.Millisecond, FetchCooldown: 20 * time.Millisecond,
		Hooks:      []rivertype.Hook{river.HookInsertBeginFunc(skipScheduler)},
		JobTimeout: MaxRunTime, SoftStopTimeout: config.Grace, CompletedJobRetentionPeriod: time.Second,
	})
	return q, err
}

// skipScheduler inserts a delayed job as available. Workers still wait until it is due.
// River's scheduler would add up to five seconds, and more while a dead replica is the leader.
func skipScheduler(_ context.Context, params *rivertype.JobInsertParams) error {
	params.State = rivertype.JobStateAvailable
	return nil
}

// Run works until the context ends and the running tasks have stopped.
func (q *Queue) Run(ctx context.Context) error {
	// A task that is finishing may still enqueue others.
	intake, stopIntake := context.WithCancel(context.WithoutCancel(ctx))
	var loops sync.WaitGroup
	defer loops.Wait()
	defer stopIntake()
	loops.Go(func() { q.commitRequests(intake) })
	if err := q.river.Start(ctx); ctx.Err() != nil && errors.Is(err, context.Canceled) {
		return nil // It was told to stop before it had started.
	} else if err != nil {
		return err
	}
	loops.Go(func() { q.requeueCrashed(ctx) })
	<-q.river.Stopped()
	return nil
}

// Depths returns how many tasks each lane has, waiting or running.
func (q *Queue) Depths(ctx context.Context) (map[string]int, error) {
	depths := map[string]int{}
	for lane := range q.config.Lanes {
		depths[lane] = 0
	}
	_, err := store.Select(ctx, q.db, func(rows *sql.Rows, lane *string) error {
		var depth int
		err := rows.Scan(lane, &depth)
		depths[*lane] = depth
		return err
	}, `SELECT lane, COUNT(*) FROM tasks GROUP BY lane`)
	return depths, err
}

// Specs returns the spec of each task that waits or runs, except background tasks and retries that are not urgent.
func (q *Queue) Specs(ctx context.Context) ([]string, error) {
	return store.Select(ctx, q.db, func(rows *sql.Rows, spec *string) error { return rows.Scan(spec) },
		`SELECT spec FROM tasks JOIN river_job ON id = job_id WHERE river_job.priority = $1`, foreground)
}

// warningsOnly keeps River's routine messages out of the log.
type warningsOnly struct{ slog.Handler }

func (w warningsOnly) Enabled(ctx context.Context, level slog.Level) bool {
	return level >= slog.LevelWarn && w.Handler.Enabled(ctx, level)
}
