package github

import (
	"cmp"
	"context"

	"pullgate/internal/pr"
)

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
