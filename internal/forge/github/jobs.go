package github

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"

	rest "github.com/google/go-github/v93/github"

	"pullgate/internal/pr"
)

// JobLog implements [forge.Forge]. A job has the id of its check run. GitHub
// redirects to a storage host, to which the transport sends no token.
func (c *Client) JobLog(ctx context.Context, repo pr.Repo, check pr.Check) (string, error) {
	if !check.App.IsActions() || check.ID == 0 {
		return "", errors.ErrUnsupported
	}
	request, err := c.rest.NewRequest(ctx, http.MethodGet, fmt.Sprintf("repos/%s/actions/jobs/%d/logs", repo, check.ID), nil)
	if err != nil {
		return "", err
	}
	var log strings.Builder
	if _, err = c.rest.Do(request, &log); err != nil {
		// An error from the storage host quotes its address, which grants access to the log.
		reason, _, _ := strings.Cut(plain(err).Error(), "?")
		return "", errors.New(reason)
	}
	return log.String(), nil
}

// Jobs lists the jobs of an Actions run's latest attempt.
func (c *Client) Jobs(ctx context.Context, repo pr.Repo, run int64) ([]pr.Job, error) {
	var jobs []pr.Job
	options := &rest.ListWorkflowJobsOptions{ListOptions: rest.ListOptions{PerPage: 100}}
	for job, err := range c.rest.Actions.ListWorkflowJobsIter(ctx, repo.Owner, repo.Name, run, options) {
		if err != nil {
			return nil, plain(err)
		}
		jobs = append(jobs, pr.Job{Name: job.GetName(), Runner: job.GetRunnerName(), Finished: job.GetStatus() == "completed"})
	}
	return jobs, nil
}
