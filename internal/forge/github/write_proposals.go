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
)

func (c *Client) startBranch(ctx context.Context, step plan.StartBranch) error {
	owner, name := step.Repo.Owner, step.Repo.Name
	from, _, err := c.rest.Git.GetRef(ctx, owner, name, "heads/"+step.From)
	if err != nil {
		return plain(err)
	}
	ref, commit := "refs/heads/"+step.Branch, from.GetObject().GetSHA()
	return c.write(ctx, func() error {
		_, _, err := c.rest.Git.CreateRef(ctx, owner, name, rest.CreateRef{Ref: ref, SHA: commit})
		if forge.HasStatus(plain(err), http.StatusUnprocessableEntity) && strings.Contains(err.Error(), "already exists") {
			_, _, err = c.rest.Git.UpdateRef(ctx, owner, name, ref, rest.UpdateRef{SHA: commit, Force: new(true)})
		}
		return err
	}, func() (bool, error) {
		now, _, err := c.rest.Git.GetRef(ctx, owner, name, ref)
		if forge.HasStatus(plain(err), http.StatusNotFound) {
			return false, nil
		}
		return now.GetObject().GetSHA() == commit, err
	})
}

func (c *Client) commitFile(ctx context.Context, step plan.CommitFile) error {
	owner, name := step.Repo.Owner, step.Repo.Name
	read := func() (text string, blob *string, err error) {
		file, _, _, err := c.rest.Repositories.GetContents(ctx, owner, name, step.Path, &rest.RepositoryContentGetOptions{Ref: step.Branch})
		switch err = plain(err); {
		case forge.HasStatus(err, http.StatusNotFound):
			return "", nil, nil
		case err != nil || file == nil:
			return "", nil, err
		}
		text, err = file.GetContent()
		return text, file.SHA, err
	}
	text, blob, err := read()
	switch {
	case err != nil || text == step.Content:
		return err
	case text != step.Was:
		return forge.ErrFileChanged
	}
	err = c.write(ctx, func() error {
		options := &rest.RepositoryContentFileOptions{Message: &step.Message, Content: []byte(step.Content), SHA: blob, Branch: &step.Branch}
		_, _, err := c.rest.Repositories.UpdateFile(ctx, owner, name, step.Path, options)
		return err
	}, func() (bool, error) {
		text, _, err := read()
		return text == step.Content, err
	})
	if forge.HasStatus(err, http.StatusConflict, http.StatusUnprocessableEntity) {
		if now, _, readErr := read(); readErr == nil && now != text {
			return fmt.Errorf("%w (%w)", forge.ErrFileChanged, err)
		}
	}
	return err
}

func (c *Client) openPull(ctx context.Context, step plan.OpenPull) error {
	err := c.write(ctx, func() error {
		_, err := call(ctx, c.rest, http.MethodPost, "repos/"+step.Repo.String()+"/pulls",
			map[string]string{"head": step.Head, "base": step.Base, "title": step.Title, "body": step.Body}, nil)
		return err
	}, func() (bool, error) {
		pulls, err := c.BranchPulls(ctx, step.Repo, step.Head)
		return slices.ContainsFunc(pulls, func(pull forge.BranchPull) bool {
			return pull.State == pr.Open && strings.EqualFold(pull.Owner, step.Repo.Owner)
		}), err
	})
	if forge.HasStatus(err, http.StatusUnprocessableEntity) && strings.Contains(err.Error(), "already exists") {
		return nil
	}
	return err
}
