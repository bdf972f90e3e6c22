package pr

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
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

func (r IssueRef) String() string { return fmt.Sprintf("%s#%d", r.Repo, r.Number) }

// An Issue is an issue that a pull request links to.
type Issue struct {
	IssueRef
	// Absent marks a number that the repository has no issue for.
	Absent   bool            `json:"absent,omitempty"`
	Title    string          `json:"title,omitempty"`
	Body     string          `json:"body,omitempty"`
	URL      string          `json:"url,omitempty"`
	Labels   Fact[Labels]    `json:"labels,omitzero"`
	Comments Fact[[]Comment] `json:"comments,omitzero"`
}

// Labels are the names of labels, whose letter case the forges ignore.
type Labels []string

// Has reports whether one of the labels has this name.
func (l Labels) Has(name string) bool {
	return slices.ContainsFunc(l, func(label string) bool { return strings.EqualFold(label, name) })
}

// A Labelling is the adding of a label.
type Labelling struct {
	Label string `json:"label"`
	By    Actor  `json:"by"`
	Moment
}

// A Mention is another pull request that refers to an issue.
type Mention struct {
	Number int    `json:"number"`
	Title  string `json:"title"`
	// Body is for checking a search's hit; it is not part of any result.
	Body string `json:"-"`
}
