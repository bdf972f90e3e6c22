package links

import (
	"net/url"
	"strings"

	"pullgate/internal/pr"
)

// A Home is the repository in which a text was written. Short references are relative to it.
type Home struct {
	Repo    pr.Repo
	Dialect pr.Dialect
	// PublicURL is the server's address as its pages show it, which need not be the configured one.
	PublicURL string
}

// HomeOf returns the home of a pull request's texts.
func HomeOf(pull *pr.Snapshot) Home {
	home := Home{Repo: pull.Repo, Dialect: pull.Dialect}
	if end := strings.LastIndex(strings.ToLower(pull.URL), strings.ToLower("/"+pull.Repo.String()+"/")); end > 0 && end < len(pull.URL) {
		home.PublicURL = pull.URL[:end]
	}
	return home
}

// split returns the host and the path's segments of a URL on the home's forge,
// without the server's own path prefix. For any other URL it returns nothing.
func (h Home) split(address string) (host string, segments []string) {
	parsed, err := url.Parse(address)
	if err != nil {
		return "", nil
	}
	host = strings.TrimPrefix(strings.ToLower(parsed.Host), "www.")
	if h.Dialect.IsGitHub() {
		if host != pr.DefaultHost && !strings.EqualFold(host, h.Repo.Host) {
			return "", nil
		}
		return host, strings.Split(strings.Trim(parsed.Path, "/"), "/")
	}
	for _, server := range []string{h.Dialect.URL, h.PublicURL} {
		root, err := url.Parse(server)
		if err != nil || !strings.EqualFold(root.Host, parsed.Host) {
			continue
		}
		if rest, under := strings.CutPrefix(parsed.Path, root.Path+"/"); under {
			return h.Repo.Host, strings.Split(strings.Trim(rest, "/"), "/")
		}
	}
	return "", nil
}
