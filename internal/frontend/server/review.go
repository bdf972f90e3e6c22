package server

import (
	"cmp"
	"context"
	"errors"
	"strconv"
	"time"

	"pullgate/internal/dispatch"
	"pullgate/internal/forge"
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

// arrangeReview goes by the head and base that were just read, and never by a
// delivery's, which may be late. It cancels a running review of any other.
func (r *taskRun) arrangeReview(ctx context.Context, pull store.Pull) error {
	task := r.on(reviewPull, r.Number).after(0)
	if pull.Reviewable {
		task.Version = pull.Head + " into " + pull.Base
	}
	if pull.NeedsReview() {
		return r.queue.Enqueue(ctx, task)
	}
	return r.queue.Supersede(ctx, task.Name, task.Version)
}

// askReview runs a task that an earlier version has left in the queue.
func (r *taskRun) askReview(ctx context.Context) error {
	if role, err := r.loader.RoleOf(ctx, pr.ParseActor(r.Ref)); err != nil || !role.CanWrite() {
		return err
	}
	return errors.Join(r.reviewAgain(ctx), r.judgeNow(ctx, []int{r.Number}))
}

// reviewAgain arranges a review that a writer has asked for. That is the way out of an incomplete one,
// and of a task that was set aside. The next verdict starts it, unless the server would not review unasked.
func (r *taskRun) reviewAgain(ctx context.Context) error {
	var none store.Revision
	if err := errors.Join(r.db.MarkReviewed(ctx, r.Repo, r.Number, none), r.db.MarkCrashed(ctx, r.Repo, r.Number, none)); err != nil {
		return err
	}
	read, err := r.loader.Again(ctx, pr.IssueRef{Repo: r.repo, Number: r.Number}, []forge.Part{forge.Draft})
	if err != nil || read.Snapshot.State != pr.Open {
		return err
	}
	if exempt, err := dispatch.Exempt(dispatch.Review, read.Snapshot, false); err != nil || read.Policy.Serve.Review && exempt == "" {
		return err
	}
	return r.queue.Enqueue(ctx, r.on(askedReview, r.Number).after(0))
}

func (r *taskRun) review(ctx context.Context) error {
	pull, err := r.db.Pull(ctx, r.Repo, r.Number)
	if err != nil || !pull.NeedsReview() && r.Kind != askedReview {
		return err
	}
	var reviewed *reviewjob.Reviewed
	err = r.withModel(ctx, func(options reviewjob.Options) (err error) {
		reviewed, err = reviewjob.Run(ctx, r.loader, options)
		return err
	})
	switch {
	case errors.Is(err, errDailyBudget):
		return delay{err.Error(), budgetRecheck}
	case errors.Is(err, reviewjob.ErrSkipped):
		return nil // Taking the label off is an event.
	case err != nil:
		return err
	}
	// A cancelled review ends as an incomplete one, which must not be posted.
	if err := cmp.Or(context.Cause(ctx), reviewed.Unposted); err != nil {
		return err
	}
	wrote, err := r.apply(ctx, reviewed.Plan)
	finished := err == nil && r.forge.Usage().Refusal == nil
	if finished {
		err = r.db.MarkReviewed(ctx, r.Repo, r.Number, store.Revision{Head: reviewed.Change.Commit, Base: pull.Base})
	}
	if finished || wrote {
		// Posted findings count in the verdict, even if a later write failed or the server is stopping.
		err = errors.Join(err, r.judgeNow(context.WithoutCancel(ctx), []int{r.Number}))
	}
	return err
}

var errDailyBudget = errors.New("the repository's daily model budget is spent")

// withModel reserves the most that one use of the model may cost, and gives back the rest.
func (r *taskRun) withModel(ctx context.Context, use func(reviewjob.Options) error) error {
	today := store.Budget{Account: "model " + r.Repo, Since: time.Now().Truncate(24 * time.Hour), Limit: r.DailyBudgetUSD}
	most := min(r.Model.BudgetUSD, r.DailyBudgetUSD)
	reserved, err := r.db.Reserve(ctx, today, most/2, most)
	if errors.Is(err, store.ErrBudgetSpent) {
		return errDailyBudget
	} else if err != nil {
		return err
	}
	var spent float64
	options := reviewjob.Options{Scope: source.Scope{Pull: strconv.Itoa(r.Number)}, ModelOptions: r.Model, Unattended: true}
	options.BudgetUSD = reserved.Amount
	options.Spent = func(usage review.Usage) {
		if usage.CostUSD != nil {
			spent = *usage.CostUSD
		} else if usage.Calls > 0 {
			spent = reserved.Amount // An unknown price is not a free one.
		}
	}
	err = use(options)
	r.metrics.modelDollars.Add(spent)
	return errors.Join(err, r.db.Settle(ctx, reserved, spent))
}
