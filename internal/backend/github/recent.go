package github

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"pullgate/internal/pr"
)

// A RecentPull is a pull request in a list of the latest.
type RecentPull struct {
	Number    int
	Head      string `json:"headRefOid"`
	UpdatedAt time.Time
	// MergedAt is zero unless it was merged.
	MergedAt time.Time
}

// RecentPulls lists pull requests in some states, the latest updated first,
// until enough says so. It is asked after each page.
func (c *Client) RecentPulls(ctx context.Context, repo pr.Repo, states []pr.State, enough func([]RecentPull) bool) ([]RecentPull, error) {
	variables := repoVariables(repo)
	variables["states"] = states
	var seen []RecentPull
	pulls, err := collect(variables, func() (*connection[RecentPull], error) {
		var data struct {
			Repository struct{ PullRequests *connection[RecentPull] }
		}
		err := c.query(ctx, "RecentPulls", variables, &data)
		page := data.Repository.PullRequests
		if page != nil && !slices.Contains(page.Nodes, nil) {
			for _, node := range page.Nodes {
				seen = append(seen, *node)
			}
			page.PageInfo.HasNextPage = page.PageInfo.HasNextPage && len(seen) > 0 && !enough(seen)
		}
		return page, err
	}, func(node *RecentPull) (RecentPull, bool) { return *node, true })
	if problem, ok := errors.AsType[*graphError](err); ok {
		err = explain(repo, problem)
	}
	return pulls, err
}

// Access says whose token this is, and its role in a repository: "" for an App's.
func (c *Client) Access(ctx context.Context, repo pr.Repo) (pr.Actor, pr.Permission, error) {
	var data struct {
		Viewer     struct{ Login string }
		Repository struct{ ViewerPermission pr.Permission }
	}
	err := c.queryRepo(ctx, repo, "Access", repoVariables(repo), &data)
	return pr.ParseActor(data.Viewer.Login), data.Repository.ViewerPermission, err
}

// Address says where the client's requests go, and where its token came from.
func (c *Client) Address() (api, tokenSource string) {
	return c.endpoint.REST.Redacted(), cmp.Or(c.endpoint.TokenSource, "its App")
}
