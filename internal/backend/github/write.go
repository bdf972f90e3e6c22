package github

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	rest "github.com/google/go-github/v93/github"

	"pullgate/internal/plan"
	"pullgate/internal/pr"
)

// Apply carries out one step of a plan.
func (c *Client) Apply(ctx context.Context, step plan.Step) error {
	switch step := step.(type) {
	case plan.Comment:
		return c.comment(ctx, step)
	case plan.Edit:
		return c.edit(ctx, step)
	case plan.Label:
		return c.label(ctx, step)
	case plan.Retitle:
		return c.update(ctx, step.On, &rest.PullRequest{Title: &step.Title}, func(now *rest.PullRequest) bool { return now.GetTitle() == step.Title })
	case plan.Close:
		return c.update(ctx, step.On, &rest.PullRequest{State: new("closed")}, func(now *rest.PullRequest) bool { return now.GetState() == "closed" })
	case plan.Status:
		return c.status(ctx, step)
	case plan.Review:
		return c.review(ctx, step)
	case plan.Verdict:
		return c.verdict(ctx, step)
	case plan.EditReview:
		return c.editReview(ctx, step)
	case plan.Resolve:
		return c.resolve(ctx, step)
	case plan.Dismiss:
		return c.dismiss(ctx, step)
	case plan.RequestReview:
		return c.requestReview(ctx, step)
	}
	return fmt.Errorf("GitHub has no step of the kind %s", step.Kind())
}

// Denied reports whether a write failed because the token may not make it.
// GitHub answers 404 where it will not admit that something exists.
func Denied(err error) bool { return hasStatus(err, http.StatusForbidden, http.StatusNotFound) }

// write sends a write. If its reply is lost, the write may or may not have
// happened, so it is sent again only once landed has shown that it did not.
func (c *Client) write(ctx context.Context, send func() error, landed func() (bool, error)) error {
	const attempts = 2
	for attempt := 1; ; attempt++ {
		wait, err := c.pace.reserve(time.Now())
		if err != nil {
			c.meter.limited.Store(true)
		} else if wait > 0 {
			err = c.sleep(ctx, wait)
		}
		if err != nil {
			return err
		}
		c.meter.points.Add(writePoints - 1) // The transport counts the request itself.
		if err = plain(send()); !lost(err) {
			return err
		}
		// A write that GitHub gave up answering may still be on its way.
		if err := c.sleep(ctx, time.Second); err != nil {
			return err
		}
		switch done, readErr := landed(); {
		case readErr != nil:
			return fmt.Errorf("%w, and it is not known whether the write took effect", err)
		case done:
			return nil
		case attempt == attempts:
			return err
		}
	}
}

// lost reports whether an error leaves open what GitHub did.
func lost(err error) bool {
	if refused, ok := errors.AsType[*StatusError](err); ok {
		return refused.Status >= http.StatusInternalServerError
	}
	_, limited := errors.AsType[*RateLimitError](err)
	_, rejected := errors.AsType[*AuthError](err)
	return err != nil && !limited && !rejected
}

// Current returns an empty plan for a pull request as it is now.
func (c *Client) Current(ctx context.Context, pull pr.IssueRef) (plan.Plan, error) {
	now, _, err := c.rest.PullRequests.Get(ctx, pull.Repo.Owner, pull.Repo.Name, pull.Number)
	state := pr.State(strings.ToUpper(now.GetState()))
	if now.GetMerged() {
		state = pr.Merged
	}
	return plan.Plan{Pull: pull, Head: now.GetHead().GetSHA(), State: state, Title: now.GetTitle(), Comments: now.GetComments()}, plain(err)
}

// CommentBodies returns the text of each comment in a conversation, oldest first.
func (c *Client) CommentBodies(ctx context.Context, on pr.IssueRef) ([]string, error) {
	var bodies []string
	options := &rest.IssueListCommentsOptions{ListOptions: rest.ListOptions{PerPage: 100}}
	for comment, err := range c.rest.Issues.ListCommentsIter(ctx, on.Repo.Owner, on.Repo.Name, on.Number, options) {
		if err != nil {
			return nil, plain(err)
		}
		bodies = append(bodies, strings.TrimSpace(comment.GetBody()))
	}
	return bodies, nil
}

func sameBody(a, b string) bool { return strings.TrimSpace(a) == strings.TrimSpace(b) }

func (c *Client) comment(ctx context.Context, step plan.Comment) error {
	repo := step.On.Repo
	return c.write(ctx, func() error {
		posted, _, err := c.rest.Issues.CreateComment(ctx, repo.Owner, repo.Name, step.On.Number, rest.IssueCommentRequest{Body: step.Body})
		c.announce(ctx, step.Announce, posted.GetHTMLURL())
		return err
	}, func() (bool, error) {
		bodies, err := c.CommentBodies(ctx, step.On)
		return slices.Contains(bodies, strings.TrimSpace(step.Body)), err
	})
}

func (c *Client) edit(ctx context.Context, step plan.Edit) error {
	repo := step.On.Repo
	return c.write(ctx, func() error {
		posted, _, err := c.rest.Issues.UpdateComment(ctx, repo.Owner, repo.Name, step.ID, rest.IssueCommentRequest{Body: step.Body})
		c.announce(ctx, step.Announce, posted.GetHTMLURL())
		return err
	}, func() (bool, error) {
		comment, _, err := c.rest.Issues.GetComment(ctx, repo.Owner, repo.Name, step.ID)
		return sameBody(comment.GetBody(), step.Body), err
	})
}

func (c *Client) update(ctx context.Context, pull pr.IssueRef, change *rest.PullRequest, holds func(*rest.PullRequest) bool) error {
	return c.write(ctx, func() error {
		_, _, err := c.rest.PullRequests.Edit(ctx, pull.Repo.Owner, pull.Repo.Name, pull.Number, change)
		return err
	}, func() (bool, error) {
		now, _, err := c.rest.PullRequests.Get(ctx, pull.Repo.Owner, pull.Repo.Name, pull.Number)
		return holds(now), err
	})
}
