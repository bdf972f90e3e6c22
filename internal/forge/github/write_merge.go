package github

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"

	rest "github.com/google/go-github/v93/github"

	"pullgate/internal/forge"
	"pullgate/internal/plan"
	"pullgate/internal/pr"
)

func (c *Client) merge(ctx context.Context, step plan.Merge) error {
	repo := step.On.Repo
	err := c.write(ctx, func() error {
		options := &rest.PullRequestOptions{SHA: step.Commit, MergeMethod: strings.ToLower(string(step.Method))}
		result, _, err := c.rest.PullRequests.Merge(ctx, repo.Owner, repo.Name, step.On.Number, "", options)
		if err == nil && !result.GetMerged() {
			err = &forge.StatusError{Forge: forgeName, Status: http.StatusMethodNotAllowed, Message: result.GetMessage()}
		}
		return err
	}, c.holds(ctx, step.On, func(now forge.Basics) bool { return now.State == pr.Merged }))
	if forge.HasStatus(err, http.StatusConflict) {
		return forge.ErrHeadMoved
	}
	return sortRefusal(err)
}

// holds returns a read-back that tests a pull request's basics.
func (c *Client) holds(ctx context.Context, on pr.IssueRef, test func(forge.Basics) bool) func() (bool, error) {
	return func() (bool, error) {
		now, err := c.ReadBasics(ctx, on)
		return err == nil && test(now), err
	}
}

// sortRefusal sorts the reasons for which GitHub will not merge or update a branch. It gives them only as sentences.
func sortRefusal(err error) error {
	refused, ok := errors.AsType[*forge.StatusError](err)
	if !ok || !forge.HasStatus(err, http.StatusMethodNotAllowed, http.StatusUnprocessableEntity) && !strings.Contains(refused.Message, "workflow") {
		return err
	}
	says := func(phrases ...string) bool {
		return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(strings.ToLower(refused.Message), phrase) })
	}
	kind := forge.RefusedForGood
	switch {
	case says("expected head sha"):
		return forge.ErrHeadMoved
	case says("base branch was modified", "already in progress"):
		kind = forge.RefusedBriefly
	case says("out of date", "not up to date"):
		kind = forge.RefusedBehind
	case says("is expected", "are expected", "in progress", "is pending", "is queued", "review is required", "reviews are required", "waiting on"):
		kind = forge.RefusedPending
	}
	return &forge.Refusal{Forge: forgeName, Kind: kind, Reason: refused.Message}
}

func (c *Client) enqueue(ctx context.Context, step plan.Enqueue) error {
	var state struct {
		Repository struct {
			PullRequest struct {
				ID              string
				State           pr.State
				MergeQueueEntry *struct{ Position int }
			}
		}
	}
	variables := repoVariables(step.On.Repo)
	variables["number"] = step.On.Number
	queued := func() (bool, error) {
		err := c.query(ctx, "QueueState", variables, &state)
		return state.Repository.PullRequest.MergeQueueEntry != nil || state.Repository.PullRequest.State == pr.Merged, err
	}
	if done, err := queued(); done || err != nil {
		return err
	}
	return sortRefusal(c.write(ctx, func() error {
		input := map[string]any{"id": state.Repository.PullRequest.ID, "head": step.Commit}
		problems, err := c.post(ctx, retryNever, definitions()["Enqueue"].text, input, &struct{}{})
		switch {
		case len(problems) == 0:
			return err
		case problems[0].permanent():
			return &forge.StatusError{Forge: forgeName, Status: http.StatusForbidden, Message: problems[0].Error()}
		}
		return &forge.StatusError{Forge: forgeName, Status: http.StatusUnprocessableEntity, Message: problems[0].Error()}
	}, queued))
}

func (c *Client) updateBranch(ctx context.Context, step plan.UpdateBranch) error {
	repo := step.On.Repo
	return sortRefusal(c.write(ctx, func() error {
		_, _, err := c.rest.PullRequests.UpdateBranch(ctx, repo.Owner, repo.Name, step.On.Number, rest.UpdatePullRequestBranchRequest{ExpectedHeadSHA: &step.Commit})
		if _, accepted := errors.AsType[*rest.AcceptedError](err); accepted {
			return nil
		}
		return err
	}, c.holds(ctx, step.On, func(now forge.Basics) bool { return now.Head != step.Commit })))
}

// rerun may be sent twice, since GitHub refuses to start a run that is under way.
func (c *Client) rerun(ctx context.Context, step plan.Rerun) error {
	return c.write(ctx, func() error {
		_, err := c.rest.Actions.RerunFailedJobsByID(ctx, step.On.Repo.Owner, step.On.Repo.Name, step.Run.ID)
		return err
	}, func() (bool, error) {
		jobs, err := c.Jobs(ctx, step.On.Repo, step.Run.ID)
		return slices.ContainsFunc(jobs, func(job pr.Job) bool { return !job.Finished }), err
	})
}

func (c *Client) retarget(ctx context.Context, step plan.Retarget) error {
	return c.update(ctx, step.On, &rest.PullRequest{Base: &rest.PullRequestBranch{Ref: &step.Base}}, func(now *rest.PullRequest) bool { return now.GetBase().GetRef() == step.Base })
}

// deleteBranch takes a branch that is already gone for deleted, so it is safe to send again.
func (c *Client) deleteBranch(ctx context.Context, step plan.DeleteBranch) error {
	err := c.write(ctx, func() error {
		_, err := c.rest.Git.DeleteRef(ctx, step.Repo.Owner, step.Repo.Name, "heads/"+step.Branch)
		return err
	}, func() (bool, error) { return false, nil })
	if forge.HasStatus(err, http.StatusUnprocessableEntity) && strings.Contains(err.Error(), "does not exist") {
		return nil
	}
	return err
}
