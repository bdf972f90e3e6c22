package plan

import (
	"fmt"

	"pullgate/internal/pr"
	"pullgate/internal/render"
)

// Merge merges a pull request, provided that its head is still the commit. It gives
// no message, so the forge uses the repository's own and credits the authors.
type Merge struct {
	On     pr.IssueRef    `json:"on"`
	Commit string         `json:"commit"`
	Method pr.MergeMethod `json:"method"`
}

// Enqueue adds a pull request to the merge queue, provided that its head is still the commit.
type Enqueue struct {
	On     pr.IssueRef `json:"on"`
	Commit string      `json:"commit"`
}

// UpdateBranch merges the base into a pull request's branch, whose head is the commit.
type UpdateBranch struct {
	On     pr.IssueRef `json:"on"`
	Commit string      `json:"commit"`
}

// Rerun runs the failed jobs of a check's workflow again.
type Rerun struct {
	On     pr.IssueRef    `json:"on"`
	Commit string         `json:"commit"`
	Check  string         `json:"check"`
	Run    pr.WorkflowRun `json:"run"`
}

// Retarget changes a pull request's base.
type Retarget struct {
	On   pr.IssueRef `json:"on"`
	Base string      `json:"base"`
}

// DeleteBranch deletes a merged pull request's branch.
type DeleteBranch struct {
	Repo   pr.Repo `json:"repo"`
	Branch string  `json:"branch"`
}

func (Merge) Kind() string        { return "merge" }
func (Enqueue) Kind() string      { return "enqueue" }
func (UpdateBranch) Kind() string { return "update-branch" }
func (Rerun) Kind() string        { return "rerun" }
func (Retarget) Kind() string     { return "retarget" }
func (DeleteBranch) Kind() string { return "delete-branch" }

func (Merge) Effect() Effect        { return Effect{Irreversible: true, Pinned: true} }
func (Enqueue) Effect() Effect      { return Effect{Irreversible: true, Pinned: true} }
func (UpdateBranch) Effect() Effect { return Effect{} }
func (Rerun) Effect() Effect        { return Effect{} }
func (Retarget) Effect() Effect     { return Effect{} }
func (DeleteBranch) Effect() Effect { return Effect{} }

func (s Merge) String() string {
	return fmt.Sprintf("merge %s at %s (%s)", s.On, pr.Short(s.Commit), render.Constant(s.Method))
}

func (s Enqueue) String() string {
	return fmt.Sprintf("add %s at %s to the merge queue", s.On, pr.Short(s.Commit))
}

func (s UpdateBranch) String() string { return "update the branch of " + s.On.String() }
func (s Rerun) String() string        { return fmt.Sprintf("run %s again on %s", s.Check, s.On) }
func (s Retarget) String() string     { return fmt.Sprintf("change the base of %s to %s", s.On, s.Base) }
func (s DeleteBranch) String() string { return "delete the branch " + s.Branch }
