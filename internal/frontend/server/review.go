package server

import (
	"cmp"
	"context"
	"errors"
	"strconv"
	"time"

	"pullgate/internal/frontend/server/queue"
	"pullgate/internal/frontend/server/store"
	reviewjob "pullgate/internal/job/review"
	"pullgate/internal/pr"
	"pullgate/internal/review"
	"pullgate/internal/source"
)

// LongestReview leaves a task the time to fetch the code and to post.
const LongestReview = queue.MaxRunTime / 2

// budgetRecheck is when a review that found no budget looks again: others settle, and days end.
const budgetRecheck = 15 * time.Minute

// arrangeReview goes by the head that was just read, and never by a delivery's,
// which may be late. It cancels a running review of any other.
func (e *taskRun) arrangeReview(ctx context.Context, pull store.Pull) error {
	task := e.on(reviewPull, e.Number).after(0)
	switch {
	case pull.NeedsReview():
		task.Version = pull.Head
		return e.queue.Enqueue(ctx, task)
	case !pull.Reviewable:
		return e.queue.Supersede(ctx, task.Name, "")
	}
	return e.queue.Supersede(ctx, task.Name, pull.Head)
}

// askReview is the way out of an incomplete review, which holds the gate until there is another.
func (e *taskRun) askReview(ctx context.Context) error {
	if role, err := e.loader.RoleOf(ctx, pr.ParseActor(e.Ref)); err != nil || !role.CanWrite() {
		return err
	}
	if err := e.store.MarkReviewed(ctx, e.Repo, e.Number, ""); err != nil {
		return err
	}
	return e.judgeNow(ctx, []int{e.Number})
}

func (e *taskRun) review(ctx context.Context) error {
	pull, err := e.store.Pull(ctx, e.Repo, e.Number)
	if err != nil || !pull.NeedsReview() {
		return err
	}
	reviewed, err := e.reviewWithinBudget(ctx)
	if errors.Is(err, reviewjob.ErrSkipped) {
		return nil // Taking the label off is an event.
	} else if err != nil {
		return err
	}
	// A cancelled review ends as an incomplete one, which must not be posted.
	if err := cmp.Or(context.Cause(ctx), reviewed.Unposted); err != nil {
		return err
	}
	if err := e.apply(ctx, reviewed.Plan); err != nil || e.forge.Usage().Refusal != nil {
		return err
	}
	if err := e.store.MarkReviewed(ctx, e.Repo, e.Number, reviewed.Change.Commit); err != nil {
		return err
	}
	return e.judgeNow(ctx, []int{e.Number}) // Its findings count in the verdict.
}

// reviewWithinBudget reserves the most that the review may cost, and gives back the rest.
func (e *taskRun) reviewWithinBudget(ctx context.Context) (*reviewjob.Reviewed, error) {
	today := store.Budget{Account: "model " + e.Repo, Since: time.Now().Truncate(24 * time.Hour), Limit: e.DailyBudgetUSD}
	most := min(e.Model.BudgetUSD, e.DailyBudgetUSD)
	reserved, err := e.store.Reserve(ctx, today, most/2, most)
	if errors.Is(err, store.ErrBudgetSpent) {
		return nil, delay{"the repository's daily model budget is spent", budgetRecheck}
	} else if err != nil {
		return nil, err
	}
	var spent float64
	options := reviewjob.Options{Scope: source.Scope{Pull: strconv.Itoa(e.Number)}, ModelOptions: e.Model, Unattended: true}
	options.BudgetUSD = reserved.Amount
	options.Spent = func(usage review.Usage) {
		if usage.CostUSD != nil {
			spent = *usage.CostUSD
		} else if usage.Calls > 0 {
			spent = reserved.Amount // An unknown price is not a free one.
		}
	}
	reviewed, err := reviewjob.Run(ctx, e.loader, options)
	e.metrics.modelDollars.Add(spent)
	return reviewed, errors.Join(err, e.store.Settle(ctx, reserved, spent))
}
