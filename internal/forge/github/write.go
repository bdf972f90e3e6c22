package github

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"

	rest "github.com/google/go-github/v93/github"

	"pullgate/internal/backend/retry"
	"pullgate/internal/forge"
	"pullgate/internal/plan"
	"pullgate/internal/pr"
)

// Apply implements [forge.Forge].
func (c *Client) Apply(ctx context.Context, step plan.Step) (receipt forge.Receipt, err error) {
	switch step := step.(type) {
	case plan.Comment:
		receipt.URL, err = c.comment(ctx, step)
	case plan.Edit:
		receipt.URL, err = c.edit(ctx, step)
	case plan.Delete:
		return forge.Optional(c.deleteComment(ctx, step))
	case plan.Label:
		err = c.label(ctx, step)
	case plan.Retitle:
		err = c.update(ctx, step.On, &rest.PullRequest{Title: &step.Title}, func(now *rest.PullRequest) bool { return now.GetTitle() == step.Title })
	case plan.Close:
		err = c.update(ctx, step.On, &rest.PullRequest{State: new("closed")}, func(now *rest.PullRequest) bool { return now.GetState() == "closed" })
	case plan.Status:
		err = c.status(ctx, step)
	case plan.Review:
		receipt.URL, err = c.review(ctx, step)
	case plan.EditReview:
		err = c.editReview(ctx, step)
	case plan.EditInline:
		err = c.patchBody(ctx, step.On.Repo, fmt.Sprint("pulls/comments/", step.ID), step.Body)
	case plan.EditIssue:
		return forge.Optional(c.patchBody(ctx, step.On.Repo, fmt.Sprint("issues/", step.On.Number), step.Body))
	case plan.React:
		return forge.Optional(c.react(ctx, step))
	case plan.Merge:
		err = c.merge(ctx, step)
	case plan.Enqueue:
		err = c.enqueue(ctx, step)
	case plan.UpdateBranch:
		err = c.updateBranch(ctx, step)
	case plan.Retarget:
		err = c.retarget(ctx, step)
	case plan.Rerun:
		return forge.Optional(c.rerun(ctx, step))
	case plan.DeleteBranch:
		return forge.Optional(c.deleteBranch(ctx, step))
	case plan.Reply:
		receipt.URL, err = c.reply(ctx, step)
	case plan.StartBranch:
		err = c.startBranch(ctx, step)
	case plan.CommitFile:
		err = c.commitFile(ctx, step)
	case plan.OpenPull:
		err = c.openPull(ctx, step)
	case plan.Resolve:
		return forge.Optional(resolveRefusal(c.resolve(ctx, step)))
	case plan.Dismiss:
		return forge.Optional(c.dismiss(ctx, step))
	case plan.RequestReview:
		return forge.Optional(c.requestReview(ctx, step))
	case plan.RequireCheck:
		return c.requireCheck(ctx, step)
	default:
		err = fmt.Errorf("GitHub has no step of the kind %s", step.Kind())
	}
	return receipt, err
}

// write sends a write. If its reply is lost, it is sent
// again only once tookEffect has shown that it did not happen.
func (c *Client) write(ctx context.Context, send func() error, tookEffect func() (bool, error)) error {
	readBack := func() (bool, error) {
		done, err := tookEffect()
		return done, plain(err)
	}
	return retry.Write{Send: func() error { return plain(send()) }, Lost: forge.Lost, TookEffect: readBack, Sleep: c.sleep}.Do(ctx)
}

func (c *Client) react(ctx context.Context, step plan.React) error {
	create := c.rest.Reactions.CreateIssueCommentReaction
	if step.InThread {
		create = c.rest.Reactions.CreatePullRequestCommentReaction
	}
	_, _, err := create(retry.Safe(ctx), step.On.Repo.Owner, step.On.Repo.Name, step.Comment, step.Content)
	return plain(err)
}

func sameBody(a, b string) bool { return strings.TrimSpace(a) == strings.TrimSpace(b) }

func (c *Client) comment(ctx context.Context, step plan.Comment) (address string, err error) {
	repo := step.On.Repo
	err = c.write(ctx, func() error {
		posted, _, err := c.rest.Issues.CreateComment(ctx, repo.Owner, repo.Name, step.On.Number, rest.IssueCommentRequest{Body: step.Body})
		address = posted.GetHTMLURL()
		return err
	}, func() (bool, error) {
		comments, err := c.Comments(ctx, step.On)
		return slices.ContainsFunc(comments, func(comment pr.Comment) bool { return sameBody(comment.Body, step.Body) }), err
	})
	return address, err
}

func (c *Client) edit(ctx context.Context, step plan.Edit) (address string, err error) {
	repo := step.On.Repo
	err = c.write(ctx, func() error {
		posted, _, err := c.rest.Issues.UpdateComment(ctx, repo.Owner, repo.Name, step.ID, rest.IssueCommentRequest{Body: step.Body})
		address = posted.GetHTMLURL()
		return err
	}, func() (bool, error) {
		comment, _, err := c.rest.Issues.GetComment(ctx, repo.Owner, repo.Name, step.ID)
		return sameBody(comment.GetBody(), step.Body), err
	})
	return address, err
}

// deleteComment takes a comment that is already gone for deleted.
func (c *Client) deleteComment(ctx context.Context, step plan.Delete) error {
	err := c.write(ctx, func() error {
		_, err := c.rest.Issues.DeleteComment(ctx, step.On.Repo.Owner, step.On.Repo.Name, step.ID)
		return err
	}, func() (bool, error) {
		comments, err := c.Comments(ctx, step.On)
		return !slices.ContainsFunc(comments, func(comment pr.Comment) bool { return comment.ID == step.ID }), err
	})
	if forge.HasStatus(err, http.StatusNotFound) {
		return nil
	}
	return err
}

// patchBody needs no read-back, because sending the same body twice does no harm.
func (c *Client) patchBody(ctx context.Context, repo pr.Repo, path, body string) error {
	return c.write(ctx, func() error {
		_, err := call(ctx, c.rest, http.MethodPatch, "repos/"+repo.String()+"/"+path, map[string]string{"body": body}, nil)
		return err
	}, func() (bool, error) { return false, nil })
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
