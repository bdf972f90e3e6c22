package setup

import (
	"cmp"
	"fmt"
	"net/url"
	"regexp"
	"strings"

	"pullgate/internal/pr"
)

const placeholder = "OWNER/pullgate@SHA"

// An Action says where a workflow finds pullgate. Its fields are empty where they are not known.
type Action struct {
	// Server is a web address with no final slash. If it is empty, the repository is on the workflow's own server.
	Server string
	// Repo is "owner/name", and Ref a version or a commit.
	Repo, Ref string
}

var actionForm = regexp.MustCompile(`^(?:(https?://[\w.:/~-]+)/)?([\w.-]+/[\w.-]+)@([\w./+-]+)$`)

// ParseAction reads what follows "uses:" in a workflow.
func ParseAction(text string) (Action, error) {
	parts := actionForm.FindStringSubmatch(strings.TrimSpace(text))
	if parts == nil {
		return Action{}, fmt.Errorf("%q does not name an Action: write OWNER/REPO@REF, or https://HOST/OWNER/REPO@REF", text)
	}
	return Action{Server: parts[1], Repo: parts[2], Ref: parts[3]}, nil
}

func (a Action) String() string {
	return strings.TrimPrefix(a.Server+"/", "/") + a.short()
}

func (a Action) short() string { return cmp.Or(a.Repo, "OWNER/pullgate") + "@" + cmp.Or(a.Ref, "SHA") }

// IsPlaceholder reports whether a person still has to fill it in.
func (a Action) IsPlaceholder() bool { return a.Repo == "" || a.String() == placeholder }

func (a Action) host() string {
	address, err := url.Parse(a.Server)
	if err != nil {
		return ""
	}
	return address.Host
}

// DefaultAction returns the Action that new workflows use: the one that a workflow here already uses,
// or else this program's release. Failing both, it is a copy that the repository's owner has to make.
func (f Facts) DefaultAction() (action Action, needsCopy bool) {
	for _, step := range f.Steps() {
		if step.Action.Repo != "" && !step.Action.IsPlaceholder() {
			return step.Action, false
		}
	}
	// GitHub runs only actions from its own server, or from github.com.
	if home := f.Build.host(); f.Build.Repo != "" && (!f.Dialect.IsGitHub() || home == pr.DefaultHost || home == f.Repo.Host) {
		return f.Build, false
	}
	if f.Repo.Owner == "" {
		return Action{Ref: f.Build.Ref}, true
	}
	return Action{Repo: f.Repo.Owner + "/pullgate", Ref: cmp.Or(f.Build.Ref, "main")}, true
}

// spell returns the values of "uses" and "releases-from" for a workflow on this forge.
func (f Facts) spell(action Action) (uses, releasesFrom string) {
	if f.Dialect.IsGitHub() {
		if action.Server != "" && action.host() != cmp.Or(f.Repo.Host, pr.DefaultHost) {
			releasesFrom = action.Server + "/" + action.Repo
		}
		return action.short(), releasesFrom
	}
	// Without an address, Gitea would take the Action from another server, where that name could be a stranger's.
	action.Server = cmp.Or(action.Server, f.Dialect.URL, "https://HOST")
	releasesFrom, _, _ = strings.Cut(action.String(), "@")
	return action.String(), releasesFrom
}
