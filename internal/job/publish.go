package job

import (
	"context"
	"errors"

	"pullgate/internal/check"
	"pullgate/internal/pr"
	"pullgate/internal/ready"
)

// PublishReady judges as the gate, and reports each verdict on its head commit.
func (r *Runner) PublishReady(ctx context.Context, selection Selection, options ReadyOptions) ([]ready.Row, error) {
	return r.Ready(ctx, selection, options)
}

// PublishCheck is [Runner.Check], reported on the head commit.
func (r *Runner) PublishCheck(ctx context.Context, selection Selection, options CheckOptions) (*check.Result, error) {
	return r.Check(ctx, selection, options)
}

// PassQueueCommit passes a merge queue's commit for each of the jobs that publishes.
func (r *Runner) PassQueueCommit(ctx context.Context, repo pr.Repo, commit string, jobs []string) error {
	return errors.ErrUnsupported
}

// PullsAt returns the open pull requests whose head is a commit.
func (r *Runner) PullsAt(ctx context.Context, repo pr.Repo, commit string) ([]int, error) {
	return nil, errors.ErrUnsupported
}
