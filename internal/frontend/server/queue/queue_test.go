package queue

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/rivertype"

	"pullgate/internal/fake/database"
	"pullgate/internal/frontend/server/store"
)

const lease = 6 * time.Second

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
		Lease: lease, RerunDelay: time.Millisecond, Grace: time.Millisecond,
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

func TestRequestsDuringARunCauseOneMoreRun(t *testing.T) {
	each(t, func(t *testing.T, address string) {
		specs, release := make(chan string, 100), make(chan struct{})
		q, _ := start(t, address, func(_ context.Context, task Run) Outcome {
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
		work := func(_ context.Context, task Run) Outcome {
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
				t.Errorf("task %d did not run after it was last enqueued", n)
			}
		}
	})
}

func TestANewVersionCancelsARunOnAnotherReplica(t *testing.T) {
	each(t, func(t *testing.T, address string) {
		versions, causes := make(chan string, 10), make(chan error, 10)
		q, _ := start(t, address, func(ctx context.Context, task Run) Outcome {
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
		q, stop := start(t, address, func(ctx context.Context, task Run) Outcome {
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
		q, _ = start(t, address, func(_ context.Context, task Run) Outcome {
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
		q, _ := start(t, address, func(_ context.Context, task Run) Outcome {
			runs <- fmt.Sprint(task.Background, " ", task.Failures)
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

func TestACrashedRunIsResumedAndALongOneIsLeftAlone(t *testing.T) {
	each(t, func(t *testing.T, address string) {
		ctx, dead := t.Context(), open(t, address, nil)
		must(t, dead.storeTasks(ctx, []Task{{Name: "crashed", Lane: "fast"}}))
		must(t, dead.db.Exec(ctx, `UPDATE river_job SET state = 'running', attempt = 1, attempted_at = `+dead.db.TimeAgo(0)))

		runs, release := make(chan string, 10), make(chan struct{})
		q, _ := start(t, address, func(_ context.Context, run Run) Outcome {
			runs <- fmt.Sprint(run.Name, " ", run.Crashes)
			<-release
			return Outcome{}
		})
		must(t, q.Enqueue(ctx, Task{Name: "long", Lane: "fast"}))
		got := []string{receive(t, runs), receive(t, runs)}
		oldRun := &river.Job[jobArgs]{JobRow: &rivertype.JobRow{ID: 1, Attempt: 1}, Args: jobArgs{Task: "crashed"}}
		if _, err := dead.heartbeat(ctx, oldRun, time.Now().Add(time.Minute), nil); !errors.Is(err, sql.ErrNoRows) {
			t.Errorf("the replaced run's heartbeat gave %v", err)
		}
		time.Sleep(lease / 2) // The long run is now well past its first lease.
		close(release)
		drain(t, q)
		if slices.Sort(got); fmt.Sprint(got, len(runs)) != "[crashed 1 long 0] 0" {
			t.Errorf("the runs were %v, and %d more", got, len(runs))
		}
	})
}

func TestTasksThatCrashedTogetherResumeOneAtATime(t *testing.T) {
	each(t, func(t *testing.T, address string) {
		ctx, dead := t.Context(), open(t, address, nil)
		must(t, dead.storeTasks(ctx, []Task{{Name: "a", Lane: "fast"}, {Name: "b", Lane: "fast"}, {Name: "pushed to", Lane: "slow", Version: "old"}}))
		must(t, dead.db.Exec(ctx, `UPDATE river_job SET state = 'running', attempt = 1, attempted_at = `+dead.db.TimeAgo(time.Minute)))
		must(t, dead.Supersede(ctx, "pushed to", "new"))
		var running atomic.Int64
		runs := make(chan string, 10)
		q, _ := start(t, address, func(_ context.Context, run Run) Outcome {
			runs <- fmt.Sprint(run.Name, " ", run.Crashes)
			if run.Lane == "fast" {
				if running.Add(1) > 1 {
					t.Error("both run at once")
				}
				time.Sleep(200 * time.Millisecond)
				running.Add(-1)
			}
			return Outcome{}
		})
		drain(t, q)
		got := []string{receive(t, runs), receive(t, runs), receive(t, runs)}
		if slices.Sort(got); fmt.Sprint(got) != "[a 1 b 1 pushed to 0]" {
			t.Errorf("the runs were %v", got)
		}
	})
}

func TestAPanicCountsAsACrash(t *testing.T) {
	each(t, func(t *testing.T, address string) {
		crashes := make(chan int, 10)
		q, _ := start(t, address, func(_ context.Context, run Run) Outcome {
			if crashes <- run.Crashes; run.Crashes == 0 {
				panic("a bug")
			}
			return Outcome{}
		})
		must(t, q.Enqueue(t.Context(), Task{Name: "one", Lane: "fast"}))
		if first, second := receive(t, crashes), receive(t, crashes); first != 0 || second != 1 {
			t.Errorf("the runs saw %d and %d crashes", first, second)
		}
	})
}
