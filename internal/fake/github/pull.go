package github

import "time"

// Pull is a pull request. The zero value is open and ready to merge: one small
// file, one passing check and one approval.
type Pull struct {
	Number    int       `json:"number,omitzero"` // default: the next free one
	Title     string    `json:"title,omitzero"`
	Body      string    `json:"body,omitzero"`
	Author    string    `json:"author,omitzero"` // default alice
	State     string    `json:"state,omitzero"`  // default OPEN
	Draft     bool      `json:"draft,omitzero"`
	Labels    []string  `json:"labels,omitzero"`
	Assignees []string  `json:"assignees,omitzero"`
	Comments  []Comment `json:"comments,omitzero"`
	Events    []Event   `json:"events,omitzero"`
	Closes    []string  `json:"closes,omitzero"`    // linked issues, as "#7" or "acme/docs#7"
	CreatedAt time.Time `json:"createdAt,omitzero"` // default: a day before UpdatedAt
	UpdatedAt time.Time `json:"updatedAt,omitzero"` // default: an hour ago

	Base                string `json:"base,omitzero"`      // default: the default branch
	Head                string `json:"head,omitzero"`      // default feature-N
	StackBase           string `json:"stackBase,omitzero"` // the base of the stack that it is in
	Fork                string `json:"fork,omitzero"`      // the fork's owner; Ghost for a deleted fork
	MaintainerCanModify bool   `json:"maintainerCanModify,omitzero"`

	// Changing Files, or adding a message to Commits, pushes a new head, which
	// the server writes to HeadOID. Checks and statuses follow the head.
	Files    []File   `json:"files,omitzero"`
	Commits  []string `json:"commits,omitzero"`
	HeadOID  string   `json:"headOid,omitzero"`
	Twin     int      `json:"twin,omitzero"`     // a pull request whose head it shares, given the same Files and Commits
	BehindBy int      `json:"behindBy,omitzero"` // grows when the base's files change
	// Pusher makes the next push. The default is the author.
	Pusher string `json:"pusher,omitzero"`
	// MergedWith is the method of a merge through the API.
	MergedWith string `json:"mergedWith,omitzero"`
	// Conflicts lists paths that really conflict in git. Declare them before the
	// server starts.
	Conflicts []string `json:"conflicts,omitzero"`

	// These three follow from the rest of the world unless they are set.
	Mergeable      string `json:"mergeable,omitzero"`
	MergeState     string `json:"mergeState,omitzero"`
	ReviewDecision string `json:"reviewDecision,omitzero"` // None forces null
	// UnknownFor is how many reads find mergeability still UNKNOWN.
	UnknownFor    int    `json:"unknownFor,omitzero"`
	QueuePosition int    `json:"queuePosition,omitzero"` // from 1, when in the merge queue
	QueueState    string `json:"queueState,omitzero"`    // default QUEUED
	AutoMerge     string `json:"autoMerge,omitzero"`     // the method, when enabled

	Checks    []Check  `json:"checks,omitzero"`
	Suites    []Suite  `json:"suites,omitzero"` // those without runs; the others follow from Checks
	Statuses  []Status `json:"statuses,omitzero"`
	Reviews   []Review `json:"reviews,omitzero"`
	Requested []string `json:"requested,omitzero"` // logins, and teams as "acme/core"
	Threads   []Thread `json:"threads,omitzero"`
	Alerts    []Alert  `json:"alerts,omitzero"`

	// Broken names fields of PullRequest that fail for this one only.
	Broken []string `json:"broken,omitzero"`

	state *pullState
}

// File is a changed file. Give its Content for a real diff. Or give only
// Additions and Deletions, which are then reported as they are, over a one-line
// change in git.
type File struct {
	Path      string `json:"path"`
	Content   string `json:"content,omitzero"`
	Additions int    `json:"additions,omitzero"`
	Deletions int    `json:"deletions,omitzero"`
	Deleted   bool   `json:"deleted,omitzero"`
	OldPath   string `json:"oldPath,omitzero"` // for a rename
}

