package server

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"strings"
	"time"

	"pullgate/internal/apply"
	"pullgate/internal/forge"
	"pullgate/internal/frontend/server/queue"
	"pullgate/internal/frontend/server/store"
	"pullgate/internal/load"
	"pullgate/internal/pr"
)

// A kind is a kind of task. Its text is stored.
type kind string

const (
	judge      kind = "judge"       // publish a pull request's verdict, check it and triage it
	reviewPull kind = "review"      // review a pull request's head
	askReview  kind = "ask-review"  // review a head again, if whoever asks may write
	findPulls  kind = "find-pulls"  // judge the pull requests at a commit
	passQueued kind = "pass-queued" // pass a merge queue's commit
	baseMoved  kind = "base-moved"  // judge the pull requests into a branch
	discover   kind = "discover"    // find the repositories, and sweep them
	sweepRepo  kind = "sweep"       // judge what has changed in a repository
)

// The lanes keep slow work out of the way of verdicts.
const (
	verdictLane = "verdicts"
	reviewLane  = "reviews"
	sweepLane   = "sweeps"
)

func laneSizes() map[string]int { return map[string]int{verdictLane: 16, reviewLane: 4, sweepLane: 2} }

func (k kind) lane() string {
	switch k {
	case reviewPull:
		return reviewLane
	case discover, sweepRepo:
		return sweepLane
	}
	return verdictLane
}

// A place is a repository, as "owner/name", and the installation that reaches it.
type place struct {
	Installation int64  `json:"installation,omitempty"`
	Repo         string `json:"repo,omitempty"`
}

// A spec says what a task is to do. Its JSON is stored.
type spec struct {
	Kind kind `json:"kind"`
	place
	Number int `json:"number,omitempty"`
	// Ref is a commit, a branch or a login.
	Ref string `json:"ref,omitempty"`
}

func (s spec) name() string {
	return fmt.Sprintf("%s %s %d %.300q", s.Kind, strings.ToLower(s.Repo), s.Number, s.Ref)
}

// after returns the task, to be run once more of the same has had time to arrive.
func (s spec) after(wait time.Duration) queue.Task {
	text, _ := json.Marshal(s) // It holds only texts and numbers.
	return queue.Task{Name: s.name(), Lane: s.Kind.lane(), Spec: string(text), Delay: wait}
}

// on returns another task in the same repository.
func (s spec) on(kind kind, number int) spec { return spec{Kind: kind, place: s.place, Number: number} }

// An taskRun is one run of a task.
type taskRun struct {
	*server
	spec
	// background says that no event asked for it, so it draws on the sweep's allowance.
	background bool
	account    forge.Session
	repo       pr.Repo
	forge      forge.Forge
	loader     *load.Loader
	log        *slog.Logger
}

// A delay is the error of a task that cannot run yet, through no fault.
type delay struct {
	reason string
	wait   time.Duration
}

func (d delay) Error() string { return d.reason }

// retries is how often a failed task runs again before it is left to the sweep.
const retries = 5

// work runs a task, and decides what follows from how it ended.
func (s *server) work(ctx context.Context, task queue.Run) queue.Outcome {
	if task.Crashes > 1 {
		s.Log.ErrorContext(ctx, "setting aside a task that crashed twice", "task", task.Name)
		return queue.Outcome{RetryAfter: time.Hour, Failed: true}
	}
	started := time.Now()
	e := &taskRun{server: s, background: task.Background}
	err := json.Unmarshal([]byte(task.Spec), &e.spec)
	e.log = s.Log.With("task", e.Kind, "installation", e.Installation, "repo", e.Repo, "number", e.Number)
	if err == nil {
		err = e.attempt(ctx)
	}
	var outcome queue.Outcome
	ending, level := "done", slog.LevelInfo
	switch later, delayed := errors.AsType[delay](err); {
	case err == nil:
	case ctx.Err() != nil:
		ending, err = "cancelled", context.Cause(ctx)
	case delayed:
		ending, outcome.RetryAfter = "delayed", later.wait
	case errors.Is(err, store.ErrBudgetSpent):
		ending, level = "postponed", slog.LevelDebug // The next sweep finds it again.
	case task.Failures < retries && !errors.Is(err, apply.ErrReadOnly):
		ending, level = "retried", slog.LevelWarn
		outcome = queue.Outcome{Failed: true, RetryAfter: 2 * s.beat << (2 * task.Failures)}
	default:
		ending, level = "failed", slog.LevelError
	}
	s.metrics.ran(e.Kind, ending, time.Since(started))
	if err != nil {
		e.log = e.log.With("reason", err.Error())
	}
	e.log.Log(ctx, level, ending, "ms", time.Since(started).Milliseconds())
	return outcome
}

// attempt runs the errand as its installation, unless a rate limit holds that one back.
func (e *taskRun) attempt(ctx context.Context) (err error) {
	if e.Kind == discover {
		return e.discover(ctx)
	}
	if !e.App.Registered() {
		e.Installation = 0 // The database may have been an App's.
	}
	if e.account, err = e.App.Session(e.Installation); err != nil {
		return err
	}
	if time.Until(e.account.ResumesAt()) > e.beat {
		return e.rateLimited()
	}
	if err = e.connect(ctx); err != nil {
		return err
	}
	switch err = e.do(ctx); {
	case e.forge.Usage().Refusal != nil:
		return e.rateLimited()
	case load.Unauthenticated(err):
		e.App.Forget(e.Installation)
	}
	return err
}

// connect prepares the task's forge and loader. The repository is on the server's own host, whatever a delivery said.
func (e *taskRun) connect(ctx context.Context) (err error) {
	if e.Repo != "" {
		if e.repo, err = pr.ParseRepo(e.App.Host() + "/" + e.Repo); err != nil {
			return err
		}
	}
	e.forge, err = e.account.Connect(ctx, forge.Options{Log: e.log, UserAgent: "pullgate/" + e.Version})
	e.loader = load.New(load.Settings{Repo: e.App.Host() + "/" + e.Repo, Hosted: true, Connected: e.forge, Defaults: e.Defaults, Version: e.Version, Log: e.log})
	return err
}

// rateLimited spreads out the tasks that wait for the same moment.
func (e *taskRun) rateLimited() error {
	wait := max(time.Until(e.account.ResumesAt()), 0)
	return delay{"GitHub's rate limit is spent", wait + e.beat + rand.N(e.beat+wait/10)}
}

func (e *taskRun) do(ctx context.Context) error {
	switch e.Kind {
	case judge:
		if e.background {
			return e.within(ctx, rereads, rereadPoints, rereadPoints, func(int) error { return e.judge(ctx) })
		}
		return e.judge(ctx)
	case reviewPull:
		return e.review(ctx)
	case askReview:
		return e.askReview(ctx)
	case findPulls:
		return e.findPulls(ctx)
	case passQueued:
		return e.passQueued(ctx)
	case baseMoved:
		return e.baseMoved(ctx)
	case sweepRepo:
		return e.sweep(ctx)
	}
	return fmt.Errorf("this version of pullgate has no task %q", e.Kind)
}
