package server

import (
	"context"
	"time"

	"pullgate/internal/dispatch"
	"pullgate/internal/frontend/server/store"
	mergejob "pullgate/internal/job/merge"
	"pullgate/internal/load"
)

// arrangeMerge asks for the repository's merge task if a pull request has the label. There is one
// such task for each repository, so its pull requests take their turns in one place.
func (r *taskRun) arrangeMerge(ctx context.Context, read load.Pull) error {
	labels, _ := read.Snapshot.Labels.Get()
	if !read.Policy.Serve.Merge || !labels.Has(read.Policy.Merge.Label) {
		return nil
	}
	return r.queue.Enqueue(ctx, r.on(mergePulls, 0).after(0))
}

func (r *taskRun) merge(ctx context.Context) error {
	config, err := r.loader.DefaultPolicy(ctx)
	if err != nil || !config.Serve.Merge {
		return err
	}
	report := func(line string) { r.log.InfoContext(ctx, line) }
	last, _ := r.updated.Load(r.place)
	updated, _ := last.([]int)
	run, err := mergejob.Auto(ctx, r.loader, mergejob.AutoOptions{Label: config.Merge.Label, Report: report, ReviewDue: r.reviewDue, Updated: updated})
	if r.updated.Store(r.place, run.Updated); run.Again > 0 && err == nil {
		return delay{"a labelled pull request waits for the forge or for its checks", run.Again / time.Second * r.beat}
	}
	return err
}

// reviewDue reports whether the server reviews a pull request unasked, and has not finished with its
// head and base. The end of that review leads to a new verdict, and so to another merge task.
func (r *taskRun) reviewDue(ctx context.Context, read load.Pull) bool {
	seen := read.Snapshot
	labels, _ := seen.Labels.Get()
	exempt, _ := dispatch.Exempt(dispatch.Review, seen, false)
	if !read.Policy.Serve.Review || exempt != "" || labels.Has(read.Policy.Review.SkipLabel) {
		return false
	}
	pull, err := r.db.Pull(ctx, r.Repo, seen.Number)
	return err != nil || pull.Reviewed != store.Revision{Head: seen.Head.SHA, Base: seen.Base.Name}
}