// Check is one attempt of a check run. List a re-run after the run it replaces.
type Check struct {
	ID         int       `json:"id,omitzero"`
	Name       string    `json:"name,omitzero"`       // default build
	Status     string    `json:"status,omitzero"`     // default COMPLETED
	Conclusion string    `json:"conclusion,omitzero"` // default SUCCESS, once completed
	App        string    `json:"app,omitzero"`        // default github-actions
	Workflow   string    `json:"workflow,omitzero"`   // default CI, for Actions
	Event      string    `json:"event,omitzero"`      // default pull_request, for Actions
	Run        int       `json:"run,omitzero"`        // its run's ID; by default a workflow has one run an event
	Runner     string    `json:"runner,omitzero"`
	Log        string    `json:"log,omitzero"`    // its output, for Actions
	Commit     string    `json:"commit,omitzero"` // by default it follows the head
	Title      string    `json:"title,omitzero"`
	Summary    string    `json:"summary,omitzero"`
	URL        string    `json:"url,omitzero"`
	StartedAt  time.Time `json:"startedAt,omitzero"` // by default runs follow each other; null until one starts
}

// Suite is a check suite without runs. The zero value is a workflow that waits
// for a maintainer's approval.
type Suite struct {
	Status     string `json:"status,omitzero"`     // default COMPLETED
	Conclusion string `json:"conclusion,omitzero"` // default ACTION_REQUIRED, once completed
	App        string `json:"app,omitzero"`        // default github-actions
	Workflow   string `json:"workflow,omitzero"`   // default CI, for Actions
	Event      string `json:"event,omitzero"`      // default pull_request, for Actions
	Run        int    `json:"run,omitzero"`
}

// Status is a commit status. A later one hides an earlier one of its context.
type Status struct {
	ID          int       `json:"id,omitzero"`
	Context     string    `json:"context"`
	State       string    `json:"state,omitzero"` // default SUCCESS
	Description string    `json:"description,omitzero"`
	URL         string    `json:"url,omitzero"`
	Creator     string    `json:"creator,omitzero"` // default ci[bot]
	Commit      string    `json:"commit,omitzero"`  // by default it follows the head
	CreatedAt   time.Time `json:"createdAt,omitzero"`
}

// Review is a review. List them oldest first.
type Review struct {
	ID          int       `json:"id,omitzero"`
	Author      string    `json:"author,omitzero"` // default bob
	State       string    `json:"state,omitzero"`  // default APPROVED
	Body        string    `json:"body,omitzero"`
	Commit      string    `json:"commit,omitzero"` // default: the head at that time
	Editor      string    `json:"editor,omitzero"`
	Minimized   bool      `json:"minimized,omitzero"`
	SubmittedAt time.Time `json:"submittedAt,omitzero"`
}

// Thread is a review thread.
type Thread struct {
	ID         int       `json:"id,omitzero"`
	Path       string    `json:"path,omitzero"` // default: the first changed file
	Line       int       `json:"line,omitzero"` // default 1
	StartLine  int       `json:"startLine,omitzero"`
	Side       string    `json:"side,omitzero"`   // default RIGHT
	Commit     string    `json:"commit,omitzero"` // default: the head at that time
	Resolved   bool      `json:"resolved,omitzero"`
	ResolvedBy string    `json:"resolvedBy,omitzero"` // default: the author of the pull request
	Resolution string    `json:"resolution,omitzero"` // ADDRESSED, INVALID or WONT_FIX
	Outdated   bool      `json:"outdated,omitzero"`
	Comments   []Comment `json:"comments,omitzero"` // default: one from bob
}

// Alert is a code-scanning alert.
type Alert struct {
	ID       int    `json:"id,omitzero"`
	Rule     string `json:"rule,omitzero"`
	Severity string `json:"severity,omitzero"` // critical, high (the default), medium, low; or error, warning, note
	State    string `json:"state,omitzero"`    // default open
	Tool     string `json:"tool,omitzero"`     // default CodeQL
	Message  string `json:"message,omitzero"`
	Path     string `json:"path,omitzero"`
	Line     int    `json:"line,omitzero"`
}
