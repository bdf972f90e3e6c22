package apply

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"pullgate/internal/forge"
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
			return fmt.Errorf("what has been said since cannot be read: %w", err)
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

func stepsOf[Kind plan.Step](todo plan.Plan) (steps []Kind) {
	for _, step := range todo.Steps {
		if step, ok := step.(Kind); ok {
			steps = append(steps, step)
		}
	}
	return steps
}
