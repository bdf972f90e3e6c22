package github

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"

	rest "github.com/google/go-github/v93/github"

	"pullgate/internal/forge"
	"pullgate/internal/plan"
	"pullgate/internal/pr"
	"pullgate/internal/render"
)

// review sends the first form that GitHub takes. A 422 does not say which
// anchor is bad, or that the head has moved, so the head is read after each.
func (c *Client) review(ctx context.Context, step plan.Review) (address string, err error) {
	form, left := step.Form, slices.Clone(step.Fallbacks)
	for {
		if address, err = c.sendForm(ctx, step, form); err == nil {
			break
		} else if !forge.HasStatus(err, http.StatusUnprocessableEntity) {
			return "", err
		}
		switch now, readErr := c.ReadBasics(ctx, step.On); {
		case readErr != nil:
			return "", fmt.Errorf("%w, and the head cannot be read again: %w", err, readErr)
		case now.Head != step.Commit:
			return "", fmt.Errorf("%w from %s to %s, so the review was not posted", forge.ErrHeadMoved, pr.Short(step.Commit), pr.Short(now.Head))
		}
		if left = slices.DeleteFunc(left, refusedAlike(form, err)); len(left) == 0 {
			return "", err
		}
		form, left = left[0], left[1:]
		c.log.InfoContext(ctx, render.Line(fmt.Sprintf("%v; posting the review as %s instead", err, form)))
	}
	for _, body := range form.More {
		if _, err := c.comment(ctx, plan.Comment{On: step.On, Body: body}); err != nil {
			return address, err
		}
	}
	return address, nil
}

// refusedAlike returns a test for the forms that would meet the same refusal.
func refusedAlike(refused plan.Form, cause error) func(plan.Form) bool {
	says := func(phrase string) bool { return strings.Contains(strings.ToLower(cause.Error()), phrase) }
	return func(form plan.Form) bool {
		switch {
		case says("your own pull request"), says("not permitted to approve"):
			return form.Event == refused.Event
		case says("one pending review"): // It may be a person's draft, so it stays.
			return form.Event != ""
		}
		return len(form.Comments) > 0
	}
}

func (c *Client) sendForm(ctx context.Context, step plan.Review, form plan.Form) (string, error) {
	if form.Event == "" {
		return c.comment(ctx, plan.Comment{On: step.On, Body: form.Body})
	}
	request := &rest.PullRequestReviewRequest{CommitID: &step.Commit, Event: new(string(form.Event)), Body: &form.Body}
	for _, inline := range form.Comments {
		draft := &rest.DraftReviewComment{Path: &inline.Path, Body: &inline.Body, Line: &inline.Line, Side: new("RIGHT")}
		if inline.StartLine != 0 {
			draft.StartLine, draft.StartSide = &inline.StartLine, draft.Side
		}
		request.Comments = append(request.Comments, draft)
	}
	var posted *rest.PullRequestReview
	err := c.write(ctx, func() (err error) {
		posted, _, err = c.rest.PullRequests.CreateReview(ctx, step.On.Repo.Owner, step.On.Repo.Name, step.On.Number, request)
		return err
	}, func() (bool, error) {
		return c.hasReview(ctx, step.On, func(review pr.Review) bool { return sameBody(review.Body, form.Body) })
	})
	return posted.GetHTMLURL(), err
}

// hasReview reports whether a pull request has a review that matches.
func (c *Client) hasReview(ctx context.Context, on pr.IssueRef, matches func(pr.Review) bool) (bool, error) {
	reviews, err := c.Reviews(ctx, on)
	return slices.ContainsFunc(reviews, matches), err
}

func (c *Client) reply(ctx context.Context, step plan.Reply) (address string, err error) {
	repo := step.On.Repo
	err = c.write(ctx, func() error {
		var posted rest.PullRequestComment
		_, err := call(ctx, c.rest, http.MethodPost, fmt.Sprintf("repos/%s/pulls/%d/comments/%d/replies", repo, step.On.Number, step.To), map[string]string{"body": step.Body}, &posted)
		address = posted.GetHTMLURL()
		return err
	}, func() (bool, error) {
		options := &rest.PullRequestListCommentsOptions{ListOptions: rest.ListOptions{PerPage: 100}}
		for found, err := range c.rest.PullRequests.ListCommentsIter(ctx, repo.Owner, repo.Name, step.On.Number, options) {
			if err != nil || sameBody(found.GetBody(), step.Body) {
				return err == nil, err
			}
		}
		return false, nil
	})
	return address, err
}

func (c *Client) editReview(ctx context.Context, step plan.EditReview) error {
	return c.write(ctx, func() error {
		_, _, err := c.rest.PullRequests.UpdateReview(ctx, step.On.Repo.Owner, step.On.Repo.Name, step.On.Number, step.ID, step.Body)
		return err
	}, func() (bool, error) {
		return c.hasReview(ctx, step.On, func(review pr.Review) bool { return review.ID == step.ID && sameBody(review.Body, step.Body) })
	})
}

func (c *Client) dismiss(ctx context.Context, step plan.Dismiss) error {
	dismissed := func() (bool, error) {
		return c.hasReview(ctx, step.On, func(review pr.Review) bool { return review.ID == step.ID && review.State == pr.Dismissed })
	}
	err := c.write(ctx, func() error {
		_, _, err := c.rest.PullRequests.DismissReview(ctx, step.On.Repo.Owner, step.On.Repo.Name, step.On.Number, step.ID, rest.PullRequestDismissReviewRequest{Message: step.Message})
		return err
	}, dismissed)
	if forge.HasStatus(err, http.StatusUnprocessableEntity) {
		if done, _ := dismissed(); done { // Someone else got there first.
			return nil
		}
	}
	return err
}

func (c *Client) resolve(ctx context.Context, step plan.Resolve) error {
	variables := map[string]any{"id": step.Thread}
	return c.write(ctx, func() error {
		problems, err := c.post(ctx, retryNever, definitions()["ResolveThread"].text, variables, &struct{}{})
		switch {
		case len(problems) == 0:
			return err
		case problems[0].permanent(), problems[0].Type == "NOT_FOUND":
			return &forge.StatusError{Forge: forgeName, Status: http.StatusForbidden, Message: problems[0].Error()}
		}
		return problems[0]
	}, func() (bool, error) {
		var now struct{ Node struct{ IsResolved bool } }
		err := c.query(ctx, "ThreadState", variables, &now)
		return now.Node.IsResolved, err
	})
}

func (c *Client) requestReview(ctx context.Context, step plan.RequestReview) error {
	repo := step.On.Repo
	return c.write(ctx, func() error {
		_, _, err := c.rest.PullRequests.RequestReviewers(ctx, repo.Owner, repo.Name, step.On.Number, rest.ReviewersRequest{Reviewers: step.Reviewers, TeamReviewers: step.Teams})
		return err
	}, func() (bool, error) {
		now, _, err := c.rest.PullRequests.Get(ctx, repo.Owner, repo.Name, step.On.Number)
		if err != nil {
			return false, err
		}
		missing := slices.Concat(step.Reviewers, step.Teams)
		drop := func(name string) {
			missing = slices.DeleteFunc(missing, func(other string) bool { return strings.EqualFold(name, other) })
		}
		for _, reviewer := range now.RequestedReviewers {
			drop(reviewer.GetLogin())
		}
		for _, team := range now.RequestedTeams {
			drop(team.GetSlug())
		}
		return len(missing) == 0, nil
	})
}
