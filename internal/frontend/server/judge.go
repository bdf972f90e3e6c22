package server

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"time"

	"pullgate/internal/apply"
	"pullgate/internal/dispatch"
	"pullgate/internal/frontend/server/dashboard"
	"pullgate/internal/frontend/server/queue"
	"pullgate/internal/frontend/server/store"
	checkjob "pullgate/internal/job/check"
	"pullgate/internal/job/publish"
	readyjob "pullgate/internal/job/ready"
	triagejob "pullgate/internal/job/triage"
	"pullgate/internal/load"
	"pullgate/internal/plan"
	"pullgate/internal/pr"
	"pullgate/internal/ready"
	"pullgate/internal/triage"
)

// errComputing needs another look, because no event says when GitHub has finished.
var errComputing = errors.New("GitHub is still working out whether it can merge")

// judge reads a pull request once for all its jobs. It publishes the verdict first, since a merge may be waiting for it.
func (e *taskRun) judge(ctx context.Context) error {
	started := time.Now()
	pull, err := e.store.Pull(ctx, e.Repo, e.Number)
	if err != nil {
		return err
	}
	row := ready.Row{Pull: pr.Selector{Repo: e.repo, Number: e.Number}}
	selection, err := e.loader.Preload(ctx, load.Numbered(e.Number), slices.Concat(readyjob.Parts(), checkjob.Parts(), triagejob.Parts()))
	if err != nil {
		return err
	}
	rows, writes, err := readyjob.Publish(ctx, e.loader, selection, readyjob.Options{})
	if err = cmp.Or(err, writes.Err); len(rows) > 0 {
		row.Result = rows[0].Result
	}
	switch {
	case load.Ended(err):
		return e.forget(ctx, pull)
	case ctx.Err() != nil:
		return context.Cause(ctx)
	}
	formerHead := pull.Head
	row.Err, pull.ReadAt, pull.Stale = err, started, err != nil || row.Result.Pending()
	if read := selection.Preloaded[0].Value; read.Snapshot != nil {
		seen, serves := read.Snapshot, read.Policy.Serve
		exempt, unknown := dispatch.Exempt(dispatch.Review, seen, false)
		pull.Head, pull.Base, pull.Reviewable = seen.Head.SHA, seen.Base.Name, serves.Review && exempt == "" && unknown == nil
		pull.UpdatedAt, _ = seen.UpdatedAt.Get()
		if row.Result != nil && serves.Check {
			err = errors.Join(err, e.check(ctx, selection))
		}
		if row.Result != nil && serves.Triage {
			err = errors.Join(err, e.triage(ctx, selection))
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

func (e *taskRun) check(ctx context.Context, selection load.Selection) error {
	result, writes, err := checkjob.Publish(ctx, e.loader, selection, checkjob.Options{})
	if errors.Is(err, load.ErrDisabled) {
		return nil
	} else if err = cmp.Or(err, writes.Err); err != nil {
		return err
	}
	return e.apply(ctx, result.Plan)
}

func (e *taskRun) triage(ctx context.Context, selection load.Selection) error {
	all, err := triagejob.Run(ctx, e.loader, selection, triage.Options{})
	if err != nil {
		return err
	}
	if skipped := all[0].Skipped; skipped != nil {
		return e.apply(ctx, skipped.Plan)
	}
	if all[0].Result.Incomplete() {
		return errors.New("triage could not read all that it needs")
	}
	const allowClose = false
	decided, err := all[0].Result.Decide(triage.Unattended(allowClose))
	if err != nil {
		return err
	}
	return e.apply(ctx, decided.Plan)
}

// findPulls asks GitHub only about a commit that is no known head.
func (e *taskRun) findPulls(ctx context.Context) error {
	known, err := e.store.PullsAt(ctx, e.Repo, e.Ref)
	found := numbers(known)
	if err == nil && len(found) == 0 {
		found, err = e.loader.PullsAt(ctx, e.repo, e.Ref)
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
	config, err := e.loader.DefaultPolicy(ctx)
	if err == nil && config.Serve.Check {
		jobs = append(jobs, "check")
	}
	return errors.Join(err, publish.PassQueueCommit(ctx, e.loader, e.Ref, jobs))
}

func (e *taskRun) apply(ctx context.Context, todo plan.Plan) error {
	receipts, err := apply.Plan(ctx, e.loader, todo)
	for _, receipt := range receipts {
		if receipt.Skipped != "" {
			e.log.WarnContext(ctx, receipt.String())
		}
	}
	return err
}
