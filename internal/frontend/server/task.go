package server

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"time"

	"pullgate/internal/apply"
	"pullgate/internal/forge"
	"pullgate/internal/frontend/server/queue"
	"pullgate/internal/frontend/server/store"
	commandjob "pullgate/internal/job/command"
	"pullgate/internal/load"
	"pullgate/internal/pr"
)

// A kind is a kind of task. Its text is stored.
type kind string

const (
	judge         kind = "judge"        // publish a pull request's verdict, check it and triage it
	reviewPull    kind = "review"       // review a pull request's head
	askReview     kind = "ask-review"   // review a head again, if whoever asks may write; only earlier versions queue it
	answerComment kind = "command"      // obey the commands in a comment
	askedReview   kind = "asked-review" // review a head that the server would not review unasked
	findPulls     kind = "find-pulls"   // judge the pull requests whose checks have changed
	passQueued    kind = "pass-queued"  // pass a merge queue's commit
	baseMoved     kind = "base-moved"   // judge the pull requests into a branch
	mergePulls    kind = "merge"        // merge the labelled pull requests of a repository
	remind        kind = "remind"       // judge a pull request when a reminder may be due
	discover      kind = "discover"     // find the repositories, and sweep them
	sweepRepo     kind = "sweep"        // judge what has changed in a repository

	answerWithModel kind = "model-command" // answer a question, or the replies to findings

	comparePolicy kind = "compare-policy" // see whether a shared policy file has changed
	policyMoved   kind = "policy-moved"   // judge the pull requests whose policy has changed
)

// The lanes keep slow work out of the way of verdicts.
const (
	verdictLane = "verdicts"
	reviewLane  = "reviews"
	sweepLane   = "sweeps"
	// timerLane holds tasks that wait for a time, and so are no backlog.
	timerLane = "timers"
)

func laneSizes() map[string]int {
	return map[string]int{verdictLane: 16, reviewLane: 4, sweepLane: 2, timerLane: 1}
}

func (k kind) lane() string {
	switch k {
	case reviewPull, askedReview, answerWithModel:
		return reviewLane
	case discover, sweepRepo:
		return sweepLane
	case remind:
		return timerLane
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
	// Ref is a commit, a branch, a login, a comment's ID or a policy file.
	Ref     string              `json:"ref,omitempty"`
	Request *commandjob.Request `json:"request,omitempty"`
}

func (s spec) name() string {
	return fmt.Sprintf("%s %s %d %.300q", s.Kind, strings.ToLower(s.Repo), s.Number, s.Ref)
}

// after returns the task, to be run once more of the same has had time to arrive.
func (s spec) after(wait time.Duration) queue.Task {
	text, _ := json.Marshal(s) // It holds only texts, numbers and times.
	return queue.Task{Name: s.name(), Lane: s.Kind.lane(), Spec: string(text), Delay: wait}
}

// on returns another task in the same repository.
func (s spec) on(kind kind, number int) spec { return spec{Kind: kind, place: s.place, Number: number} }

// A taskRun is one run of a task.
type taskRun struct {
	*server
	spec
	// background says that no event asked for it, so it draws on the sweep's allowance.
	background bool
	// owesWithdrawal says that a pass may stand that this run could not confirm or withdraw.
	owesWithdrawal bool
	account        forge.Session
	repo           pr.Repo
	forge          forge.Forge
	loader         *load.Loader
	log            *slog.Logger
}

// A delay is the error of a task that has not failed, but cannot run yet.
type delay struct {
	reason string
	wait   time.Duration
}

func (d delay) Error() string { return d.reason }

// retries is how often a failed task runs again before it is left to the sweep.
const retries = 5

// withdrawalRetries takes its place while a pass is still to be withdrawn. They last about a day.
const withdrawalRetries = 170

// maxCrashes is how often a task may stop the server before it is set aside.
const maxCrashes = 2

// Only a review may hold a worker for long.
const (
	longestTask = 10 * time.Minute
	longestRead = 90 * time.Second
)

// work runs a task, and decides what follows from how it ended.
func (s *server) work(ctx context.Context, task queue.Run) queue.Outcome {
	started := time.Now()
	r := &taskRun{server: s, background: task.Background}
	err := json.Unmarshal([]byte(task.Spec), &r.spec)
	r.log = s.Log.With("task", r.Kind, "installation", r.Installation, "repo", r.Repo, "number", r.Number)
	if err == nil {
		err = r.attempt(ctx, task.Crashes >= maxCrashes)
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
		r.notifyAllowance(ctx)
	case (task.Failures < retries || r.owesWithdrawal && task.Failures < withdrawalRetries) && !errors.Is(err, apply.ErrReadOnly):
		ending, level = "retried", slog.LevelWarn
		outcome = queue.Outcome{Failed: true, RetryAfter: 2 * s.beat << (2 * min(task.Failures, retries-1))}
	default:
		ending, level = "failed", slog.LevelError
	}
	outcome.Urgent = r.owesWithdrawal
	s.metrics.ran(r.Kind, ending, time.Since(started))
	if err != nil {
		r.log = r.log.With("reason", err.Error())
	}
	r.log.Log(ctx, level, ending, "ms", time.Since(started).Milliseconds())
	return outcome
}

// attempt runs the task as its installation, or sets it aside.
func (r *taskRun) attempt(ctx context.Context, crashed bool) (err error) {
	if r.Kind.lane() != reviewLane {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, longestTask)
		defer cancel()
	}
	switch {
	case r.Kind == discover && crashed:
		return r.setAside(ctx)
	case r.Kind == discover:
		return r.discover(ctx)
	case !r.App.Registered():
		r.Installation = 0 // The database may have been an App's.
	}
	if r.account, err = r.App.Session(r.Installation); err != nil {
		return err
	}
	if err = r.connect(ctx); err != nil {
		return err
	}
	defer r.noteScarcity()
	switch resumes := r.account.ResumesAt(); {
	case crashed:
		return r.setAside(ctx)
	case time.Until(resumes) > r.beat && !r.mayWithdraw():
		return r.waitFor(ctx, &forge.RateLimitError{Forge: r.forge.Dialect().String(), Until: resumes})
	}
	err = r.do(ctx)
	if limit := r.forge.Usage().Refusal; limit != nil {
		return r.waitFor(ctx, limit)
	} else if load.Unauthenticated(err) {
		r.App.Forget(r.Installation)
	}
	return err
}

