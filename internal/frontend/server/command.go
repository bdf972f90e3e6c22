package server

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"pullgate/internal/dispatch"
	checkjob "pullgate/internal/job/check"
	commandjob "pullgate/internal/job/command"
	reviewjob "pullgate/internal/job/review"
	"pullgate/internal/load"
	"pullgate/internal/policy"
)

// command answers a comment, then starts what its commands call for.
func (r *taskRun) command(ctx context.Context) error {
	options := commandjob.Options{Merges: func(config *policy.Policy) bool { return config.Serve.Merge }}
	if r.Kind == answerWithModel {
		options.WithModel = r.withModelToday
	}
	outcome, err := commandjob.Answer(ctx, r.loader, r.Number, *r.Request, options)
	if outcome.NeedsModel { // It moves to the reviews' lane, so that it holds up no verdict.
		slow := r.spec
		slow.Kind = answerWithModel
		err = errors.Join(err, r.queue.Enqueue(ctx, slow.after(0)))
	}
	for _, note := range outcome.Notes {
		r.log.InfoContext(ctx, note)
	}
	if err != nil || len(outcome.Jobs) == 0 && !outcome.Changed {
		return err
	}
	if slices.Contains(outcome.Jobs, dispatch.Review) {
		err = r.reviewAgain(ctx)
	}
	if slices.Contains(outcome.Jobs, dispatch.Check) || slices.Contains(outcome.Jobs, dispatch.Triage) {
		err = errors.Join(err, r.runUnserved(ctx, outcome.Jobs))
	}
	return errors.Join(err, r.judgeNow(ctx, []int{r.Number}))
}

// withModelToday does not wait for the next day's budget, since a person is waiting.
func (r *taskRun) withModelToday(ctx context.Context, use func(reviewjob.Options) error) error {
	err := r.withModel(ctx, use)
	if errors.Is(err, errDailyBudget) {
		return fmt.Errorf("%w: %w", reviewjob.ErrNoAnswer, err)
	}
	return err
}

// runUnserved runs the requested jobs that are not part of each verdict on this server.
// It publishes no status for them, as nothing would keep that status up to date.
func (r *taskRun) runUnserved(ctx context.Context, jobs []string) error {
	config, err := r.loader.DefaultPolicy(ctx)
	if err != nil {
		return err
	}
	if slices.Contains(jobs, dispatch.Check) && !config.Serve.Check && config.Check.Enabled {
		result, err := checkjob.Run(ctx, r.loader, load.Numbered(r.Number), checkjob.Options{})
		if err == nil {
			_, err = r.apply(ctx, result.Plan)
		}
		if err != nil && !load.Ended(err) {
			return err
		}
	}
	if slices.Contains(jobs, dispatch.Triage) && !config.Serve.Triage {
		return r.triage(ctx, load.Numbered(r.Number))
	}
	return nil
}
