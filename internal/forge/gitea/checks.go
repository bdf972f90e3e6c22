package gitea

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"time"

	"pullgate/internal/plan"
	"pullgate/internal/pr"
)

type wireStatus struct {
	Context, Status, Description string
	URL                          string    `json:"target_url"`
	CreatedAt                    time.Time `json:"created_at"`
	// Creator is null for the statuses of Actions.
	Creator wireUser
}

// readChecks returns the latest status of each name on a commit.
func (c *Client) readChecks(ctx context.Context, repo pr.Repo, commit string) ([]pr.Check, error) {
	total := 0
	read := pager[pr.Check](func(number int) (found page[pr.Check], err error) {
		var combined struct {
			State    string
			Statuses []wireStatus
		}
		found.total, err = c.getPage(ctx, repoPath(repo, "/commits/%s/status", url.PathEscape(commit)), number, &combined)
		if found.total == pageSize { // Some versions count only the page.
			found.total = -1
		}
		if number == 1 {
			total = found.total
		}
		found.items = mapped(combined.Statuses, func(status wireStatus) pr.Check { return c.check(status, combined.State) })
		return found, err
	})
	checks, err := read.all()
	if checks = distinct(checks, func(check pr.Check) string { return check.Name }); err == nil && len(checks) < total {
		err = errors.New("the statuses changed while they were being read")
	}
	return checks, err
}

var (
	runLink = regexp.MustCompile(`^(.*/actions/runs/(\d+))/jobs/\d+$`)
	jobName = regexp.MustCompile(`^(.*?) / .* \((\w+)\)$`)
)

// check converts a status. A warning passes from Gitea 1.25. An older server
// refuses to merge over one, and shows that by making it the combined state.
func (c *Client) check(status wireStatus, combined string) pr.Check {
	check := pr.Check{
		Status: true, Name: status.Context, State: pr.CheckState(strings.ToUpper(status.Status)),
		Description: status.Description, URL: status.URL, Started: status.CreatedAt, Creator: status.Creator.actor(),
	}
	switch {
	case status.Status == "warning" && combined == "warning":
		check.State = pr.Failure
	case status.Status == "warning":
		check.State = pr.Neutral
	}
	if strings.HasPrefix(check.URL, "/") {
		check.URL = c.url.Scheme + "://" + c.host + check.URL
	}
	link, name := runLink.FindStringSubmatch(check.URL), jobName.FindStringSubmatch(check.Name)
	if link == nil || name == nil || status.Creator.ID > 0 {
		return check
	}
	// This is a job of Actions. Only its description tells these states from pending and failed.
	id, _ := strconv.ParseInt(link[2], 10, 64)
	check.Run = pr.WorkflowRun{ID: id, URL: link[1], Workflow: name[1], Event: name[2]}
	check.State = cmp.Or(map[string]pr.CheckState{"Has started running": pr.InProgress, "Has been cancelled": pr.Cancelled}[check.Description], check.State)
	return check
}

// Published implements [forge.Forge].
func (c *Client) Published(ctx context.Context, step plan.Status) (plan.Status, pr.Actor, error) {
	checks, err := c.readChecks(ctx, step.Repo, step.Commit)
	for _, check := range checks {
		if check.Name != step.Name {
			continue
		}
		if check.Creator == (pr.Actor{}) { // Gitea does not name its Actions account.
			check.Creator = pr.Actor{Login: strings.ToLower(c.name) + "-actions", Bot: true}
		}
		return plan.Status{State: check.State, Description: check.Description}, check.Creator, nil
	}
	return plan.Status{}, pr.Actor{}, err
}

// Alerts implements [forge.Forge]. Gitea has no code scanning.
func (*Client) Alerts(context.Context, pr.Repo, int) pr.Fact[[]pr.Alert] {
	return pr.Known[[]pr.Alert](nil)
}

// Jobs implements [forge.Forge]. A run's jobs are among the checks, under other names than the API gives them.
func (c *Client) Jobs(context.Context, pr.Repo, int64) ([]pr.Job, error) {
	return nil, fmt.Errorf("%s does not say which runner has a check: %w", c.name, errors.ErrUnsupported)
}
