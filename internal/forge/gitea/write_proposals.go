package gitea

import (
	"context"
	"fmt"
	"net/http"
	"net/url"

	"pullgate/internal/backend/retry"
	"pullgate/internal/forge"
	"pullgate/internal/plan"
)

// startBranch deletes a branch that is in the way, as Gitea cannot move one. Doing it all twice does no harm.
func (c *Client) startBranch(ctx context.Context, step plan.StartBranch) error {
	create := func() error {
		_, err := c.call(retry.Safe(ctx), http.MethodPost, repoPath(step.Repo, "/branches"), object{"new_branch_name": step.Branch, "old_branch_name": step.From}, nil)
		return err
	}
	if err := create(); !forge.HasStatus(err, http.StatusConflict) {
		return err
	}
	if _, err := c.call(retry.Safe(ctx), http.MethodDelete, repoPath(step.Repo, "/branches/%s", url.PathEscape(step.Branch)), nil, nil); err != nil && !notFound(err) {
		return err
	}
	return create()
}

func (c *Client) commitFile(ctx context.Context, step plan.CommitFile) error {
	type file struct {
		SHA     string
		Content []byte
	}
	path := repoPath(step.Repo, "/contents/%s", escapePath(step.Path))
	read := func() (file, error) {
		found, err := get[file](ctx, c, path+"?ref="+url.QueryEscape(step.Branch))
		if notFound(err) {
			return file{}, nil
		}
		return found, err
	}
	before, err := read()
	switch {
	case err != nil || string(before.Content) == step.Content:
		return err
	case string(before.Content) != step.Was:
		return forge.ErrFileChanged
	}
	method, body := http.MethodPost, object{"branch": step.Branch, "message": step.Message, "content": []byte(step.Content)}
	if before.SHA != "" {
		method, body["sha"] = http.MethodPut, before.SHA
	}
	err = c.write(ctx, change{method, path, body, nil}, func() (bool, error) {
		now, err := read()
		return string(now.Content) == step.Content, err
	})
	if forge.HasStatus(err, http.StatusConflict, http.StatusUnprocessableEntity) {
		if now, readErr := read(); readErr == nil && now.SHA != before.SHA {
			return fmt.Errorf("%w (%w)", forge.ErrFileChanged, err)
		}
	}
	return err
}

// openPull may be sent twice, because Gitea refuses a second pull request between the same branches.
func (c *Client) openPull(ctx context.Context, step plan.OpenPull) error {
	_, err := c.call(retry.Safe(ctx), http.MethodPost, repoPath(step.Repo, "/pulls"), object{"head": step.Head, "base": step.Base, "title": step.Title, "body": step.Body}, nil)
	if forge.HasStatus(err, http.StatusConflict) {
		return nil
	}
	return err
}
