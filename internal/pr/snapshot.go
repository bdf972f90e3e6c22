// Package pr holds what is known of a pull request, and what is not.
//
// A [Snapshot] is read once, at one head commit, and then judged by pure
// functions. Every part that a forge can refuse is a [Fact], so a rule cannot
// reach a value without also receiving the reason why it may be missing.
//
// Snapshots are stored by users, so JSON names here are a stable format.
package pr

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"
)

// A Snapshot is one pull request as it was read at one head commit.
type Snapshot struct {
	Repo   Repo   `json:"repo"`
	Number int    `json:"number"`
	Title  string `json:"title"`
	Body   string `json:"body"`
	URL    string `json:"url"`
	State  State  `json:"state"`
	Author Actor  `json:"author"`
	Head   Ref    `json:"head"`
	Base   Ref    `json:"base"`
	// BaseTip is the base branch's newest commit, if known. Base.SHA may lag it.
	BaseTip string `json:"base_tip,omitempty"`
	// StackBase is set for a pull request in one of GitHub's stacks. The stack merges into that branch, under its rules.
	StackBase string `json:"stack_base,omitempty"`
	// HeadRepo is the "owner/name" that holds the head branch; empty once deleted.
	HeadRepo string `json:"head_repo"`
	Fork     bool   `json:"fork"`
	// Dialect describes the forge that it was read from.
	Dialect Dialect `json:"dialect,omitzero"`

	// Viewer is the account whose token did the reading, and Permission its role.
	Viewer     Fact[Actor]      `json:"viewer,omitzero"`
	Permission Fact[Permission] `json:"permission,omitzero"`

	Draft     Fact[bool]      `json:"draft,omitzero"`
	CreatedAt Fact[time.Time] `json:"created_at,omitzero"`
	UpdatedAt Fact[time.Time] `json:"updated_at,omitzero"`
	Activity  Fact[Activity]  `json:"activity,omitzero"`
	Files     Fact[[]File]    `json:"files,omitzero"`

	// Parents are the open pull requests whose branch is this one's base. They may be left unread if the base is long-lived.
	Parents Fact[[]Dependency] `json:"parents,omitzero"`
	// Dependencies are those that the forge itself records, and DependsOn those that the description names.
	Dependencies Fact[[]Dependency] `json:"dependencies,omitzero"`
	DependsOn    Fact[[]Dependency] `json:"depends_on,omitzero"`

	Mergeability Fact[Mergeability] `json:"mergeability,omitzero"`
	Conflicts    Fact[[]string]     `json:"conflicts,omitzero"`
	Queue        Fact[Queue]        `json:"queue,omitzero"`
	MergeOptions Fact[MergeOptions] `json:"merge_options,omitzero"`
	BehindBy     Fact[int]          `json:"behind_by,omitzero"`
	Rulesets     Fact[BranchRules]  `json:"rulesets,omitzero"`
	Protection   Fact[BranchRules]  `json:"protection,omitzero"`

	Checks Fact[[]Check] `json:"checks,omitzero"`
	Suites Fact[[]Suite] `json:"suites,omitzero"`
	Alerts Fact[[]Alert] `json:"alerts,omitzero"`

	ReviewDecision Fact[ReviewDecision] `json:"review_decision,omitzero"`
	// Reviews, Threads and Comments are oldest first.
	Reviews  Fact[[]Review]  `json:"reviews,omitzero"`
	Requests Fact[[]Request] `json:"requests,omitzero"`
	Threads  Fact[[]Thread]  `json:"threads,omitzero"`
	Comments Fact[[]Comment] `json:"comments,omitzero"`
	// CodeOwners is the text of the base branch's CODEOWNERS; empty without one.
	CodeOwners Fact[string] `json:"code_owners,omitzero"`

	Labels Fact[Labels] `json:"labels,omitzero"`
	// Labellings are oldest first.
	Labellings Fact[[]Labelling] `json:"labellings,omitzero"`
	// Retargets are oldest first. Only automatic merging reads them.
	Retargets Fact[[]Retarget] `json:"retargets,omitzero"`
	// Pushes are oldest first. They are read only where an override needs them.
	Pushes Fact[[]Push] `json:"pushes,omitzero"`
	// Templates are the texts of the repository's pull request templates.
	Templates Fact[[]string] `json:"templates,omitzero"`
	// Closes are the issues that the forge has linked. Issues are those read in full.
	Closes Fact[[]IssueRef] `json:"closes,omitzero"`
	Issues Fact[[]Issue]    `json:"issues,omitzero"`
	// Permissions holds the roles that were looked up, by [Actor.String].
	Permissions map[string]Fact[Permission] `json:"permissions,omitempty"`
	// PolicyChange is set only if the policy's files change. It is read for publishing, and where the policy has locks.
	PolicyChange Fact[PolicyChange] `json:"policy_change,omitzero"`
}

