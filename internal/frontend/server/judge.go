package server

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"strconv"
	"sync"
	"time"

	"pullgate/internal/dispatch"
	"pullgate/internal/frontend/server/dashboard"
	"pullgate/internal/frontend/server/queue"
	"pullgate/internal/frontend/server/store"
	"pullgate/internal/job"
	"pullgate/internal/policy"
	"pullgate/internal/pr"
	"pullgate/internal/ready"
	"pullgate/internal/triage"
)

// A firstSnapshot is a pull request as a job first read it.
type firstSnapshot struct {
	once   sync.Once
	pull   *pr.Snapshot
	serves policy.Serve
}

func (s *firstSnapshot) of(number int) func(*pr.Snapshot, *policy.Policy) {
	return func(pull *pr.Snapshot, config *policy.Policy) {
		if pull.Number == number {
			s.once.Do(func() { s.pull, s.serves = pull, config.Serve })
		}
	}
}

// errComputing needs another look, because no event says when GitHub has finished.
var errComputing = errors.New("GitHub is still working out whether it can merge")

func (e *taskRun) selection() job.Selection {
	return job.Selection{Names: []string{strconv.Itoa(e.Number)}}
}

// judge publishes the verdict first, since a merge may be waiting for it.
func (e *taskRun) judge(ctx context.Context) error {
	started := time.Now()
	pull, err := e.store.Pull(ctx, e.Repo, e.Number)
	if err != nil {
		return err
	}
	row := ready.Row{Pull: pr.Selector{Repo: e.visit.Repo, Number: e.Number}}
	rows, err := e.visit.PublishReady(ctx, e.selection(), job.ReadyOptions{})
	if len(rows) > 0 {
		row.Result, err = rows[0].Result, cmp.Or(err, rows[0].Err)
	}
	switch {
	case job.Ended(err):
		return e.forget(ctx, pull)
	case ctx.Err() != nil:
		return context.Cause(ctx)
	}
	formerHead := pull.Head
	row.Err, pull.ReadAt, pull.Stale = err, started, err != nil || row.Result.Pending()
	if seen := e.firstSnapshot.pull; seen != nil {
		exempt, unknown := dispatch.Exempt(dispatch.Review, seen, false)
		pull.Head, pull.Base, pull.Reviewable = seen.Head.SHA, seen.Base.Name, e.firstSnapshot.serves.Review && exempt == "" && unknown == nil
		pull.UpdatedAt, _ = seen.UpdatedAt.Get()
		if row.Result != nil {
			err = errors.Join(err, e.check(ctx), e.triage(ctx))
		}
		if merge, _ := seen.Mergeability.Get(); merge.State == pr.MergeComputing && err == nil {
			err = errComputing
		}
	}
	pull.Stale = pull.Stale || err != nil
	err = errors.Join(err, e.record(ctx, pull, row), e.arrangeReview(ctx, pull))
	if pull.Head != formerHead {
		err = errors.Join(err, e.judgeThoseLeftAt(ctx, formerHead))
	}
	return err
}

func (e *taskRun) record(ctx context.Context, pull store.Pull, row ready.Row) (err error) {
	var result json.RawMessage
	if row.Result != nil {
		if result, err = json.Marshal(row.Result); err != nil {
			return err
		}
		e.log = e.log.With("head", pr.Short(row.Result.Head), "verdict", row.Result.Verdict)
	}
	if err := e.store.SaveRepo(ctx, store.Repo{Name: e.Repo, Installation: e.Installation}); err != nil {
		return err
	}
	return e.store.SavePull(ctx, e.Repo, pull, dashboard.EntryOf(row, pull.ReadAt), result)
}

// forget drops a pull request that is no longer open.
func (e *taskRun) forget(ctx context.Context, pull store.Pull) error {
	if err := e.queue.Supersede(ctx, e.on(reviewPull, pull.Number).name(), ""); err != nil {
		return err
	}
	if err := e.store.DropPull(ctx, e.Repo, pull.Number, pull.ReadAt); err != nil {
		return err
	}
	return e.judgeThoseLeftAt(ctx, pull.Head)
}

// judgeThoseLeftAt follows a pull request's leaving a head, where its verdict may have held others back.
func (e *taskRun) judgeThoseLeftAt(ctx context.Context, head string) error {
	if head == "" {
		return nil
	}
	sharing, err := e.store.PullsAt(ctx, e.Repo, head)
	return errors.Join(err, e.judgeNow(ctx, numbers(sharing)))
}

func (e *taskRun) check(ctx context.Context) error {
	if !e.firstSnapshot.serves.Check {
		return nil
	}
	result, err := e.visit.PublishCheck(ctx, e.selection(), job.CheckOptions{})
	if errors.Is(err, job.ErrDisabled) {
		return nil
	} else if err != nil {
		return err
	}
	return e.visit.Apply(ctx, result.Plan)
}

func (e *taskRun) triage(ctx context.Context) error {
	if !e.firstSnapshot.serves.Triage {
		return nil
	}
	all, err := e.visit.Triage(ctx, e.selection(), triage.Options{})
	if err != nil {
		return err
	}
	if skipped := all[0].Skipped; skipped != nil {
		return e.visit.Apply(ctx, skipped.Plan)
	}
	if all[0].Result.Incomplete() {
		return errors.New("triage could not read all that it needs")
	}
	const allowClose = false
	decided, err := all[0].Result.Decide(triage.Unattended(allowClose))
	if err != nil {
		return err
	}
	return e.visit.Apply(ctx, decided.Plan)
}

// findPulls asks GitHub only about a commit that is no known head.
func (e *taskRun) findPulls(ctx context.Context) error {
	known, err := e.store.PullsAt(ctx, e.Repo, e.Ref)
	found := numbers(known)
	if err == nil && len(found) == 0 {
		found, err = e.visit.PullsAt(ctx, e.visit.Repo, e.Ref)
	}
	return errors.Join(err, e.judgeNow(ctx, found))
}

func (e *taskRun) judgeNow(ctx context.Context, numbers []int) error {
	var tasks []queue.Task
	for _, number := range numbers {
		tasks = append(tasks, e.on(judge, number).after(0))
	}
	return e.queue.Enqueue(ctx, tasks...)
}

func numbers(pulls []store.Pull) (all []int) {
	for _, pull := range pulls {
		all = append(all, pull.Number)
	}
	return all
}

// passQueued passes ready even if the policy is broken, so that its repair can merge.
func (e *taskRun) passQueued(ctx context.Context) error {
	jobs := []string{"ready"}
	serves, err := e.visit.Serves(ctx)
	if serves.Check {
		jobs = append(jobs, "check")
	}
	return errors.Join(err, e.visit.PassQueueCommit(ctx, e.visit.Repo, e.Ref, jobs))
}
