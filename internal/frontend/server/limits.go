package server

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"pullgate/internal/forge"
	"pullgate/internal/frontend/server/store"
)

// This file shares an installation's rate limit between events and the sweep.

// An allowance is a share of an installation's hourly limit that one of the sweep's uses may spend.
type allowance struct {
	name  string
	share float64
}

// Each use has its own allowance, so that none starves another.
func listing() allowance    { return allowance{"lists", 0.1} }
func rereading() allowance  { return allowance{"rereads", 0.1} }
func firstReads() allowance { return allowance{"first reads", 0.5} }

func allowanceFor(pull store.Pull) allowance {
	if pull.ReadAt.IsZero() {
		return firstReads()
	}
	return rereading()
}

const (
	// verdictPoints is what a usual verdict costs, and reservedPoints is set aside for one with all its jobs.
	verdictPoints  = 2
	reservedPoints = 10
	// scarceDelayBeats is how long the checks of a blocked pull request may collect while the rate limit is scarce.
	scarceDelayBeats = 120
)

func (r *taskRun) lastHour(of allowance) store.Budget {
	return store.Budget{
		Account: fmt.Sprint(of.name, " ", r.Installation), Since: time.Now().Add(-r.hour),
		Limit: of.share * float64(r.account.HourlyLimit()),
	}
}

// within runs work on the points that it could reserve from an allowance, and charges what the work really used.
// Whatever the allowance, it leaves events two fifths of the limit for the rest of the hour.
func (r *taskRun) within(ctx context.Context, from allowance, least, most int, work func(points int) error) error {
	if r.hasLessThan(0.4) {
		return store.ErrBudgetSpent
	}
	reserved, err := r.db.Reserve(ctx, r.lastHour(from), float64(least), float64(most))
	if err != nil {
		return err
	}
	err = work(int(reserved.Amount))
	return errors.Join(err, r.db.Settle(ctx, reserved, float64(r.forge.Usage().Points)))
}

// hasLessThan reports whether any quota is too low to be used at a share of its hourly rate until it resets.
// It also keeps back a twentieth, for withdrawals.
func (r *taskRun) hasLessThan(share float64) bool {
	return slices.ContainsFunc(r.forge.Usage().Quotas, func(quota forge.Quota) bool {
		left := min(max(time.Until(quota.Reset), 0).Seconds()/r.hour.Seconds(), 1)
		return float64(quota.Remaining) < float64(quota.Limit)*(0.05+share*left)
	})
}

// noteScarcity remembers whether the installation is using its limit faster than the hour passes.
func (r *taskRun) noteScarcity() { r.scarce.Store(r.Installation, r.hasLessThan(0.9)) }

func (s *server) isScarce(installation int64) bool {
	scarce, _ := s.scarce.Load(installation)
	return scarce == true
}

// waitFor returns the delay for a rate limit. Tasks that wait for the same moment are
// spread out, except one that still has a pass to withdraw. That one goes first.
func (r *taskRun) waitFor(ctx context.Context, limit *forge.RateLimitError) error {
	wait := max(time.Until(limit.Until), 0)
	if !r.owesWithdrawal {
		wait += r.beat + rand.N(r.beat+wait/10)
	}
	r.notify(ctx, fmt.Sprint("limit ", r.Installation), limit.Error()+".", wait)
	return delay{limit.Error(), max(wait, r.beat)}
}

// notify puts a message in the dashboard's banner for a time.
func (r *taskRun) notify(ctx context.Context, subject, message string, lasts time.Duration) {
	if err := r.db.SaveNotice(ctx, subject, message, time.Now().Add(lasts)); err != nil {
		r.log.WarnContext(ctx, "cannot store a notice for the dashboard", "error", err)
	}
}

// notifyAllowance says that the sweep has left a repository's work for later. A sweep that leaves none removes it.
func (r *taskRun) notifyAllowance(ctx context.Context) {
	r.notify(ctx, r.allowanceSubject(), "The sweep has spent its allowance of the rate limit, and goes on as that comes back.", r.hour)
}

func (r *taskRun) allowanceSubject() string {
	return fmt.Sprint("allowance ", r.Installation, " ", r.Repo)
}
