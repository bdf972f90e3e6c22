package github

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
)

// Nothing here connects to the addresses that it finds.
func TestFindEndpoint(t *testing.T) {
	const tokens = "GH_TOKEN=public GH_ENTERPRISE_TOKEN=private "
	tests := []struct{ name, env, host, want string }{
		{"github.com", tokens, "github.com", "https://api.github.com/ https://api.github.com/graphql public"},
		{"GITHUB_TOKEN", "GITHUB_TOKEN=actions", "github.com", "https://api.github.com/graphql actions"},
		{"ghe.com", tokens + "GH_HOST=acme.ghe.com", "acme.ghe.com", "https://api.acme.ghe.com/ https://api.acme.ghe.com/graphql public"},
		// As in github.com/microsoft/vscode-pull-request-github/issues/1381.
		{"Enterprise Server", tokens + "GH_HOST=ghe.example", "ghe.example", "https://ghe.example/api/v3/ https://ghe.example/api/graphql private"},
		{"one override implies the other", tokens + "GITHUB_API_URL=https://ghe.example/api/v3", "ghe.example", "https://ghe.example/api/graphql public"},
		{"and the other way round", tokens + "GITHUB_GRAPHQL_URL=https://ghe.example/api/graphql", "ghe.example", "https://ghe.example/api/v3/ "},
		{"a port", tokens + "GH_HOST=ghe.example:8443", "ghe.example:8443", "https://ghe.example:8443/api/graphql private"},
		{"a stored login", "", "git.corp.example", "https://git.corp.example/api/graphql stored-token"},
		// As in github.com/Namchee/conventional-pr/issues/90.
		{"the Enterprise token stays off github.com", "GH_HOST=ghe.example GH_ENTERPRISE_TOKEN=private", "github.com", "no token for github.com"},
		{
			"so does an Enterprise runner's",
			"GITHUB_TOKEN=actions GITHUB_SERVER_URL=https://ghe.example GITHUB_API_URL=https://ghe.example/api/v3",
			"github.com", "its token is not sent there",
		},
		{"a stranger's host", tokens, "stranger.example", "not a known host"},
		{"a look-alike", tokens, "github.com.stranger.example", "not a known host"},
		{"no Enterprise token", "GH_HOST=ghe.example GH_TOKEN=public", "ghe.example", "set GH_ENTERPRISE_TOKEN"},
		{"a malformed override", tokens + "GH_HOST=github.com GITHUB_API_URL=ghe.example", "github.com", "GITHUB_API_URL must be a URL"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			// Without a PATH no gh is found, and so no keyring is asked.
			for name := range strings.FieldsSeq("PATH GH_PATH GH_HOST GH_TOKEN GITHUB_TOKEN GH_ENTERPRISE_TOKEN GITHUB_ENTERPRISE_TOKEN GITHUB_API_URL GITHUB_GRAPHQL_URL GITHUB_SERVER_URL") {
				t.Setenv(name, "")
			}
			t.Setenv("GH_CONFIG_DIR", filepath.Join("testdata", "gh"))
			for variable := range strings.FieldsSeq(test.env) {
				name, value, _ := strings.Cut(variable, "=")
				t.Setenv(name, value)
			}
			endpoint, err := FindEndpoint(test.host)
			got := fmt.Sprint(err)
			if err == nil {
				got = fmt.Sprintf("%s %s %s", endpoint.REST, endpoint.GraphQL, endpoint.Token)
			}
			if !strings.Contains(got, test.want) {
				t.Errorf("got %q, want %q", got, test.want)
			}
		})
	}
}
