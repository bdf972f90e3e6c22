package gitea

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"

	"pullgate/internal/forge"
	"pullgate/internal/pr"
)

type wireJob struct {
	ID  int64
	URL string `json:"html_url"`
}

// JobLog implements [forge.Forge].
func (c *Client) JobLog(ctx context.Context, repo pr.Repo, check pr.Check) (string, error) {
	_, page, isJob := strings.Cut(check.URL, "/actions/runs/")
	if !isJob || check.Run.ID == 0 {
		return "", errors.ErrUnsupported
	}
	job, err := c.findJob(ctx, repo, page)
	if err != nil {
		return "", err
	}
	_, log, err := c.send(ctx, http.MethodGet, repoPath(repo, "/actions/jobs/%d/logs", job.ID), nil)
	if notFound(err) {
		return "", errors.New("the job has not started, or its log has expired")
	}
	return string(log), err
}

// findJob returns the job that has a page such as "12/jobs/3". In Gitea 1.25 the last
// number is a position and not the job's id, so the job has to be found in a list.
func (c *Client) findJob(ctx context.Context, repo pr.Repo, page string) (wireJob, error) {
	hasPage := func(job wireJob) bool { return strings.HasSuffix(job.URL, "/actions/runs/"+page) }
	if job, err := get[wireJob](ctx, c, repoPath(repo, "/actions/jobs/%s", url.PathEscape(path.Base(page)))); err == nil && hasPage(job) {
		return job, nil
	}
	jobs, err := c.latestJobs(ctx, repo)
	switch at := slices.IndexFunc(jobs, hasPage); {
	case at >= 0:
		return jobs[at], nil
	case forge.HasStatus(err, http.StatusForbidden):
		return wireJob{}, fmt.Errorf("this version of %s lists jobs only for the repository's owner", c.name)
	case lacksRoute(err):
		return wireJob{}, errors.ErrUnsupported
	}
	return wireJob{}, cmp.Or(err, errors.New("it is not among the latest jobs"))
}

// latestJobs reads the first page of jobs and the last few, so the list's order does not matter.
func (c *Client) latestJobs(ctx context.Context, repo pr.Repo) ([]wireJob, error) {
	const lastPages = 4
	type jobList struct {
		Jobs  []wireJob
		Total int `json:"total_count"`
	}
	list := func(number int) (jobList, error) {
		return get[jobList](ctx, c, repoPath(repo, "/actions/jobs?limit=50&page=%d", number))
	}
	first, err := list(1)
	jobs, size := first.Jobs, max(len(first.Jobs), 1)
	last := (first.Total + size - 1) / size
	for number := last; err == nil && number > max(last-lastPages, 1); number-- {
		var more jobList
		more, err = list(number)
		jobs = append(jobs, more.Jobs...)
	}
	return jobs, err
}
