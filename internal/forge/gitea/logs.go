package gitea

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"

	"pullgate/internal/pr"
)

// JobLog implements [forge.Forge]. A status links to its job's page, but the API wants the
// job's id. So the job is looked up among the failed ones, at both ends of their list.
func (c *Client) JobLog(ctx context.Context, repo pr.Repo, check pr.Check) (string, error) {
	_, page, isJob := strings.Cut(check.URL, "/actions/runs/")
	if !isJob || check.Run.ID == 0 {
		return "", errors.ErrUnsupported
	}
	type wireJob struct {
		ID  int64
		URL string `json:"html_url"`
	}
	type jobList struct {
		Jobs  []wireJob
		Total int `json:"total_count"`
	}
	list := func(number int) (jobList, error) {
		return get[jobList](ctx, c, repoPath(repo, "/actions/jobs?status=failure&limit=50&page=%d", number))
	}
	first, err := list(1)
	jobs := first.Jobs
	if size := len(jobs); err == nil && size > 0 && first.Total > size {
		const mostPages = 3
		last := (first.Total + size - 1) / size
		for number := last; err == nil && number > max(last-mostPages, 1); number-- {
			var more jobList
			more, err = list(number)
			jobs = append(jobs, more.Jobs...)
		}
	}
	if lacksRoute(err) {
		return "", errors.ErrUnsupported
	} else if err != nil {
		return "", err
	}
	at := slices.IndexFunc(jobs, func(job wireJob) bool { return strings.HasSuffix(job.URL, "/actions/runs/"+page) })
	if at < 0 {
		return "", errors.New("it is not among the latest failed jobs")
	}
	_, log, err := c.send(ctx, http.MethodGet, repoPath(repo, "/actions/jobs/%d/logs", jobs[at].ID), nil)
	return string(log), err
}