// mayWithdraw reports whether the task runs even while a rate limit is spent. One API may still take a withdrawal.
func (r *taskRun) mayWithdraw() bool {
	return r.Kind == judge && !r.background || r.Kind == findPulls || r.Kind == baseMoved
}

// connect prepares the task's forge and loader. The repository is on the server's own host, whatever a delivery said.
func (r *taskRun) connect(ctx context.Context) (err error) {
	if r.Repo != "" {
		if r.repo, err = pr.ParseRepo(r.App.Host() + "/" + r.Repo); err != nil {
			return err
		}
	}
	r.forge, err = r.account.Connect(ctx, forge.Options{Log: r.log, UserAgent: "pullgate/" + r.Version, Hour: r.hour})
	r.loader = load.New(load.Settings{Repo: r.App.Host() + "/" + r.Repo, Hosted: true, Connected: r.forge, Defaults: r.Defaults, Version: r.Version, Log: r.log})
	return err
}

func (r *taskRun) do(ctx context.Context) error {
	switch r.Kind {
	case judge:
		pull, err := r.db.Pull(ctx, r.Repo, r.Number)
		if err != nil {
			return err
		} else if !r.background {
			return r.judge(ctx, pull)
		}
		return r.within(ctx, allowanceFor(pull), reservedPoints, reservedPoints, func(int) error { return r.judge(ctx, pull) })
	case answerComment, answerWithModel:
		return r.command(ctx)
	case reviewPull, askedReview:
		return r.review(ctx)
	case askReview:
		return r.askReview(ctx)
	case findPulls:
		return r.findPulls(ctx)
	case passQueued:
		return r.passQueued(ctx)
	case mergePulls:
		return r.merge(ctx)
	case baseMoved:
		return errors.Join(r.rereadInto(ctx, r.Ref), r.policyPushed(ctx))
	case comparePolicy:
		return r.comparePolicy(ctx)
	case policyMoved:
		return r.policyMoved(ctx)
	case remind:
		return r.remind(ctx)
	case sweepRepo:
		return r.sweep(ctx)
	}
	return fmt.Errorf("this version of pullgate has no task %q", r.Kind)
}
