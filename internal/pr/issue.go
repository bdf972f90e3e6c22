package pr

import (
	"fmt"
	"strconv"
)

// An IssueRef names an issue, in this repository or another.
type IssueRef struct {
	Repo   Repo `json:"repo"`
	Number int  `json:"number"`
}

// Is reports whether both name one issue.
func (r IssueRef) Is(other IssueRef) bool { return r.Number == other.Number && r.Repo.Is(other.Repo) }

// From returns "#N" as seen from the issue's own repository, and else "owner/name#N".
func (r IssueRef) From(repo Repo) string {
	if r.Repo.Is(repo) {
		return "#" + strconv.Itoa(r.Number)
	}
	return fmt.Sprintf("%s#%d", r.Repo, r.Number)
}
