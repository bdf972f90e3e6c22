package queue

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"pullgate/internal/fake/database"
	"pullgate/internal/frontend/server/store"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t *testing.T, address string, work Worker) *Queue {
	t.Helper()
	opened, err := store.Open(t.Context(), address)
	must(t, err)
	t.Cleanup(func() { must(t, opened.Close()) })
	q, err := New(opened, Config{
		Lanes: map[string]int{"fast": 4, "slow": 1}, Work: work, Log: slog.New(slog.DiscardHandler),
		Lease: 15 * time.Second, RerunDelay: time.Millisecond, Grace: time.Millisecond,
	})
	must(t, err)
	return q
}

// start returns a running replica, and a function that stops it.
func start(t *testing.T, address string, work Worker) (*Queue, func()) {
	t.Helper()
	q := open(t, address, work)
	ctx, cancel := context.WithCancel(t.Context())
	ended := make(chan error)
	go func() { ended <- q.Run(ctx) }()
	stop := sync.OnceFunc(func() {
		cancel()
		must(t, <-ended)
	})
	t.Cleanup(stop)
	return q, stop
}

func drain(t *testing.T, q *Queue) {
	t.Helper()
	for end := time.Now().Add(time.Minute); time.Now().Before(end); time.Sleep(10 * time.Millisecond) {
		depths, err := q.Depths(t.Context())
		if must(t, err); depths["fast"]+depths["slow"] == 0 {
			return
		}
	}
	t.Fatal("tasks are left")
}

func receive[Value any](t *testing.T, from <-chan Value) (value Value) {
	t.Helper()
	select {
	case value = <-from:
	case <-time.After(time.Minute):
		t.Fatal("nothing came")
	}
	return value
}

func each(t *testing.T, test func(t *testing.T, address string)) {
	t.Parallel()
	database.Each(t, test)
}

func TestWhatIsWantedDuringARunMakesOneMore(t *testing.T) {
	each(t, func(t *testing.T, address string) {
		specs, release := make(chan string, 100), make(chan struct{})
		q, _ := start(t, address, func(_ context.Context, task Task, _ int) Outcome {
			specs <- task.Spec
			<-release
			return Outcome{}
		})
		must(t, q.Enqueue(t.Context(), Task{Name: "one", Lane: "fast"}))
		receive(t, specs)
		for n := range 50 {
			must(t, q.Enqueue(t.Context(), Task{Name: "one", Lane: "fast", Spec: fmt.Sprint(n)}))
		}
		close(release)
		drain(t, q)
		if more := len(specs); more != 1 || <-specs != "49" {
			t.Errorf("%d more runs, want one with the latest spec", more)
		}
	})
}

func TestReplicasNeverShareATaskOrLoseOne(t *testing.T) {
	each(t, func(t *testing.T, address string) {
		var running, wanted, seen [5]atomic.Int64
		work := func(_ context.Context, task Task, _ int) Outcome {
			n := task.Name[0] - '0'
			if running[n].Add(1) > 1 {
				t.Errorf("task %d runs twice at once", n)
			}
			seen[n].Store(wanted[n].Load())
			time.Sleep(20 * time.Millisecond)
			running[n].Add(-1)
			return Outcome{}
		}
		first, _ := start(t, address, work)
		second, _ := start(t, address, work)
		var senders sync.WaitGroup
		for _, q := range []*Queue{first, second, first, second} {
			senders.Go(func() {
				for i := range 50 {
					a, b := i%5, (i*3+1)%5
					wanted[a].Add(1)
					wanted[b].Add(1)
					if err := q.Enqueue(t.Context(), Task{Name: fmt.Sprint(a), Lane: "fast"}, Task{Name: fmt.Sprint(b), Lane: "fast"}); err != nil {
						t.Error(err)
					}
					time.Sleep(8 * time.Millisecond)
				}
			})
		}
		senders.Wait()
		drain(t, first)
		for n := range wanted {
			if seen[n].Load() != wanted[n].Load() {
				t.Errorf("task %d did not run after it was last wanted", n)
			}
		}
	})
}