// A PolicyChange is what a pull request does to pullgate's own policy.
type PolicyChange struct {
	// Fault says why the policy would not load after the merge.
	Fault string `json:"fault,omitempty"`
	// Repairs says that it does not load now, and would then.
	Repairs bool `json:"repairs,omitempty"`
	// Ignored holds its attempts to change a locked value.
	Ignored []LockedChange `json:"ignored,omitempty"`
}

// A LockedChange is an attempt to change a locked value of the policy.
type LockedChange struct {
	Key string `json:"key"`
	// Note says where it is, and names the lock.
	Note string `json:"note"`
}

// Ref names the pull request.
func (s *Snapshot) Ref() IssueRef { return IssueRef{Repo: s.Repo, Number: s.Number} }

// Rules returns what rulesets and classic protection demand together.
// With an error it holds what could be read.
func (s *Snapshot) Rules() (BranchRules, error) {
	rulesets, err := s.Rulesets.Get()
	protection, protectionErr := s.Protection.Get()
	if err == nil {
		err = protectionErr
	}
	return rulesets.And(protection), err
}

// RulesBranch returns the branch whose rules apply.
func (s *Snapshot) RulesBranch() string { return cmp.Or(s.StackBase, s.Base.Name) }

// BaseCommit returns the newest commit of the base branch that is known.
func (s *Snapshot) BaseCommit() string { return cmp.Or(s.BaseTip, s.Base.SHA) }

// State says whether a pull request is still open.
type State string

// The states of a pull request.
const (
	Open   State = "OPEN"
	Closed State = "CLOSED"
	Merged State = "MERGED"
)

// A Ref is a branch and the commit that it pointed to.
type Ref struct {
	Name string `json:"name"`
	SHA  string `json:"sha"`
}

// IsCommit reports whether a text is a whole commit id, of SHA-1 or SHA-256.
func IsCommit(text string) bool {
	return (len(text) == 40 || len(text) == 64) && strings.Trim(text, "0123456789abcdef") == ""
}

// Short abbreviates a commit id.
func Short(sha string) string { return sha[:min(len(sha), 7)] }

// A File is one changed file.
type File struct {
	Path string `json:"path"`
	// OldPath is where a renamed file was. It is empty if that could not be read.
	OldPath   string `json:"old_path,omitempty"`
	Change    Change `json:"change"`
	Additions int    `json:"additions"`
	Deletions int    `json:"deletions"`
}

// Paths returns the file's path, and its old one if it was moved. A rule about paths must see both.
func (f File) Paths() []string {
	if f.OldPath == "" {
		return []string{f.Path}
	}
	return []string{f.Path, f.OldPath}
}

// ChangedPaths returns the paths of the changed files, with both names of a moved one.
// With an error it holds those that were read.
func (s *Snapshot) ChangedPaths() (paths []string, err error) {
	files, err := s.Files.Get()
	for _, file := range files {
		if paths = append(paths, file.Paths()...); err == nil && file.Change == Renamed && file.OldPath == "" {
			err = fmt.Errorf("the old name of %s could not be read", file.Path)
		}
	}
	return paths, err
}

// Change is what happened to a file.
type Change string

// The changes that a forge reports.
const (
	Added    Change = "ADDED"
	Deleted  Change = "DELETED"
	Modified Change = "MODIFIED"
	Renamed  Change = "RENAMED"
)

// UsesQueue reports whether the base branch takes pull requests only through a merge queue.
func (s *Snapshot) UsesQueue() bool {
	rules, _ := s.Rules()
	queue, _ := s.Queue.Get()
	return queue.Enabled || rules.Has(RuleMergeQueue)
}

// MergeMethods returns the methods that both the repository and the branch rules allow, the preferred one first.
func (s *Snapshot) MergeMethods() ([]MergeMethod, error) {
	rules, _ := s.Rules()
	options, err := s.MergeOptions.Get()
	return slices.DeleteFunc(slices.Clone(options.Methods), func(method MergeMethod) bool {
		return slices.Contains(rules.BannedMethods, method) || method == MergeCommit && rules.Has(RuleLinearHistory)
	}), err
}
