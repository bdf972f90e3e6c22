package forge

import (
	"time"

	"pullgate/internal/policy"
	"pullgate/internal/pr"
)

// BatchSize is the most pull requests in one Read. A larger batch runs into
// GitHub's ten-second limit on a query.
const BatchSize = 10

// A Part is a piece of a snapshot that is asked for, and can fail, on its own.
type Part string

// The parts of a snapshot. Its title, description, state, author, head and base are always read.
const (
	Viewer       Part = "Viewer"
	Permission   Part = "Permission"
	MergeOptions Part = "MergeOptions"
	HeadRepo     Part = "HeadRepo"
	Draft        Part = "Draft"
	Updated      Part = "Updated"
	Files        Part = "Files"
	Mergeability Part = "Mergeability"
	Queue        Part = "Queue"
	Behind       Part = "Behind"
	Rulesets     Part = "Rulesets"
	Protection   Part = "Protection"
	Checks       Part = "Checks"
	Suites       Part = "Suites"
	Decision     Part = "Decision"
	Reviews      Part = "Reviews"
	Requests     Part = "Requests"
	Threads      Part = "Threads"
	Comments     Part = "Comments"
	Labels       Part = "Labels"
	Labellings   Part = "Labellings"
	Retargets    Part = "Retargets"
	Templates    Part = "Templates"
	Closes       Part = "Closes"
	Activity     Part = "Activity"
	Parents      Part = "Parents"
	Dependencies Part = "Dependencies"
	// CodeOwners is read only where that costs no request. Otherwise it is left unread.
	CodeOwners Part = "CodeOwners"
)

// Want says what to read.
type Want struct {
	Parts []Part
	// Files are paths on the default branch, read along with the pull requests.
	Files []string
	// OwnerFiles are paths on the default branch of the owner's [OwnerRepo], read in the same way.
	OwnerFiles []string
}

// OwnerRepo returns the repository that holds what all of an owner's repositories share.
func OwnerRepo(repo pr.Repo) pr.Repo {
	return pr.Repo{Host: repo.Host, Owner: repo.Owner, Name: policy.OrganisationRepo}
}

// A Batch is what one Read found.
type Batch struct {
	// Pulls are in the order asked for.
	Pulls []Outcome
	// Files holds those of the wanted files that exist.
	Files pr.Fact[map[string][]byte]
	// OwnerFiles is the same for the owner's. It is known and empty if the token sees no such repository.
	OwnerFiles pr.Fact[map[string][]byte]
}

// An Outcome is a pull request, or why there is none. A part that could not be
// read is not an error: that part is unknown.
type Outcome struct {
	Pull *pr.Snapshot
	Err  error
}

// Basics are enough of a pull request to tell whether a plan still fits it.
type Basics struct {
	// Head is a commit, and Base is a branch's name.
	Head, Base string
	State      pr.State
	Title      string
	// Comments counts those in the conversation.
	Comments int
}

// A Page is part of a list of pull requests.
type Page struct {
	Pulls []pr.Selector
	// Total is the length of the whole list.
	Total int
}

// A PullSummary is a pull request in a list.
type PullSummary struct {
	Number int
	Head   string
	// Title, URL and Author are set only by Summaries.
	Title, URL string
	Author     pr.Actor
	UpdatedAt  time.Time
	// MergedAt is zero unless it was merged.
	MergedAt time.Time
	// Checks changes when the head's checks do, which UpdatedAt does not. It leaves out
	// pullgate's own. It is only for comparing, and is "" if the checks were not listed.
	Checks string
	// Published is the state of pullgate/ready, and PublishedAt when it was set. ChecksAt is when
	// another check last reported. Each is zero if there is none, or if the checks were not listed.
	Published             pr.CheckState
	PublishedAt, ChecksAt time.Time
}

// A BranchPull is a pull request from a branch with a given name.
type BranchPull struct {
	Number int
	State  pr.State
	Head   string
	// Owner owns the repository that holds the branch.
	Owner string
}

// A Filter picks pull requests by their base branch or by a label. An empty field matches all.
type Filter struct{ Base, Label string }

// Candidates are the pull requests to read for one person's inbox. One may be in several lists.
type Candidates struct {
	// Account is the person.
	Account pr.Actor
	// Asked are those whose review is asked of the person or of one of their teams, and Authored their own.
	Asked, Authored []pr.Selector
	// Mergeable leaves out those that surely cannot merge, and those that the person surely may not.
	Mergeable []pr.Selector
	// Gaps say why a list was cut short.
	Gaps []error
}
