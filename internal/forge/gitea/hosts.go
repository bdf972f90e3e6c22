package gitea

import (
	"cmp"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/goccy/go-yaml"

	"pullgate/internal/pr"
)

const loginCommand = "tea login add"

// A server is one that the user has set up, with its token.
type server struct {
	// name is [pr.Gitea] or [pr.Forgejo].
	name string
	url  *url.URL
	// host is the Host of the server's repositories, and sshHost the name in their SSH remotes.
	host, sshHost string
	token         string
	// urlSource and tokenSource say where the two came from, for messages.
	urlSource, tokenSource string
	// err says why the address cannot be used.
	err error
}

// servers lists what the environment names, and then tea's logins. The first is the default.
func servers() []server {
	var found []server
	for _, name := range []string{pr.Forgejo, pr.Gitea} {
		prefix := strings.ToUpper(name)
		if address := env(prefix + "_URL"); address != "" {
			found = append(found, newServer(name, address, prefix+"_URL").withToken(prefix+"_TOKEN"))
		}
	}
	if own, ok := actionsServer(); ok {
		found = append(found, own)
	}
	return append(found, teaLogins()...)
}

func (s server) dialect() pr.Dialect { return pr.Dialect{Name: s.name, URL: s.url.String()} }

func env(name string) string { return strings.TrimSpace(os.Getenv(name)) }

func newServer(name, address, source string) server {
	s := server{name: name, urlSource: source, url: &url.URL{}}
	if !strings.Contains(address, "://") {
		address = "https://" + address
	}
	parsed, err := url.Parse(address)
	if err != nil || parsed.Hostname() == "" || parsed.User != nil || parsed.Scheme != "https" && parsed.Scheme != "http" {
		// The address is not repeated, since it may hold a password.
		s.host, s.err = source, fmt.Errorf("%s must look like https://HOST, with an optional port and path, and no user name", source)
		return s
	}
	s.host, s.sshHost = webHost(parsed), strings.ToLower(parsed.Hostname())
	s.url = &url.URL{Scheme: parsed.Scheme, Host: s.host, Path: strings.TrimSuffix(strings.TrimRight(parsed.Path, "/"), "/api/v1")}
	return s
}

// webHost returns a URL's host, with its port unless that is the scheme's own.
func webHost(address *url.URL) string {
	usual := map[string]string{"http": ":80", "https": ":443"}[address.Scheme]
	return strings.TrimSuffix(strings.ToLower(address.Host), usual)
}

// withToken takes the first of the variables that is set.
func (s server) withToken(variables ...string) server {
	s.tokenSource = variables[0]
	if at := slices.IndexFunc(variables, func(name string) bool { return env(name) != "" }); at >= 0 {
		s.token, s.tokenSource = env(variables[at]), variables[at]
	}
	return s
}

// InActions reports whether this is a job of Gitea's or Forgejo's Actions.
func InActions() bool {
	_, in := actionsServer()
	return in
}

// actionsServer returns the server whose Actions job this is. Both runners also
// set GitHub's variables, in which the path of the API gives them away.
func actionsServer() (server, bool) {
	name := pr.Gitea
	switch {
	case env("FORGEJO_SERVER_URL") != "":
		name = pr.Forgejo
	case env("GITHUB_SERVER_URL") == "":
		return server{}, false
	case env("FORGEJO_ACTIONS") == "true":
		name = pr.Forgejo
	case env("GITEA_ACTIONS") != "true" && !strings.HasSuffix(strings.TrimRight(env("GITHUB_API_URL"), "/"), "/api/v1"):
		return server{}, false
	}
	source, tokens := "GITHUB_SERVER_URL", []string{"GH_TOKEN"}
	if env("FORGEJO_SERVER_URL") != "" {
		source = "FORGEJO_SERVER_URL"
	}
	for _, prefix := range []string{"GITEA", "FORGEJO"} {
		// With its own address, the token belongs to that server.
		if env(prefix+"_URL") == "" {
			tokens = append(tokens, prefix+"_TOKEN")
		}
	}
	return newServer(name, env(source), source).withToken(append(tokens, "GITHUB_TOKEN")...), true
}

// teaLogins reads the logins that tea has stored, with its default first.
func teaLogins() []server {
	var config struct {
		Logins []struct {
			URL, Token string
			SSHHost    string `yaml:"ssh_host"`
			Default    bool
		}
	}
	if data, err := readTeaConfig(); err != nil || yaml.Unmarshal(data, &config) != nil {
		return nil
	}
	var found []server
	for _, login := range config.Logins {
		const source = "tea's stored login"
		s := newServer(pr.Gitea, login.URL, source)
		sshHost, _, _ := strings.Cut(strings.ToLower(login.SSHHost), ":")
		s.token, s.tokenSource, s.sshHost = login.Token, source, cmp.Or(sshHost, s.sshHost)
		switch {
		case s.err != nil:
		case login.Default:
			found = slices.Insert(found, 0, s)
		default:
			found = append(found, s)
		}
	}
	return found
}

func readTeaConfig() ([]byte, error) {
	folder, _ := os.UserConfigDir()
	if folder = cmp.Or(env("XDG_CONFIG_HOME"), folder); folder != "" {
		if data, err := os.ReadFile(filepath.Join(folder, "tea", "config.yml")); err == nil {
			return data, nil
		}
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return nil, err
	}
	return os.ReadFile(filepath.Join(home, ".tea", "tea.yml"))
}

// serverFor returns the first server on a host. If that has no token, it takes
// one from another entry with the same address, such as tea's login. Another scheme or path may be another server.
func serverFor(host string) (server, bool) {
	onHost := slices.DeleteFunc(servers(), func(s server) bool { return !strings.EqualFold(s.host, host) })
	if len(onHost) == 0 {
		return server{}, false
	}
	chosen := onHost[0]
	if at := slices.IndexFunc(onHost, func(s server) bool { return s.token != "" && *s.url == *chosen.url }); at >= 0 {
		chosen.token, chosen.tokenSource = onHost[at].token, onHost[at].tokenSource
	}
	return chosen, true
}

// plainURL rewrites a web or git address on this server as https://HOST/OWNER/REPO
// and whatever follows: without the server's path prefix, and with its web port.
func (s server) plainURL(text string) (string, bool) {
	// git's short form, "user@host:owner/repo", is told from "host:port/owner/repo" by its one slash.
	if host, path, ok := strings.Cut(text, ":"); ok && !strings.Contains(host, "/") && strings.Count(strings.Trim(path, "/"), "/") == 1 && !strings.HasPrefix(path, "//") {
		text = "ssh://" + host + "/" + strings.TrimPrefix(path, "/")
	}
	address, err := url.Parse(text)
	switch {
	case err != nil || s.err != nil:
		return "", false
	case address.Scheme == "ssh":
		return "https://" + s.host + address.Path, strings.EqualFold(address.Hostname(), s.sshHost)
	}
	path, below := strings.CutPrefix(address.Path, s.url.Path+"/")
	return "https://" + s.host + "/" + path, below && webHost(address) == s.host
}
