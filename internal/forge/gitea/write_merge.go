package gitea

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"pullgate/internal/forge"
	"pullgate/internal/plan"
	"pullgate/internal/pr"
)

// merge never sets force_merge, which is an administrator's way past the rules.
// Gitea matches the key Do in any letter case, and Forgejo needs this one.
func (c *Client) merge(ctx context.Context, step plan.Merge) error {
	body := object{"Do": strings.ToLower(string(step.Method)), "head_commit_id": step.Commit}
	err := c.write(ctx, change{http.MethodPost, repoPath(step.On.Repo, "/pulls/%d/merge", step.On.Number), body, nil},
		c.holds(ctx, step.On, func(now forge.Basics) bool { return now.State == pr.Merged }))
	if err = c.sortRefusal(err); err != nil {
		// Gitea looks at the rules before the head, so a push can show as any refusal.
		if now, readErr := c.ReadBasics(ctx, step.On); readErr == nil && now.Head != step.Commit {
			return forge.ErrHeadMoved
		}
	}
	return err
}

// holds returns a read-back that tests a pull request's basics.
func (c *Client) holds(ctx context.Context, on pr.IssueRef, test func(forge.Basics) bool) func() (bool, error) {
	return func() (bool, error) {
		now, err := c.ReadBasics(ctx, on)
		return err == nil && test(now), err
	}
}

// sortRefusal sorts the reasons for which Gitea will not merge or update a branch. It gives them only as sentences.
func (c *Client) sortRefusal(err error) error {
	refused, ok := errors.AsType[*forge.StatusError](err)
	if !ok || !forge.HasStatus(err, http.StatusMethodNotAllowed, http.StatusConflict, http.StatusUnprocessableEntity) {
		return err
	}
	says := func(phrases ...string) bool {
		return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(strings.ToLower(refused.Message), phrase) })
	}
	refusal := &forge.Refusal{Forge: c.name, Kind: forge.RefusedForGood, Reason: refused.Message}
	switch {
	case says("head out of date"):
		return forge.ErrHeadMoved
	case says("try again later", "push out of date"):
		refusal.Kind = forge.RefusedBriefly
	case says("behind the base"):
		refusal.Kind = forge.RefusedBehind
	case says("status checks", "enough approvals", "review requests", "dependenc"):
		refusal.Kind = forge.RefusedPending
	case refused.Message == "" && refused.Status == http.StatusConflict:
		refusal.Reason = "it has conflicts"
	}
	return refusal
}

func (c *Client) updateBranch(ctx context.Context, step plan.UpdateBranch) error {
	return c.sortRefusal(c.write(ctx, change{http.MethodPost, repoPath(step.On.Repo, "/pulls/%d/update?style=merge", step.On.Number), nil, nil},
		c.holds(ctx, step.On, func(now forge.Basics) bool { return now.Head != step.Commit })))
}

// rerun looks the run up, because a status's link holds its number within the repository and the route takes its id.
func (c *Client) rerun(ctx context.Context, step plan.Rerun) error {
	type run struct {
		ID     int64
		URL    string `json:"html_url"`
		Status string
	}
	find := func() (run, error) {
		list, err := get[struct {
			Runs []run `json:"workflow_runs"`
		}](ctx, c, repoPath(step.On.Repo, "/actions/runs?head_sha=%s", url.QueryEscape(step.Commit)))
		_, link, _ := strings.Cut(step.Run.URL, "/actions/runs/")
		if at := slices.IndexFunc(list.Runs, func(each run) bool { return strings.HasSuffix(each.URL, "/actions/runs/"+link) }); at >= 0 {
			return list.Runs[at], nil
		} else if err == nil || lacksRoute(err) {
			err = forge.Unable(c.name + " does not list the workflow's run")
		}
		return run{}, err
	}
	found, err := find()
	if err != nil {
		return err
	}
	err = c.write(ctx, change{http.MethodPost, repoPath(step.On.Repo, "/actions/runs/%d/rerun", found.ID), nil, nil}, func() (bool, error) {
		now, err := find()
		return now.Status != found.Status, err
	})
	if lacksRoute(err) {
		return forge.Unable("this version of " + c.name + " has no API for that")
	}
	return err
}

func (c *Client) retarget(ctx context.Context, step plan.Retarget) error {
	return c.write(ctx, change{http.MethodPatch, repoPath(step.On.Repo, "/pulls/%d", step.On.Number), object{"base": step.Base}, nil},
		c.holds(ctx, step.On, func(now forge.Basics) bool { return now.Base == step.Base }))
}

// deleteBranch takes a branch that is already gone for deleted, so it is safe to send again.
func (c *Client) deleteBranch(ctx context.Context, step plan.DeleteBranch) error {
	err := c.write(ctx, change{http.MethodDelete, repoPath(step.Repo, "/branches/%s", escapePath(step.Branch)), nil, nil}, func() (bool, error) { return false, nil })
	if notFound(err) {
		return nil
	}
	return err
}
