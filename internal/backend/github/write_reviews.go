package github

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	rest "github.com/google/go-github/v93/github"

	"pullgate/internal/plan"
	"pullgate/internal/pr"
	"pullgate/internal/render"
)

// ErrHeadMoved is a review that was not posted because its commit is no longer the head.
var ErrHeadMoved = errors.New("its head moved")

// review sends the first form that GitHub takes. A 422 does not say which
// anchor is bad, or that the head has moved, so the head is read after each.
func (c *Client) review(ctx context.Context, step plan.Review) error {
	form, left := step.Form, slices.Clone(step.Fallbacks)
	for {
		err := c.sendForm(ctx, step, form)
		if err == nil {
			break
		}
		if !hasStatus(err, http.StatusUnprocessableEntity) {
			return err
		}
		switch now, readErr := c.Current(ctx, step.On); {
		case readErr != nil:
			return fmt.Errorf("%w, and the head cannot be read again: %w", err, readErr)
		case now.Head != step.Commit:
			return fmt.Errorf("%w from %s to %s, so the review was not posted", ErrHeadMoved, pr.Short(step.Commit), pr.Short(now.Head))
		}
		if left = slices.DeleteFunc(left, refusedAlike(form, err)); len(left) == 0 {
			return err
		}
		form, left = left[0], left[1:]
		c.note(ctx, "%v; posting the review as %s instead", err, form)
	}
	for _, body := range form.More {
		if err := c.comment(ctx, plan.Comment{On: step.On, Body: body}); err != nil {
			return err
		}
	}
	return nil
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

func (c *Client) sendForm(ctx context.Context, step plan.Review, form plan.Form) error {
	if form.Event == "" {
		return c.comment(ctx, plan.Comment{On: step.On, Body: form.Body, Announce: true})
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
	}, func() (_ bool, err error) {
		posted, err = c.lastReview(ctx, step.On, func(review *rest.PullRequestReview) bool { return sameBody(review.GetBody(), form.Body) })
		return posted != nil, err
	})
	c.announce(ctx, err == nil, posted.GetHTMLURL())
	return err
}

// lastReview returns the newest review that matches, or nil.
func (c *Client) lastReview(ctx context.Context, pull pr.IssueRef, matches func(*rest.PullRequestReview) bool) (last *rest.PullRequestReview, _ error) {
	for review, err := range c.rest.PullRequests.ListReviewsIter(ctx, pull.Repo.Owner, pull.Repo.Name, pull.Number, &rest.ListOptions{PerPage: 100}) {
		if err != nil {
			return nil, plain(err)
		}
		if matches(review) {
			last = review
		}
	}
	return last, nil
}

// HasRival reports whether a review beside the known ones has a step's commit, job and key.
func (c *Client) HasRival(ctx context.Context, step plan.Review, known []int64) (bool, error) {
	rival, err := c.lastReview(ctx, step.On, func(review *rest.PullRequestReview) bool {
		return !slices.Contains(known, review.GetID()) && review.GetCommitID() == step.Commit && step.Rivals(review.GetBody())
	})
	return rival != nil, err
}

func (c *Client) verdict(ctx context.Context, step plan.Verdict) error {
	posted, err := c.lastReview(ctx, step.Pull, func(review *rest.PullRequestReview) bool {
		_, marked := plan.MarkerIn(review.GetBody())
		return marked && review.GetCommitID() == step.Commit
	})
	if err != nil {
		return err
	}
	states := map[plan.Event]pr.ReviewState{plan.Approve: pr.Approved, plan.RequestChanges: pr.ChangesRequested}
	if pr.ReviewState(posted.GetState()) != states[step.Event] {
		step.Body = step.Otherwise
	}
	return c.comment(ctx, step.Comment)
}

func (c *Client) editReview(ctx context.Context, step plan.EditReview) error {
	return c.write(ctx, func() error {
		_, _, err := c.rest.PullRequests.UpdateReview(ctx, step.On.Repo.Owner, step.On.Repo.Name, step.On.Number, step.ID, step.Body)
		return err
	}, func() (bool, error) {
		now, err := c.lastReview(ctx, step.On, func(review *rest.PullRequestReview) bool { return review.GetID() == step.ID })
		return sameBody(now.GetBody(), step.Body), err
	})
}

func (c *Client) dismiss(ctx context.Context, step plan.Dismiss) error {
	dismissed := func() (bool, error) {
		now, err := c.lastReview(ctx, step.On, func(review *rest.PullRequestReview) bool { return review.GetID() == step.ID })
		return pr.ReviewState(now.GetState()) == pr.Dismissed, err
	}
	err := c.write(ctx, func() error {
		_, _, err := c.rest.PullRequests.DismissReview(ctx, step.On.Repo.Owner, step.On.Repo.Name, step.On.Number, step.ID, rest.PullRequestDismissReviewRequest{Message: step.Message})
		return err
	}, dismissed)
	if hasStatus(err, http.StatusUnprocessableEntity) {
		if done, _ := dismissed(); done { // Someone else got there first.
			return nil
		}
	}
	return c.doWithout(ctx, step, err)
}

func (c *Client) resolve(ctx context.Context, step plan.Resolve) error {
	variables := map[string]any{"id": step.Thread}
	return c.doWithout(ctx, step, c.write(ctx, func() error {
		problems, err := c.post(ctx, retryByMethod, definitions()["ResolveThread"].text, variables, &struct{}{})
		switch {
		case len(problems) == 0:
			return err
		case problems[0].lasting(), problems[0].Type == "NOT_FOUND":
			return &StatusError{Status: http.StatusForbidden, Message: problems[0].Error()}
		}
		return problems[0]
	}, func() (bool, error) {
		var now struct{ Node struct{ IsResolved bool } }
		err := c.query(ctx, "ThreadState", variables, &now)
		return now.Node.IsResolved, err
	}))
}

func (c *Client) requestReview(ctx context.Context, step plan.RequestReview) error {
	repo := step.On.Repo
	return c.doWithout(ctx, step, c.write(ctx, func() error {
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
	}))
}

// doWithout turns a refusal into a note, for a step that takes more rights than
// a review does, and without which the rest of a plan is still worth applying.
func (c *Client) doWithout(ctx context.Context, step plan.Step, err error) error {
	if Denied(err) || hasStatus(err, http.StatusUnprocessableEntity) {
		c.note(ctx, "cannot %s, so a person has to: %v", step, err)
		return nil
	}
	return err
}

// announce tells the user where something was posted.
func (c *Client) announce(ctx context.Context, wanted bool, address string) {
	if wanted && address != "" {
		c.note(ctx, "posted %s", address)
	}
}

func (c *Client) note(ctx context.Context, format string, args ...any) {
	c.log.InfoContext(ctx, render.Line(fmt.Sprintf(format, args...)))
}
