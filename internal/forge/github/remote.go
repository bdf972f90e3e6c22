package github

import (
	"net/url"
	"os"
	"strings"

	"pullgate/internal/pr"
)

// GitRemote returns where git finds a repository, and the token for that place.
// It lies beside the API, so an overridden endpoint's token never goes to github.com.
func (c *Client) GitRemote(repo pr.Repo) (address, token string) {
	server := url.URL{Scheme: c.endpoint.REST.Scheme, Host: c.endpoint.REST.Host}
	var enterprise bool
	if server.Path, enterprise = strings.CutSuffix(c.endpoint.REST.Path, "api/v3/"); !enterprise {
		server.Host = strings.TrimPrefix(server.Host, "api.")
	}
	named, err := url.Parse(os.Getenv("GITHUB_SERVER_URL"))
	if err == nil && strings.EqualFold(named.Host, c.endpoint.Host) && c.endpoint.Host != pr.DefaultHost && (named.Scheme == "https" || named.Scheme == server.Scheme) {
		server = url.URL{Scheme: named.Scheme, Host: named.Host, Path: named.Path}
	}
	return server.JoinPath(repo.Owner, repo.Name+".git").String(), c.endpoint.Token
}
