package gitea

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"pullgate/internal/backend/retry"
	"pullgate/internal/forge"
	"pullgate/internal/plan"
	"pullgate/internal/pr"
)

// Apply implements [forge.Forge].
func (c *Client) Apply(ctx context.Context, step plan.Step) (receipt forge.Receipt, err error) {
	switch step := step.(type) {
	case plan.Comment:
		receipt.URL, err = c.comment(ctx, step.On, step.Body)
	case plan.Edit:
		receipt.URL, err = c.edit(ctx, step)
	case plan.Delete:
		return forge.Optional(c.deleteComment(ctx, step))
	case plan.Label:
		err = c.label(ctx, step)
	case plan.Retitle:
		err = c.update(ctx, step.On, object{"title": step.Title}, func(now forge.Basics) bool { return now.Title == step.Title })
	case plan.Close:
		err = c.update(ctx, step.On, object{"state": "closed"}, func(now forge.Basics) bool { return now.State == pr.Closed })
	case plan.Status:
		err = c.status(ctx, step)
	case plan.Review:
		receipt.URL, err = c.review(ctx, step)
	case plan.EditReview:
		err = c.editReview(ctx, step)
	case plan.EditInline:
		_, err = c.call(retry.Safe(ctx), http.MethodPatch, repoPath(step.On.Repo, "/issues/comments/%d", step.ID), object{"body": body(step.Body)}, nil)
	case plan.EditIssue:
		_, err = c.call(retry.Safe(ctx), http.MethodPatch, repoPath(step.On.Repo, "/issues/%d", step.On.Number), object{"body": step.Body}, nil)
		return forge.Optional(err)
	case plan.React:
		_, err = c.call(retry.Safe(ctx), http.MethodPost, repoPath(step.On.Repo, "/issues/comments/%d/reactions", step.Comment), object{"content": step.Content}, nil)
		return forge.Optional(err)
	case plan.Merge:
		err = c.merge(ctx, step)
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
		return forge.Optional(c.resolve(ctx, step))
	case plan.Dismiss:
		return forge.Optional(c.dismiss(ctx, step))
	case plan.RequestReview:
		return forge.Optional(c.requestReview(ctx, step))
	case plan.RequireCheck:
		return c.requireCheck(ctx, step)
	case plan.Webhook:
		err = c.webhook(ctx, step)
	default:
		err = fmt.Errorf("%s has no step of the kind %s", c.name, step.Kind())
	}
	return receipt, err
}

// A change is one request that writes. Its reply is decoded into answer, unless that is nil.
type change struct {
	method, path string
	body, answer any
}

// write sends a change. If the reply is lost, it is sent again only once tookEffect has shown that it did nothing.
func (c *Client) write(ctx context.Context, request change, tookEffect func() (bool, error)) error {
	send := func() error {
		_, err := c.call(ctx, request.method, request.path, request.body, request.answer)
		return err
	}
	return retry.Write{Send: send, Lost: lost, TookEffect: tookEffect, Sleep: c.sleep}.Do(ctx)
}

// lost adds to [forge.Lost] that a success whose reply is not Gitea's may have come from a proxy, after the write.
func lost(err error) bool {
	if other, ok := errors.AsType[*addressError](err); ok {
		return other.status < http.StatusMultipleChoices
	}
	return forge.Lost(err)
}

func sameBody[Text ~string](read Text, sent string) bool {
	return strings.TrimSpace(string(read)) == strings.TrimSpace(sent)
}

func (c *Client) comment(ctx context.Context, on pr.IssueRef, text string) (address string, err error) {
	var posted wireComment
	err = c.write(ctx, change{http.MethodPost, repoPath(on.Repo, "/issues/%d/comments", on.Number), object{"body": body(text)}, &posted}, func() (bool, error) {
		comments, err := c.Comments(ctx, on)
		at := slices.IndexFunc(comments, func(comment pr.Comment) bool { return sameBody(comment.Body, text) })
		if at >= 0 {
			posted.URL = comments[at].URL
		}
		return at >= 0, err
	})
	return posted.URL, err
}

func (c *Client) edit(ctx context.Context, step plan.Edit) (address string, err error) {
	var now wireComment
	path := repoPath(step.On.Repo, "/issues/comments/%d", step.ID)
	err = c.write(ctx, change{http.MethodPatch, path, object{"body": body(step.Body)}, &now}, func() (_ bool, err error) {
		now, err = get[wireComment](ctx, c, path)
		return sameBody(now.Body, step.Body), err
	})
	return now.URL, err
}

// deleteComment takes a comment that is already gone for deleted.
func (c *Client) deleteComment(ctx context.Context, step plan.Delete) error {
	err := c.write(ctx, change{http.MethodDelete, repoPath(step.On.Repo, "/issues/comments/%d", step.ID), nil, nil}, func() (bool, error) {
		comments, err := c.Comments(ctx, step.On)
		return !slices.ContainsFunc(comments, func(comment pr.Comment) bool { return comment.ID == step.ID }), err
	})
	if notFound(err) {
		return nil
	}
	return err
}

// update changes the fields that a pull request has in common with an issue.
func (c *Client) update(ctx context.Context, on pr.IssueRef, fields object, holds func(forge.Basics) bool) error {
	return c.write(ctx, change{http.MethodPatch, repoPath(on.Repo, "/issues/%d", on.Number), fields, nil}, c.holds(ctx, on, holds))
}

func (c *Client) status(ctx context.Context, step plan.Status) error {
	status := object{"context": step.Name, "state": strings.ToLower(string(step.State)), "description": step.Description, "target_url": step.URL}
	return c.write(ctx, change{http.MethodPost, repoPath(step.Repo, "/statuses/%s", url.PathEscape(step.Commit)), status, nil}, func() (bool, error) {
		now, _, err := c.Published(ctx, step)
		return now.State == step.State && sameBody(now.Description, step.Description), err
	})
}
