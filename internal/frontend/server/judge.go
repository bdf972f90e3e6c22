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
	"pullgate/internal/frontend/server/store"
	checkjob "pullgate/internal/job/check"
	"pullgate/internal/job/publish"
	readyjob "pullgate/internal/job/ready"
	triagejob "pullgate/internal/job/triage"
	"pullgate/internal/load"
	"pullgate/internal/plan"
	"pullgate/internal/policy"
	"pullgate/internal/pr"
	"pullgate/internal/ready"
	"pullgate/internal/rules/override"
	"pullgate/internal/triage"
)

// errComputing needs another look, because no event says when the forge has finished.
var errComputing = errors.New("the forge is still working out whether it can merge")

// judge reads a pull request once for all its jobs, unless it is set aside or has had too many events.
func (r *taskRun) judge(ctx context.Context, pull store.Pull) error {
	if held, err := r.holdIfCrashed(ctx, &pull); held || err != nil {
		return err
	}
	if err := r.throttle(ctx, &pull); err != nil {
		return err
	}
	started := time.Now()
	selection, err := r.read(ctx, pull)
	switch {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case err != nil:
		return r.unreadable(ctx, pull, selection, err)
	}
	read := selection.Preloaded[0].Value
	if renamed, err := r.followRename(ctx, read.Snapshot.URL); renamed {
		return errors.Join(err, r.judgeNow(ctx, []int{r.Number}))
	}
	if read.Snapshot.State != pr.Open {
		return r.forget(ctx, pull)
	}
	now := afterReading(pull, read, started)
	result, err := r.runJobs(ctx, &now, selection)
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	now.Stale = err != nil || result.Pending()
	err = errors.Join(err, r.record(ctx, now, result), r.rememberPolicy(ctx, read), r.arrangeReview(ctx, now), r.arrangeMerge(ctx, read))
	if now.Head != pull.Head {
		err = errors.Join(err, r.judgeThoseLeftAt(ctx, pull.Head))
	}
	if head := read.Snapshot.Head.Name; pull.ReadAt.IsZero() && !read.Snapshot.Fork && !pr.IsLongLivedName(head) {
		// The pull requests into its branch are now stacked on it, and no event names them.
		err = errors.Join(err, r.rereadInto(ctx, head))
	}
	return err
}

// read gives up in time to withdraw a pass if the forge hangs.
func (r *taskRun) read(ctx context.Context, pull store.Pull) (load.Selection, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, longestRead, errors.New("reading it took too long"))
	defer cancel()
	selection := load.Numbered(r.Number)
	selection.Sweep = r.background
	// Asking the forge who shares a head doubles a verdict's cost. For one that blocks anyway, the database will do.
	if sharing, err := r.db.PullsAt(ctx, r.Repo, pull.Head); err == nil && !pull.ReadAt.IsZero() {
		selection.SameHead = func(commit string, passing bool) ([]int, bool) {
			return numbers(sharing), commit == pull.Head && !passing
		}
	}
	selection, err := r.loader.Preload(ctx, selection, slices.Concat(readyjob.Parts(), checkjob.Parts(), triagejob.Parts()))
	if err != nil {
		return selection, err
	}
	return selection, selection.Preloaded[0].Err
}

func afterReading(pull store.Pull, read load.Pull, at time.Time) store.Pull {
	seen := read.Snapshot
	if seen.Head.SHA != pull.Head {
		pull.Published.Passes = nil
	}
	pull.Published.Known = true
	if viewer, err := seen.Viewer.Get(); err == nil {
		pull.Published.By = viewer
	}
	exempt, unknown := dispatch.Exempt(dispatch.Review, seen, false)
	pull.ReadAt, pull.Head, pull.Base, pull.Reviewable = at, seen.Head.SHA, seen.Base.Name, read.Policy.Serve.Review && exempt == "" && unknown == nil
	pull.UpdatedAt, _ = seen.UpdatedAt.Get()
	return pull
}

// A verdict is what became of ready in one run.
type verdict struct {
	// Result is nil if there is none, and err then says why. Beside a result, err says why it was not published.
	*ready.Result
	err error
	// read is what was judged.
	read load.Pull
	// waived holds the overrides of check's requirements.
	waived []override.Override
}

// Pending reports whether the verdict may change with no event.
func (v verdict) Pending() bool { return v.Result == nil || v.Result.Pending() }

