package server

import (
	"context"
	"strings"
	"time"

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
	_, again, err := mergejob.Auto(ctx, r.loader, config.Merge.Label, func(line string) {
		if !strings.HasPrefix(line, "waiting:") {
			r.log.InfoContext(ctx, line)
		}
	})
	if again > 0 && err == nil {
		return delay{"a labelled pull request is on its way", again / time.Second * r.beat}
	}
	return err
}
