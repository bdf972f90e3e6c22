package gitea

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pullgate/internal/forge"
)

const teaConfig = `logins:
  - {name: other, url: "https://other.example", token: of-other}
  - {name: work, url: "https://work.example:3000/", token: of-work, ssh_host: ssh.work.example, default: true}
`

func setEnv(t *testing.T, tea string, variables string) {
	t.Helper()
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "GIT") || strings.HasPrefix(name, "GH_") || strings.HasPrefix(name, "FORGEJO_") {
			t.Setenv(name, "")
		}
	}
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("XDG_CONFIG_HOME", home)
	if err := os.Mkdir(filepath.Join(home, "tea"), 0o700); err != nil || os.WriteFile(filepath.Join(home, "tea", "config.yml"), []byte(tea), 0o600) != nil {
		t.Fatal("cannot write tea's file")
	}
	for variable := range strings.FieldsSeq(variables) {
		name, value, _ := strings.Cut(variable, "=")
		t.Setenv(name, value)
	}
}

func TestEachTokenGoesToItsOwnServer(t *testing.T) {
	const actions = "GITHUB_SERVER_URL=https://ci.example GITHUB_API_URL=https://ci.example/api/v1 "
	for _, test := range []struct{ name, tea, env, host, want string }{
		{"a port and a prefix", "", "GITEA_URL=http://Git.example:3000/code/ GITEA_TOKEN=a", "", "Gitea http://git.example:3000/code/api/v1 a"},
		{"no scheme", "", "GITEA_URL=git.example GITEA_TOKEN=a", "", "Gitea https://git.example/api/v1 a"},
		{"the API's address", "", "GITEA_URL=https://git.example:443/api/v1 GITEA_TOKEN=a", "git.example", "Gitea https://git.example/api/v1 a"},
		{"both", "", "GITEA_URL=a.example GITEA_TOKEN=a FORGEJO_URL=b.example FORGEJO_TOKEN=b", "b.example", "Forgejo https://b.example/api/v1 b"},
		{"the other's token", "", "GITEA_URL=a.example FORGEJO_URL=b.example FORGEJO_TOKEN=b", "a.example", "set GITEA_TOKEN"},
		{"GitHub's token", "", "GITEA_URL=a.example GH_TOKEN=h GITHUB_TOKEN=h", "", "set GITEA_TOKEN"},
		{"a stranger", "", "GITEA_URL=a.example GITEA_TOKEN=a", "a.example:8443", "set GITEA_URL"},
		{"a password", "", "GITEA_URL=https://me:secret@a.example GITEA_TOKEN=a", "", "GITEA_URL must look like"},
		{"tea's default", teaConfig, "GITEA_TOKEN=stray", "", "Gitea https://work.example:3000/api/v1 of-work"},
		{"tea's token", teaConfig, "GITEA_URL=other.example", "", "Gitea https://other.example/api/v1 of-other"},
		{"tea's token for https", teaConfig, "GITEA_URL=http://other.example", "", "set GITEA_TOKEN"},
		{"a neighbour's token", "", "GITEA_URL=a.example/old GITEA_TOKEN=a FORGEJO_URL=a.example/new", "", "set FORGEJO_TOKEN"},
		{"Gitea's Actions", "", actions + "GITHUB_TOKEN=job", "", "Gitea https://ci.example/api/v1 job"},
		{"Forgejo's Actions", "", actions + "FORGEJO_SERVER_URL=https://ci.example FORGEJO_TOKEN=job", "", "Forgejo https://ci.example/api/v1 job"},
		{"Actions and another server", "", actions + "GITEA_URL=a.example GITEA_TOKEN=a", "ci.example", "no token for ci.example"},
		{"GitHub's Actions", "", "GITHUB_SERVER_URL=https://github.com GITHUB_API_URL=https://api.github.com GH_TOKEN=h", "github.com", "not a known host"},
	} {
		t.Run(test.name, func(t *testing.T) {
			setEnv(t, test.tea, test.env)
			if test.host == "" {
				test.host = Provider{}.DefaultHost()
			}
			connected, err := Provider{}.Connect(test.host, forge.Options{})
			if err != nil {
				wantError(t, err, test.want)
				equal(t, "the error has a password", strings.Contains(err.Error(), "secret"), false)
				return
			}
			client := connected.(*Client)
			equal(t, "server", client.name+" "+client.api()+" "+client.token, test.want)
		})
	}
}

func TestAddressesLoseThePrefixAndGainTheWebPort(t *testing.T) {
	setEnv(t, teaConfig, "GITEA_URL=http://git.example:3000/code")
	for address, want := range map[string]string{
		"http://git.example:3000/code/acme/shop/pulls/7/files": "https://git.example:3000/acme/shop/pulls/7/files",
		"http://me:pw@git.example:3000/code/acme/shop.git":     "https://git.example:3000/acme/shop.git",
		"git@git.example:acme/shop.git":                        "https://git.example:3000/acme/shop.git",
		"ssh://git@ssh.work.example:2222/acme/shop.git":        "https://work.example:3000/acme/shop.git",
		"http://git.example:3000/codex/acme/shop":              "",
		"http://git.example/code/acme/shop":                    "",
		"git.example:3000/acme/shop":                           "",
		"acme/shop":                                            "",
	} {
		got, _ := Provider{}.PlainURL(address)
		equal(t, address, got, want)
	}
}
