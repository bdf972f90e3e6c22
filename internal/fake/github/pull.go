package github

import "time"

// Pull is a pull request. The zero value is open and ready to merge: one small
// file, one passing check and one approval.
type Pull struct {
	Number    int       `json:"number,omitempty"` // default: the next free one
	Title     string    `json:"title,omitempty"`
	Body      string    `json:"body,omitempty"`
	Author    string    `json:"author,omitempty"` // default alice
	State     string    `json:"state,omitempty"`  // default OPEN
	Draft     bool      `json:"draft,omitempty"`
	Labels    []string  `json:"labels,omitempty"`
	Assignees []string  `json:"assignees,omitempty"`
	Comments  []Comment `json:"comments,omitempty"`
	Events    []Event   `json:"events,omitempty"`
	Closes    []string  `json:"closes,omitempty"`   // linked issues, as "#7" or "acme/docs#7"
	CreatedAt time.Time `json:"createdAt,omitzero"` // default: a day before UpdatedAt
	UpdatedAt time.Time `json:"updatedAt,omitzero"` // default: an hour ago

	Base                string `json:"base,omitempty"` // default: the default branch
	Head                string `json:"head,omitempty"` // default feature-N
	Fork                string `json:"fork,omitempty"` // the fork's owner; Ghost for a deleted fork
	MaintainerCanModify bool   `json:"maintainerCanModify,omitempty"`

	// Changing Files, or adding a message to Commits, pushes a new head, which
	// the server writes to HeadOID. Checks and statuses follow the head.
	Files    []File   `json:"files,omitempty"`
	Commits  []string `json:"commits,omitempty"`
	HeadOID  string   `json:"headOid,omitempty"`
	BehindBy int      `json:"behindBy,omitempty"` // grows when the base's files change
	// Conflicts lists paths that really conflict in git. Declare them before the
	// server starts.
	Conflicts []string `json:"conflicts,omitempty"`

	// These three follow from the rest of the world unless they are set.
	Mergeable      string `json:"mergeable,omitempty"`
	MergeState     string `json:"mergeState,omitempty"`
	ReviewDecision string `json:"reviewDecision,omitempty"` // None forces null
	// UnknownFor is how many reads find mergeability still UNKNOWN.
	UnknownFor    int    `json:"unknownFor,omitempty"`
	QueuePosition int    `json:"queuePosition,omitempty"` // from 1, when in the merge queue
	QueueState    string `json:"queueState,omitempty"`    // default QUEUED
	AutoMerge     string `json:"autoMerge,omitempty"`     // the method, when enabled

	Checks    []Check  `json:"checks,omitempty"`
	Suites    []Suite  `json:"suites,omitempty"` // those without runs; the others follow from Checks
	Statuses  []Status `json:"statuses,omitempty"`
	Reviews   []Review `json:"reviews,omitempty"`
	Requested []string `json:"requested,omitempty"` // logins, and teams as "acme/core"
	Threads   []Thread `json:"threads,omitempty"`
	Alerts    []Alert  `json:"alerts,omitempty"`

	// Broken names fields of PullRequest that fail for this one only.
	Broken []string `json:"broken,omitempty"`

	state *pullState
}

// File is a changed file. Give its Content for a real diff. Or give only
// Additions and Deletions, which are then reported as they are, over a one-line
// change in git.
type File struct {
	Path      string `json:"path"`
	Content   string `json:"content,omitempty"`
	Additions int    `json:"additions,omitempty"`
	Deletions int    `json:"deletions,omitempty"`
	Deleted   bool   `json:"deleted,omitempty"`
	OldPath   string `json:"oldPath,omitempty"` // for a rename
}

// Check is one attempt of a check run. List a re-run after the run it replaces.
type Check struct {
	ID         int       `json:"id,omitempty"`
	Name       string    `json:"name,omitempty"`       // default build
	Status     string    `json:"status,omitempty"`     // default COMPLETED
	Conclusion string    `json:"conclusion,omitempty"` // default SUCCESS, once completed
	App        string    `json:"app,omitempty"`        // default github-actions
	Workflow   string    `json:"workflow,omitempty"`   // default CI, for Actions
	Event      string    `json:"event,omitempty"`      // default pull_request, for Actions
	Title      string    `json:"title,omitempty"`
	Summary    string    `json:"summary,omitempty"`
	URL        string    `json:"url,omitempty"`
	StartedAt  time.Time `json:"startedAt,omitzero"` // by default runs follow each other; null until one starts
}

// Suite is a check suite without runs. The zero value is a workflow that waits
// for a maintainer's approval.
type Suite struct {
	Status     string `json:"status,omitempty"`     // default COMPLETED
	Conclusion string `json:"conclusion,omitempty"` // default ACTION_REQUIRED, once completed
	App        string `json:"app,omitempty"`        // default github-actions
	Workflow   string `json:"workflow,omitempty"`   // default CI, for Actions
	Event      string `json:"event,omitempty"`      // default pull_request, for Actions
}

// Status is a commit status. A later one hides an earlier one of its context.
type Status struct {
	ID          int       `json:"id,omitempty"`
	Context     string    `json:"context"`
	State       string    `json:"state,omitempty"` // default SUCCESS
	Description string    `json:"description,omitempty"`
	URL         string    `json:"url,omitempty"`
	Creator     string    `json:"creator,omitempty"` // default ci[bot]
	Commit      string    `json:"commit,omitempty"`  // by default it follows the head
	CreatedAt   time.Time `json:"createdAt,omitzero"`
}

// Review is a review. List them oldest first.
type Review struct {
	ID          int       `json:"id,omitempty"`
	Author      string    `json:"author,omitempty"` // default bob
	State       string    `json:"state,omitempty"`  // default APPROVED
	Body        string    `json:"body,omitempty"`
	Commit      string    `json:"commit,omitempty"` // default: the head at that time
	Editor      string    `json:"editor,omitempty"`
	Minimized   bool      `json:"minimized,omitempty"`
	SubmittedAt time.Time `json:"submittedAt,omitzero"`
}

// Thread is a review thread.
type Thread struct {
	ID         int       `json:"id,omitempty"`
	Path       string    `json:"path,omitempty"` // default: the first changed file
	Line       int       `json:"line,omitempty"` // default 1
	StartLine  int       `json:"startLine,omitempty"`
	Side       string    `json:"side,omitempty"`   // default RIGHT
	Commit     string    `json:"commit,omitempty"` // default: the head at that time
	Resolved   bool      `json:"resolved,omitempty"`
	ResolvedBy string    `json:"resolvedBy,omitempty"` // default: the author of the pull request
	Resolution string    `json:"resolution,omitempty"` // ADDRESSED, INVALID or WONT_FIX
	Outdated   bool      `json:"outdated,omitempty"`
	Comments   []Comment `json:"comments,omitempty"` // default: one from bob
}

// Alert is a code-scanning alert.
type Alert struct {
	ID       int    `json:"id,omitempty"`
	Rule     string `json:"rule,omitempty"`
	Severity string `json:"severity,omitempty"` // critical, high (the default), medium, low; or error, warning, note
	State    string `json:"state,omitempty"`    // default open
	Tool     string `json:"tool,omitempty"`     // default CodeQL
	Message  string `json:"message,omitempty"`
	Path     string `json:"path,omitempty"`
	Line     int    `json:"line,omitempty"`
}