// runJobs publishes ready first, since a merge may be waiting for it.
func (r *taskRun) runJobs(ctx context.Context, pull *store.Pull, selection load.Selection) (verdict, error) {
	read := selection.Preloaded[0].Value
	rows, writes, err := readyjob.Publish(ctx, r.loader, selection, readyjob.Options{})
	judged := verdict{err: cmp.Or(err, writes.Err), read: read}
	if len(rows) == 0 {
		return judged, errors.Join(judged.err, r.withdraw(ctx, pull, judged.err))
	}
	judged.Result, err = rows[0].Result, judged.err
	r.notePublished(pull, pr.ReadyName, !read.Policy.Shadow, judged.Gate(), err)
	if read.Policy.Serve.Check {
		err = errors.Join(err, r.check(ctx, pull, selection, &judged))
	}
	if read.Policy.Serve.Triage {
		err = errors.Join(err, r.triage(ctx, selection))
	}
	err = errors.Join(err, r.nudge(ctx, read, judged.Result))
	if merge, _ := read.Snapshot.Mergeability.Get(); merge.State == pr.MergeComputing && err == nil {
		err = errComputing
	}
	return judged, err
}

func (r *taskRun) record(ctx context.Context, pull store.Pull, judged verdict) error {
	if judged.Result == nil {
		return r.recordFailure(ctx, pull, judged.err)
	}
	r.log = r.log.With("head", pr.Short(judged.Head), "verdict", judged.Verdict)
	result, err := json.Marshal(judged.Result)
	if err != nil {
		return err
	}
	entry := dashboard.EntryOf(judged.Result, pull.ReadAt)
	entry.SetTurns(judged.read.Snapshot, judged.Result, judged.read.Policy.Inbox)
	for _, given := range judged.waived {
		if !slices.Contains(entry.Overrides, given) {
			entry.Overrides = append(entry.Overrides, given)
		}
	}
	if entry.Shadow = judged.read.Policy.Shadow; judged.err != nil {
		entry.Unpublished = judged.err.Error()
	}
	return errors.Join(r.saveRepo(ctx), r.db.SavePull(ctx, r.Repo, pull, entry, result))
}

// recordFailure keeps the title, the link and the last result.
func (r *taskRun) recordFailure(ctx context.Context, pull store.Pull, cause error) error {
	entry, err := r.db.Entry(ctx, r.Repo, r.Number)
	if err != nil {
		return err
	}
	entry.Error, entry.Unpublished, entry.UpdatedAt, pull.Stale = cause.Error(), "", time.Now(), true
	return errors.Join(r.saveRepo(ctx), r.db.SavePull(ctx, r.Repo, pull, entry, nil))
}

func (r *taskRun) check(ctx context.Context, pull *store.Pull, selection load.Selection, judged *verdict) error {
	result, writes, err := checkjob.Publish(ctx, r.loader, selection, checkjob.Options{})
	if errors.Is(err, load.ErrDisabled) {
		return nil
	} else if err = cmp.Or(err, writes.Err); result == nil {
		return err
	}
	judged.waived = result.Overrides
	config := selection.Preloaded[0].Value.Policy
	binding := !config.Shadow && config.Check.EnforcementLevel == policy.Strict
	if r.notePublished(pull, pr.CheckName, binding, result.Gate(), err); err != nil {
		return err
	}
	_, err = r.apply(ctx, result.Plan)
	return err
}

func (r *taskRun) triage(ctx context.Context, selection load.Selection) error {
	all, err := triagejob.Run(ctx, r.loader, selection, triage.Options{})
	if err != nil {
		return err
	}
	if skipped := all[0].Skipped; skipped != nil {
		_, err = r.apply(ctx, skipped.Plan)
		return err
	}
	if all[0].Result.Incomplete() {
		return errors.New("triage could not read all that it needs")
	}
	const allowClose = false
	decided, err := all[0].Result.Decide(triage.Unattended(allowClose))
	if err == nil {
		_, err = r.apply(ctx, decided.Plan)
	}
	return err
}

// passQueued passes ready even if the policy is broken, so that its repair can merge.
func (r *taskRun) passQueued(ctx context.Context) error {
	jobs := []string{dispatch.Ready}
	config, err := r.loader.DefaultPolicy(ctx)
	if err == nil && config.Serve.Check {
		jobs = append(jobs, dispatch.Check)
	}
	return errors.Join(err, publish.PassQueueCommit(ctx, r.loader, r.Ref, jobs))
}

// apply carries out a plan, and reports whether it wrote anything, even if it then failed.
func (r *taskRun) apply(ctx context.Context, todo plan.Plan) (wrote bool, err error) {
	receipts, err := apply.Plan(ctx, r.loader, todo)
	if failed, ok := errors.AsType[*apply.Error](err); ok {
		wrote = failed.Begun
	}
	for _, receipt := range receipts {
		if receipt.Skipped == "" {
			wrote = true
		} else {
			r.log.WarnContext(ctx, receipt.String())
		}
	}
	return wrote, err
}
