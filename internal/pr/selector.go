package pr

import (
	"fmt"
	"net/url"
	"strconv"
	"strings"
)

// DefaultHost is the host of a repository that names none.
const DefaultHost = "github.com"

// A Repo names a repository. An empty Host is one that is not yet decided.
type Repo struct {
	Host  string `json:"host"`
	Owner string `json:"owner"`
	Name  string `json:"name"`
}

// String returns "owner/name".
func (r Repo) String() string { return r.Owner + "/" + r.Name }

// Qualified returns the repository as gh's --repo flag takes it.
func (r Repo) Qualified() string {
	if r.Host == "" || r.Host == DefaultHost {
		return r.String()
	}
	return r.Host + "/" + r.String()
}

// Is reports whether both name one repository. The forges ignore letter case.
func (r Repo) Is(other Repo) bool { return strings.EqualFold(r.Qualified(), other.Qualified()) }

// ParseRepo reads "owner/name", "host/owner/name", or a web or git URL.
func ParseRepo(text string) (Repo, error) {
	path, host := text, ""
	if parsed, ok := parseURL(text); ok {
		path, host = parsed.Path, hostOf(parsed)
	}
	parts := strings.Split(strings.TrimSuffix(strings.Trim(path, "/"), ".git"), "/")
	if len(parts) == 3 && host == "" {
		host, parts = strings.ToLower(parts[0]), parts[1:]
	}
	if len(parts) != 2 || !isName(parts[0]) || !isName(parts[1]) {
		return Repo{}, fmt.Errorf("%q is not a repository: write OWNER/REPO or HOST/OWNER/REPO", text)
	}
	return Repo{Host: host, Owner: parts[0], Name: parts[1]}, nil
}

// A Selector is a pull request as a user names it. The zero Selector is the
// current branch's.
type Selector struct {
	// Repo is zero unless the selector names one.
	Repo   Repo
	Number int
	// Branch is "name" or "owner:name".
	Branch string
}

// ParseSelector reads 123, #123, owner/repo#123, a pull request's URL or a branch.
func ParseSelector(text string) (Selector, error) {
	text = strings.TrimSpace(text)
	if text == "" {
		return Selector{}, fmt.Errorf("an empty argument names no pull request")
	}
	if strings.Contains(text, "://") {
		return parsePullURL(text)
	}
	if host, _, _ := strings.Cut(text, "/"); strings.Contains(host, ".") {
		if selector, err := parsePullURL("https://" + text); err == nil {
			return selector, nil
		}
	}
	if digits := strings.TrimPrefix(text, "#"); isDigits(digits) {
		return numbered(Repo{}, digits)
	}
	if name, digits, ok := strings.Cut(text, "#"); ok && isDigits(digits) {
		if repo, err := ParseRepo(name); err == nil {
			return numbered(repo, digits)
		}
	}
	return Selector{Branch: text}, nil
}

func parsePullURL(text string) (Selector, error) {
	if parsed, ok := parseURL(text); ok {
		parts := strings.Split(strings.Trim(parsed.Path, "/"), "/")
		if len(parts) >= 4 && (parts[2] == "pull" || parts[2] == "pulls") && isName(parts[0]) && isName(parts[1]) {
			if digits := strings.TrimSuffix(strings.TrimSuffix(parts[3], ".diff"), ".patch"); isDigits(digits) {
				return numbered(Repo{Host: hostOf(parsed), Owner: parts[0], Name: parts[1]}, digits)
			}
		}
	}
	return Selector{}, fmt.Errorf("%q is not a pull request's URL, which looks like https://HOST/OWNER/REPO/pull/123", text)
}

func numbered(repo Repo, digits string) (Selector, error) {
	number, err := strconv.ParseInt(digits, 10, 32)
	if err != nil || number < 1 {
		return Selector{}, fmt.Errorf("%s is not a pull request's number", digits)
	}
	return Selector{Repo: repo, Number: int(number)}, nil
}

// parseURL also takes git's "user@host:path".
func parseURL(text string) (*url.URL, bool) {
	if !strings.Contains(text, "://") {
		host, path, ok := strings.Cut(text, ":")
		if !ok || strings.Contains(host, "/") || strings.Count(strings.Trim(path, "/"), "/") != 1 {
			return nil, false
		}
		text = "ssh://" + host + "/" + path
	}
	parsed, err := url.Parse(text)
	return parsed, err == nil && parsed.Host != ""
}

// hostOf keeps a web URL's port, which the API shares, and drops any other.
func hostOf(address *url.URL) string {
	host := address.Hostname()
	if strings.HasPrefix(address.Scheme, "http") {
		host = address.Host
	}
	host = strings.ToLower(host)
	if host == "www."+DefaultHost || host == "ssh."+DefaultHost {
		return DefaultHost
	}
	return host
}

func isDigits(text string) bool {
	return text != "" && strings.Trim(text, "0123456789") == ""
}

func isName(text string) bool {
	const allowed = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-"
	return strings.Trim(text, ".") != "" && strings.Trim(text, allowed) == ""
}

// ParseNumber reads 123 or #123, and no name that could lead to another repository.
func ParseNumber(text string) (int, error) {
	number, err := strconv.ParseUint(strings.TrimPrefix(text, "#"), 10, 31)
	if err != nil || number == 0 {
		return 0, fmt.Errorf("%q is not a pull request's number", text)
	}
	return int(number), nil
}
