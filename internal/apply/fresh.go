package apply

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"pullgate/internal/forge"
	"pullgate/internal/load"
	"pullgate/internal/plan"
	"pullgate/internal/pr"
)

// confirmUnchanged returns the pull request as it is now, if the plan still fits it.
func confirmUnchanged(ctx context.Context, client forge.Forge, todo plan.Plan) (now forge.Basics, err error) {
	switch now, err = client.ReadBasics(ctx, todo.Pull); {
	case err != nil:
		return now, fmt.Errorf("the head cannot be read again: %w", err)
	case now.Head != todo.Head:
		return now, fmt.Errorf("%w: its head moved from %s to %s", ErrStale, pr.Short(todo.Head), pr.Short(now.Head))
	case todo.Base != "" && now.Base != todo.Base:
		return now, fmt.Errorf("%w: its base changed from %s to %s", ErrStale, todo.Base, now.Base)
	case now.State == pr.Closed && len(stepsOf[plan.Close](todo)) > 0:
		return now, nil // Its author closed it first. The other steps are still due.
	case now.State != todo.State:
		return now, fmt.Errorf("%w: it is now %s", ErrStale, strings.ToLower(string(now.State)))
	}
	return now, nil
}

// recheck looks at what has happened since a plan was made, which may be minutes
// ago. It returns the plan's comments that another run has posted in the meantime.
func recheck(ctx context.Context, client forge.Forge, todo plan.Plan) (posted []plan.Comment, err error) {
	now, err := confirmUnchanged(ctx, client, todo)
	if err != nil {
		return nil, err
	} else if now.Title != todo.Title && len(stepsOf[plan.Retitle](todo)) > 0 {
		return nil, fmt.Errorf("%w: it has a new title", ErrStale)
	}
	var added []pr.Comment
	if now.Comments > todo.Comments {
		if added, err = client.Comments(ctx, todo.Pull); err != nil {
			return nil, fmt.Errorf("the new comments cannot be read: %w", err)
		}
		added = added[min(todo.Comments, len(added)):]
	}
	if err := confirmUnreviewed(ctx, client, todo, added); err != nil || len(added) == 0 {
		return nil, err
	}
	for _, step := range stepsOf[plan.Comment](todo) {
		others := added
		if !step.On.Is(todo.Pull) {
			if others, err = client.Comments(ctx, step.On); err != nil {
				return nil, fmt.Errorf("the new comments cannot be read: %w", err)
			}
		}
		switch {
		case slices.ContainsFunc(others, func(other pr.Comment) bool { return strings.TrimSpace(other.Body) == step.Body }):
			posted = append(posted, step)
		case step.On.Is(todo.Pull) && slices.ContainsFunc(others, func(other pr.Comment) bool { return step.SameKey(other.Body) }):
			return nil, fmt.Errorf("%w: another run has just commented on it", ErrStale)
		}
	}
	return posted, nil
}

// confirmUnreviewed stops a plan if another run has posted its review first, as a review or as a comment.
func confirmUnreviewed(ctx context.Context, client forge.Forge, todo plan.Plan, added []pr.Comment) error {
	for _, step := range stepsOf[plan.Review](todo) {
		reviews, err := client.Reviews(ctx, step.On)
		if err != nil {
			return fmt.Errorf("its newest reviews cannot be read: %w", err)
		}
		others := slices.Clone(added)
		for _, review := range reviews {
			if !slices.Contains(todo.Reviews, review.ID) && review.Commit == step.Commit {
				others = append(others, review.Comment)
			}
		}
		if slices.ContainsFunc(others, func(other pr.Comment) bool { return step.SameKey(other.Body) }) {
			return fmt.Errorf("%w: another run has just reviewed it", ErrStale)
		}
	}
	return nil
}

// rejudge returns the steps that the present facts call for. With an error it returns those that were left.
func (r *planRun) rejudge(ctx context.Context, left []plan.Step, justChecked bool) (steps []plan.Step, err error) {
	steps = left
	if r.plan.Rejudge != nil {
		if steps, err = r.plan.Rejudge(ctx, left); err != nil {
			// Without the cause's type, a refused read is not taken for a refused write.
			if !errors.Is(err, ErrStale) && !load.Unauthenticated(err) {
				err = errors.New("it cannot be judged again: " + err.Error())
			}
			return left, err
		}
	}
	if !justChecked {
		if _, err = confirmUnchanged(ctx, r.client, r.plan); err != nil {
			return left, err
		}
	}
	for _, step := range left {
		if plan.Irreversible(step) && !slices.ContainsFunc(steps, func(kept plan.Step) bool { return plan.Irreversible(kept) && kept.Kind() == step.Kind() }) {
			r.receipts = append(r.receipts, Receipt{Step: step, Skipped: "the facts that it rested on have changed"})
		}
	}
	return steps, nil
}

// correct repairs what a newer run wrote and this one then overwrote. If the pull
// request cannot be read now, that is left to the next run.
func (r *planRun) correct(ctx context.Context) error {
	const rounds = 2
	for range rounds {
		if r.plan.Rejudge == nil {
			break
		}
		steps, _ := r.plan.Rejudge(ctx, nil)
		if err := r.steps(ctx, steps); err != nil || len(steps) == 0 {
			return err
		}
	}
	return nil
}

// deleteDuplicates reads a new comment back. If that fails, the next run deletes any duplicate.
func (r *planRun) deleteDuplicates(ctx context.Context, posted plan.Comment) error {
	comments, _ := r.client.Comments(ctx, posted.On)
	_, deletes := posted.Duplicates(comments)
	for _, step := range deletes {
		if err := r.step(ctx, step); err != nil {
			return err
		}
	}
	return nil
}

func stepsOf[Kind plan.Step](todo plan.Plan) (steps []Kind) {
	for _, step := range todo.Steps {
		if step, ok := step.(Kind); ok {
			steps = append(steps, step)
		}
	}
	return steps
}
