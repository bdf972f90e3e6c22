package github

import (
	"testing"

	"pullgate/internal/pr"
)

func TestGitLiesBesideTheAPI(t *testing.T) {
	for _, test := range []struct{ api, server, want string }{
		{"https://api.github.com", "https://github.com", "https://github.com"},
		{"http://127.0.0.1:8080", "", "http://127.0.0.1:8080"},
		{"http://127.0.0.1:8080", "https://github.com", "http://127.0.0.1:8080"},
		{"https://api.example.com/api/v3", "", "https://api.example.com"},
		{"https://api.acme.ghe.com", "", "https://acme.ghe.com"},
		{"https://gateway.example.com", "https://git.example.com", "https://git.example.com"},
		{"https://git.example.com/api/v3", "http://git.example.com", "https://git.example.com"},
	} {
		for name, value := range map[string]string{
			"GITHUB_API_URL": test.api, "GITHUB_GRAPHQL_URL": "", "GITHUB_SERVER_URL": test.server,
			"GH_HOST": "", "GH_TOKEN": "token", "GH_CONFIG_DIR": t.TempDir(),
		} {
			t.Setenv(name, value)
		}
		endpoint, err := FindEndpoint(defaultHost())
		if got, _ := (&Client{endpoint: endpoint}).GitRemote(pr.Repo{Owner: "acme", Name: "shop"}); got != test.want+"/acme/shop.git" {
			t.Errorf("%+v: got %s: %v", test, got, err)
		}
	}
}
