package github

import (
	"context"
	"errors"
	"strings"

	rest "github.com/google/go-github/v93/github"

	"pullgate/internal/forge"
	"pullgate/internal/plan"
	"pullgate/internal/pr"
)

// Published returns the result that a write would replace, or a zero one, and who set it.
func (c *Client) Published(ctx context.Context, step plan.Status) (plan.Status, pr.Actor, error) {
	if step.App != "" {
		run, err := c.publishedRun(ctx, step)
		return run, pr.Actor{Login: step.App, Bot: true}, err
	}
	// The newest come first.
	for found, err := range c.rest.Repositories.ListStatusesIter(ctx, step.Repo.Owner, step.Repo.Name, step.Commit, &rest.ListOptions{PerPage: 100}) {
		if err != nil || found.GetContext() == step.Name {
			status := plan.Status{State: pr.CheckState(strings.ToUpper(found.GetState())), Description: found.GetDescription()}
			return status, pr.ParseActor(found.GetCreator().GetLogin()), plain(err)
		}
	}
	return plan.Status{}, pr.Actor{}, nil
}

func (c *Client) publishedRun(ctx context.Context, step plan.Status) (newest plan.Status, err error) {
	options := &rest.ListCheckRunsOptions{CheckName: &step.Name, Filter: new("all"), ListOptions: rest.ListOptions{PerPage: 100}}
	for run, err := range c.rest.Checks.ListCheckRunsForRefIter(ctx, step.Repo.Owner, step.Repo.Name, step.Commit, options) {
		if err != nil {
			return plan.Status{}, plain(err)
		}
		if strings.EqualFold(run.GetApp().GetSlug(), step.App) && run.GetID() > newest.ID {
			newest = plan.Status{ID: run.GetID(), State: pr.Pending, Description: run.GetOutput().GetTitle(), Report: run.GetOutput().GetSummary()}
			if run.GetStatus() == "completed" {
				newest.State = pr.CheckState(strings.ToUpper(run.GetConclusion()))
			}
		}
	}
	return newest, nil
}

func (c *Client) status(ctx context.Context, step plan.Status) error {
	if step.State == pr.Success {
		return c.sendStatus(ctx, step)
	}
	ctx = asWithdrawal(ctx)
	err := c.sendStatus(ctx, step)
	// GraphQL has its own limit, and can create a check run, though not a status.
	if limit, ok := errors.AsType[*forge.RateLimitError](err); ok && !limit.Paced && step.App != "" && c.createCheckRunByGraphQL(ctx, step) == nil {
		return nil
	}
	return err
}

func (c *Client) createCheckRunByGraphQL(ctx context.Context, step plan.Status) error {
	var data struct{ Repository struct{ ID string } }
	if err := c.queryRepo(ctx, step.Repo, "RepositoryID", repoVariables(step.Repo), &data); err != nil {
		return err
	}
	input := map[string]any{
		"repositoryId": data.Repository.ID, "headSha": step.Commit, "name": step.Name, "status": "IN_PROGRESS",
		"output": map[string]any{"title": step.Description, "summary": step.Report},
	}
	if step.State != pr.Pending {
		input["status"], input["conclusion"] = "COMPLETED", step.State
	}
	problems, err := c.post(ctx, retryNever, definitions()["CreateCheckRun"].text, map[string]any{"input": input}, &struct{}{})
	if err == nil && len(problems) > 0 {
		return errors.New(problems[0].Message)
	}
	return err
}

func (c *Client) sendStatus(ctx context.Context, step plan.Status) error {
	return c.write(ctx, func() error {
		if step.App != "" {
			return c.sendCheckRun(ctx, step)
		}
		status := rest.RepoStatus{Context: &step.Name, State: new(strings.ToLower(string(step.State))), Description: &step.Description}
		if step.URL != "" {
			status.TargetURL = &step.URL
		}
		_, _, err := c.rest.Repositories.CreateStatus(ctx, step.Repo.Owner, step.Repo.Name, step.Commit, status)
		return err
	}, func() (bool, error) {
		published, _, err := c.Published(ctx, step)
		return step.Equal(published), err
	})
}

func (c *Client) sendCheckRun(ctx context.Context, step plan.Status) (err error) {
	run := rest.UpdateCheckRunOptions{Name: step.Name, Status: new("in_progress"), Output: &rest.CheckRunOutput{Title: &step.Description, Summary: &step.Report}}
	if step.State != pr.Pending {
		run.Status, run.Conclusion = new("completed"), new(strings.ToLower(string(step.State)))
	}
	if step.ID != 0 {
		_, _, err = c.rest.Checks.UpdateCheckRun(ctx, step.Repo.Owner, step.Repo.Name, step.ID, run)
		return err
	}
	_, _, err = c.rest.Checks.CreateCheckRun(ctx, step.Repo.Owner, step.Repo.Name, rest.CreateCheckRunOptions{
		Name: run.Name, HeadSHA: step.Commit, Status: run.Status, Conclusion: run.Conclusion, Output: run.Output,
	})
	return err
}
