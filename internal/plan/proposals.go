package plan

import (
	"fmt"

	"pullgate/internal/pr"
)

// StartBranch points one of pullgate's own branches at the tip of another. Whatever it held is dropped.
type StartBranch struct {
	Repo   pr.Repo `json:"repo"`
	Branch string  `json:"branch"`
	From   string  `json:"from"`
}

// CommitFile commits one file to a branch, provided that the file still holds Was.
type CommitFile struct {
	Repo    pr.Repo `json:"repo"`
	Branch  string  `json:"branch"`
	Path    string  `json:"path"`
	Content string  `json:"content"`
	// Was is empty for a new file.
	Was     string `json:"-"`
	Message string `json:"message"`
}

// OpenPull opens a pull request between two branches of one repository, unless there is one.
type OpenPull struct {
	Repo  pr.Repo `json:"repo"`
	Head  string  `json:"head"`
	Base  string  `json:"base"`
	Title string  `json:"title"`
	Body  string  `json:"body"`
}

func (StartBranch) Kind() string { return "start-branch" }
func (CommitFile) Kind() string  { return "commit-file" }
func (OpenPull) Kind() string    { return "open-pull" }

func (StartBranch) Effect() Effect { return Effect{} }
func (CommitFile) Effect() Effect  { return Effect{} }
func (OpenPull) Effect() Effect    { return Effect{} }

func (s StartBranch) String() string {
	return fmt.Sprintf("start the branch %s from %s", s.Branch, s.From)
}
func (s CommitFile) String() string { return fmt.Sprintf("commit %s to %s", s.Path, s.Branch) }
func (s OpenPull) String() string {
	return fmt.Sprintf("open a pull request from %s into %s", s.Head, s.Base)
}

func (s OpenPull) Words() string { return Visible(s.Body) }
