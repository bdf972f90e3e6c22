package pr

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// The names of the forges.
const (
	GitHub  = "GitHub"
	Gitea   = "Gitea"
	Forgejo = "Forgejo"
)

// A Dialect is what a judge needs to know about the forge that holds a pull
// request. The zero Dialect is GitHub's, so a snapshot that names none reads as one from GitHub.
//
// The fields hold what differs from one server to the next. What is the same
// on every server of one name is in [Conventions].
type Dialect struct {
	// Name is what messages call the forge, such as "Gitea".
	Name string `json:"name,omitempty"`
	// URL is the server's web address as the user configured it, with no final slash.
	URL string `json:"url,omitempty"`
}

// String returns the forge's name.
func (d Dialect) String() string { return cmp.Or(d.Name, GitHub) }

// IsGitHub reports whether the forge is GitHub or GitHub Enterprise.
func (d Dialect) IsGitHub() bool { return d.String() == GitHub }

// Conventions are the paths and formats that all servers of one forge share.
type Conventions struct {
	// CodeOwners lists where the forge looks for that file. The first that exists counts.
	CodeOwners []string
	// RegexOwners says that the patterns in CODEOWNERS are regular expressions.
	RegexOwners bool
	// GlobChecks says that the names of required checks are glob patterns.
	GlobChecks bool
	// ResolvesThreads says that every version's API can resolve a thread.
	ResolvesThreads bool
	// Suggestions says that a comment can hold code that is committed with a click.
	Suggestions bool
	// Workflows is the folder of the forge's CI workflows.
	Workflows string
	// NoReply is the subdomain of the email addresses that the forge makes up for its accounts.
	NoReply string
	// PullPath is the part of a pull request's URL before its number.
	PullPath string
}

// Conventions returns the forge's conventions.
func (d Dialect) Conventions() Conventions {
	if d.IsGitHub() {
		return Conventions{
			CodeOwners:      []string{".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS"},
			ResolvesThreads: true, Suggestions: true, Workflows: ".github/workflows", NoReply: "users.noreply", PullPath: "pull",
		}
	}
	gitea := Conventions{
		CodeOwners:  []string{"CODEOWNERS", "docs/CODEOWNERS", ".gitea/CODEOWNERS", ".forgejo/CODEOWNERS"},
		RegexOwners: true, GlobChecks: true, Workflows: ".gitea/workflows", NoReply: "noreply", PullPath: "pulls",
	}
	if d.Name == Forgejo {
		gitea.Workflows = ".forgejo/workflows"
	}
	return gitea
}

// RepoURL returns a repository's web address.
func (d Dialect) RepoURL(repo Repo) string {
	return cmp.Or(d.URL, "https://"+cmp.Or(repo.Host, DefaultHost)) + "/" + repo.String()
}

// PullURL returns a pull request's web address.
func (d Dialect) PullURL(pull IssueRef) string {
	return d.RepoURL(pull.Repo) + "/" + d.Conventions().PullPath + "/" + strconv.Itoa(pull.Number)
}

// MatchesCheck reports whether the name in a branch rule covers a check. In
// Gitea's patterns a slash is an ordinary character, so "*" matches "CI / test".
func (d Dialect) MatchesCheck(required, name string) bool {
	if d.IsGitHub() {
		return required == name
	}
	hideSlashes := func(text string) string { return strings.ReplaceAll(text, "/", "\x00") }
	matched, err := doublestar.Match(hideSlashes(required), hideSlashes(name))
	if err != nil {
		return required == name
	}
	return matched
}
