package server

import (
	"context"
	"errors"
	"time"

	"pullgate/internal/frontend/server/store"
	"pullgate/internal/load"
	"pullgate/internal/ready"
	"pullgate/internal/ready/inbox"
)

// nudge posts the reminders that are due. No event says when the next one is, so a task waits for that.
func (r *taskRun) nudge(ctx context.Context, read load.Pull, result *ready.Result) error {
	if result == nil {
		return nil
	}
	todo, next := inbox.Nudge(read.Snapshot, result, read.Policy, time.Now())
	_, err := r.apply(ctx, todo)
	if next.IsZero() {
		return err
	}
	return errors.Join(err, r.queue.Enqueue(ctx, r.on(remind, r.Number).after(time.Until(next)+r.beat)))
}

// remind has the pull request judged again, since the wait may be over. It is
// marked first, so that a later sweep does that if the allowance is spent now.
func (r *taskRun) remind(ctx context.Context) error {
	pull, err := r.db.Pull(ctx, r.Repo, r.Number)
	if err != nil || pull.Head == "" { // It has been merged or closed.
		return err
	}
	r.background = true
	return errors.Join(r.db.SaveListed(ctx, r.Repo, []store.Listed{{Pull: pull}}), r.judgeNow(ctx, []int{r.Number}))
}