func TestANewVersionCancelsARunOnAnotherReplica(t *testing.T) {
	each(t, func(t *testing.T, address string) {
		versions, causes := make(chan string, 10), make(chan error, 10)
		q, _ := start(t, address, func(ctx context.Context, task Task, _ int) Outcome {
			if versions <- task.Version; task.Version == "old" {
				<-ctx.Done()
				causes <- context.Cause(ctx)
			}
			return Outcome{}
		})
		must(t, q.Enqueue(t.Context(), Task{Name: "one", Lane: "slow", Version: "old"}))
		receive(t, versions)
		must(t, open(t, address, nil).Supersede(t.Context(), "one", "new"))
		if cause, next := receive(t, causes), receive(t, versions); !errors.Is(cause, errSuperseded) || next != "new" {
			t.Errorf("ended by %v, and followed by %q", cause, next)
		}
	})
}

func TestAFullLaneHoldsUpNoOtherAndAStopLosesNothing(t *testing.T) {
	each(t, func(t *testing.T, address string) {
		lanes := make(chan string, 10)
		q, stop := start(t, address, func(ctx context.Context, task Task, _ int) Outcome {
			if lanes <- task.Lane; task.Lane == "slow" {
				<-ctx.Done()
			}
			return Outcome{}
		})
		must(t, q.Enqueue(t.Context(), Task{Name: "a", Lane: "slow"}, Task{Name: "b", Lane: "slow"}))
		receive(t, lanes)
		must(t, q.Enqueue(t.Context(), Task{Name: "c", Lane: "fast"}))
		if lane := receive(t, lanes); lane != "fast" {
			t.Errorf("a %s task ran next", lane)
		}
		stop()

		var resumed atomic.Int64
		q, _ = start(t, address, func(_ context.Context, task Task, _ int) Outcome {
			if task.Lane == "slow" {
				resumed.Add(1)
			}
			return Outcome{}
		})
		if drain(t, q); resumed.Load() != 2 {
			t.Errorf("%d of the two slow tasks ran after the restart", resumed.Load())
		}
	})
}

func TestAWaitingTaskIsBroughtForward(t *testing.T) {
	each(t, func(t *testing.T, address string) {
		runs := make(chan string, 10)
		q, _ := start(t, address, func(_ context.Context, task Task, failures int) Outcome {
			runs <- fmt.Sprint(task.Background, " ", failures)
			return Outcome{Failed: true, RetryAfter: time.Hour}
		})
		must(t, q.Enqueue(t.Context(), Task{Name: "one", Lane: "fast", Background: true, Delay: time.Hour}))
		for _, want := range []string{"false 0", "false 1"} {
			must(t, q.Enqueue(t.Context(), Task{Name: "one", Lane: "fast"}))
			if got := receive(t, runs); got != want {
				t.Errorf("background and failures are %s, want %s", got, want)
			}
		}
	})
}

func TestOnlyATaskWithNeitherCarrierNorLeaseIsRescued(t *testing.T) {
	each(t, func(t *testing.T, address string) {
		ctx, q := t.Context(), open(t, address, nil)
		must(t, q.storeTasks(ctx, []Task{{Name: "crashed", Lane: "fast"}, {Name: "never claimed", Lane: "fast"}, {Name: "running", Lane: "fast"}, {Name: "waiting", Lane: "fast"}}))
		must(t, q.store.Exec(ctx, `UPDATE river_job SET state = 'running' WHERE id IN (SELECT carrier FROM tasks WHERE name <> 'waiting')`))
		must(t, q.store.Exec(ctx, `UPDATE tasks SET lease_until = 1 WHERE name = 'crashed'`))
		must(t, q.store.Exec(ctx, `UPDATE tasks SET lease_until = $1 WHERE name = 'running'`, time.Now().Add(time.Hour).UnixMilli()))
		var suspects map[int64]bool
		for _, want := range []string{"[]", "[crashed never claimed]"} {
			var err error
			suspects, err = q.rescue(ctx, suspects)
			must(t, err)
			rescued, err := store.Select(ctx, q.store, func(rows *sql.Rows, name *string) error { return rows.Scan(name) },
				`SELECT name FROM tasks WHERE carrier > 4 ORDER BY name`)
			if must(t, err); fmt.Sprint(rescued) != want {
				t.Errorf("rescued %v, want %s", rescued, want)
			}
		}
		if _, err := q.renew(ctx, "crashed", 1); !errors.Is(err, sql.ErrNoRows) {
			t.Errorf("the old carrier's renewal gave %v", err)
		}
	})
}
