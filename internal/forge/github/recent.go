package github

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"pullgate/internal/forge"
	"pullgate/internal/pr"
)

// RecentPulls implements [forge.Forge].
func (c *Client) RecentPulls(ctx context.Context, repo pr.Repo, states []pr.State, enough func([]forge.PullSummary) bool) ([]forge.PullSummary, error) {
	variables := repoVariables(repo)
	variables["states"] = states
	var seen []forge.PullSummary
	pulls, err := collect(variables, func() (*connection[wireSummary], error) {
		var data struct {
			Repository struct{ PullRequests *connection[wireSummary] }
		}
		err := c.query(ctx, "RecentPulls", variables, &data)
		page := data.Repository.PullRequests
		if page != nil && !slices.Contains(page.Nodes, nil) {
			for _, node := range page.Nodes {
				seen = append(seen, node.summary())
			}
			page.PageInfo.HasNextPage = page.PageInfo.HasNextPage && len(seen) > 0 && !enough(seen)
		}
		return page, err
	}, func(node *wireSummary) (forge.PullSummary, bool) { return node.summary(), true })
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

// Dialect implements [forge.Forge].
func (*Client) Dialect() pr.Dialect { return pr.Dialect{} }
