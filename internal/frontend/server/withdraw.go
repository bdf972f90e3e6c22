package server

import (
	"context"
	"errors"
	"slices"
	"time"

	"pullgate/internal/frontend/server/store"
	"pullgate/internal/job/publish"
	readyjob "pullgate/internal/job/ready"
	"pullgate/internal/load"
	"pullgate/internal/pr"
	"pullgate/internal/rules/gate"
)

// This file handles a pull request that gets no verdict. The server remembers which
// passes it has published, so it can withdraw them when it can read nothing.

// notePublished records whether a binding pass stands under a name. The earlier one may still
// stand after a failed write, and after a sweep that could not read everything.
func (r *taskRun) notePublished(pull *store.Pull, name string, binding bool, result gate.Result, writeErr error) {
	passed := binding && result.Grade < gate.Pending
	published := &pull.Published
	stood := slices.Contains(published.Passes, name)
	published.Passes = slices.DeleteFunc(slices.Clone(published.Passes), func(each string) bool { return each == name })
	if passed || stood && (writeErr != nil || r.background && result.Unread) {
		published.Passes = append(published.Passes, name)
	}
	r.owesWithdrawal = r.owesWithdrawal || !passed && writeErr != nil && stood
}

// unreadable withdraws a pull request's passes after an event. A sweep leaves them, since it may know of no change.
func (r *taskRun) unreadable(ctx context.Context, pull store.Pull, selection load.Selection, cause error) error {
	limited := r.forge.Usage().Refusal != nil
	switch {
	case r.background && limited:
		return cause
	case r.background:
		return errors.Join(cause, r.recordFailure(ctx, pull, cause))
	}
	var err error
	if len(pull.Published.Passes) > 0 {
		err = r.withdraw(ctx, &pull, cause)
	} else if !pull.Published.Known || !limited {
		// This finds the head by the other API, and makes it pending.
		_, writes, _ := readyjob.Publish(ctx, r.loader, selection, readyjob.Options{})
		r.owesWithdrawal = !pull.Published.Known && (writes.Err != nil || limited && len(writes.Plan.Steps) == 0)
	}
	pull.ChangedAt = time.Now()
	return errors.Join(cause, err, r.recordFailure(ctx, pull, cause))
}

// withdraw sets the pull request's passes to pending. It does nothing in a sweep.
func (r *taskRun) withdraw(ctx context.Context, pull *store.Pull, cause error) error {
	if r.background {
		return nil
	}
	standing := publish.Standing{Repo: r.repo, Commit: pull.Head, By: pull.Published.By, Names: pull.Published.Passes}
	if err := standing.Withdraw(ctx, r.loader, cause); err != nil {
		r.owesWithdrawal = true
		return err
	}
	pull.Published.Passes = nil
	return nil
}

// One pull request gets a burst of verdicts at once, and after that one in each interval.
const (
	verdictBurst         = 60
	verdictIntervalBeats = 30
)

var errTooBusy = errors.New("it changes too often to be judged each time, and will be judged again shortly")

// throttle keeps a flood of events on one pull request from spending the rate limit of all.
// It returns a [delay] if the pull request has had its share, and then no pass stands meanwhile.
func (r *taskRun) throttle(ctx context.Context, pull *store.Pull) error {
	interval := verdictIntervalBeats * r.beat
	backlog := max(time.Until(pull.BusyUntil), 0)
	if backlog <= verdictBurst*interval {
		pull.BusyUntil = time.Now().Add(backlog + interval)
		return nil
	}
	if err := errors.Join(r.withdraw(ctx, pull, errTooBusy), r.recordFailure(ctx, *pull, errTooBusy)); err != nil {
		return err
	}
	return delay{errTooBusy.Error(), backlog - verdictBurst*interval + r.beat}
}

var errCrashed = errors.New("work on this commit stopped the server twice, so it is set aside: push again, or comment `/pullgate review`")

// setAside gives up on a task that has crashed twice. Its pull request is then left alone until it changes.
func (r *taskRun) setAside(ctx context.Context) error {
	r.log.ErrorContext(ctx, "setting aside a task that stopped the server twice")
	if r.Kind != judge && r.Kind != reviewPull {
		return nil
	}
	pull, err := r.db.Pull(ctx, r.Repo, r.Number)
	if err != nil {
		return err
	}
	// The stored head may be older than the one whose reading crashed.
	if r.Kind == judge {
		now, err := r.forge.ReadBasics(ctx, pr.IssueRef{Repo: r.repo, Number: r.Number})
		if err != nil {
			return errors.Join(err, r.withdraw(ctx, &pull, errCrashed))
		}
		pull.Revision = store.Revision{Head: now.Head, Base: now.Base}
		if err := r.recordFailure(ctx, pull, errCrashed); err != nil {
			return err
		}
	}
	if err := r.db.MarkCrashed(ctx, r.Repo, r.Number, pull.Revision); err != nil {
		return err
	}
	return r.judgeNow(ctx, []int{r.Number})
}

// holdIfCrashed keeps the gate pending while the pull request is at the revision that was set aside.
func (r *taskRun) holdIfCrashed(ctx context.Context, pull *store.Pull) (held bool, err error) {
	if pull.Crashed == (store.Revision{}) {
		return false, nil
	}
	now, err := r.forge.ReadBasics(ctx, pr.IssueRef{Repo: r.repo, Number: r.Number})
	if err == nil && now.State != pr.Open {
		return true, r.forget(ctx, *pull)
	} else if err == nil && pull.Crashed != (store.Revision{Head: now.Head, Base: now.Base}) {
		return false, r.db.MarkCrashed(ctx, r.Repo, r.Number, store.Revision{})
	}
	if config, policyErr := r.loader.DefaultPolicy(ctx); policyErr == nil && config.Shadow {
		return true, errors.Join(err, r.recordFailure(ctx, *pull, errCrashed))
	}
	standing := publish.Standing{Repo: r.repo, Commit: pull.Crashed.Head, By: pull.Published.By, Names: []string{pr.ReadyName}}
	if standing.By.Login == "" {
		standing.By, _, _ = r.forge.Access(ctx, r.repo) // If it stays unknown, the result is a status.
	}
	err = errors.Join(err, standing.Hold(ctx, r.loader, errCrashed), r.withdraw(ctx, pull, errCrashed))
	return true, errors.Join(err, r.recordFailure(ctx, *pull, errCrashed))
}
