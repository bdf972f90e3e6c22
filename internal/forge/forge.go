// Package forge is the interface between pullgate and a service that hosts pull requests.
//
// Each adapter below this package implements [Provider], which finds servers and
// tokens in the environment, and [Forge], which talks to one server. Wire shapes,
// URLs, webhook payloads and tokens end in the adapter. Only package forges names one.
//
// Two rules hold for every adapter. What could not be read is an unknown
// [pr.Fact]. What the forge does not have at all is a known, empty one.
package forge

import (
	"context"
	"iter"
	"time"

	"pullgate/internal/diff"
	"pullgate/internal/plan"
	"pullgate/internal/pr"
)

// A Forge is one server, reached with one token. It remembers what the server
// has refused, so it should last for one run. It is safe for concurrent use.
type Forge interface {
	Account
	PullReader
	PullFinder
	CodeReader
	Writer
}

// Account describes the server and the token.
type Account interface {
	Dialect() pr.Dialect
	// Address says where requests go, and where the token came from.
	Address() (api, tokenSource string)
	// Access returns the token's account, and its role in a repository: "" if the forge gives none.
	Access(ctx context.Context, repo pr.Repo) (pr.Actor, pr.Permission, error)
	// PermissionOf looks up another account's role.
	PermissionOf(ctx context.Context, repo pr.Repo, account pr.Actor) pr.Fact[pr.Permission]
	// InstalledRepos lists the repositories of an App's installation.
	InstalledRepos(ctx context.Context) ([]pr.Repo, error)
	Usage() Usage
}

// PullReader reads pull requests and what belongs to them.
type PullReader interface {
	// Read reads at most [BatchSize] distinct pull requests of one repository. With none, it reads only files.
	Read(ctx context.Context, repo pr.Repo, numbers []int, want Want) Batch
	// ReadBasics is the cheapest read of one pull request. It should work when Read does not.
	ReadBasics(ctx context.Context, pull pr.IssueRef) (Basics, error)
	// Comments and Reviews list those of one issue or pull request, oldest first.
	Comments(ctx context.Context, on pr.IssueRef) ([]pr.Comment, error)
	Reviews(ctx context.Context, on pr.IssueRef) ([]pr.Review, error)
	// Issues reads issues with their labels and comments.
	Issues(ctx context.Context, refs []pr.IssueRef) ([]pr.Issue, error)
	// States says of each issue or pull request whether it is open. With an error, it returns those that it could read.
	States(ctx context.Context, refs []pr.IssueRef) ([]pr.Dependency, error)
	// Alerts reads a pull request's open code-scanning alerts.
	Alerts(ctx context.Context, repo pr.Repo, number int) pr.Fact[[]pr.Alert]
	// Pushes lists the pushes to a pull request's branch, oldest first. The list may lag behind the head.
	Pushes(ctx context.Context, pull *pr.Snapshot) ([]pr.Push, error)
	// Jobs lists the jobs of a workflow run's latest attempt.
	Jobs(ctx context.Context, repo pr.Repo, run int64) ([]pr.Job, error)
	// JobLog returns the output of a check that ran in the forge's own Actions.
	// For any other check the error is [errors.ErrUnsupported].
	JobLog(ctx context.Context, repo pr.Repo, check pr.Check) (string, error)
	// Published returns the result that a write would replace, or a zero one, and who set it.
	Published(ctx context.Context, step plan.Status) (plan.Status, pr.Actor, error)
}

// PullFinder lists pull requests. In a sequence, an error ends the list.
type PullFinder interface {
	OpenPulls(ctx context.Context, repo pr.Repo) iter.Seq2[Page, error]
	// SearchPulls takes a user's query. It keeps to the open pull requests of the
	// repository, unless the query says otherwise. With repo:, org: or user: in the query, repo may have only a host.
	SearchPulls(ctx context.Context, repo pr.Repo, query string) iter.Seq2[Page, error]
	// Candidates lists the open pull requests that may wait on an account, or on the token's own if that is zero.
	// A scope with no name is all of an owner's repositories, and one with only a host is all that the token belongs to.
	Candidates(ctx context.Context, scope pr.Repo, account pr.Actor) (Candidates, error)
	// Summaries lists the open pull requests as cheaply as the forge allows.
	Summaries(ctx context.Context, repo pr.Repo) iter.Seq2[PullSummary, error]
	// BranchPulls lists those from branches with a name: the open ones, then the latest of the others.
	BranchPulls(ctx context.Context, repo pr.Repo, branch string) ([]BranchPull, error)
	// RecentPulls lists those in some states, the latest updated first. After each page it asks whether it has enough.
	RecentPulls(ctx context.Context, repo pr.Repo, states []pr.State, enough func([]PullSummary) bool) ([]PullSummary, error)
	// PullsAt returns the open ones whose head is a commit. The branch is a hint, and may be "".
	PullsAt(ctx context.Context, repo pr.Repo, commit, branch string) ([]int, error)
	// FindOpen returns the numbers of the open ones that match a filter, oldest first.
	FindOpen(ctx context.Context, repo pr.Repo, filter Filter) ([]int, error)
	// OpenBy returns an author's open ones.
	OpenBy(ctx context.Context, repo pr.Repo, author pr.Actor) ([]pr.Mention, error)
	// OpenMentioning returns the open ones whose description may name an issue. The caller checks each.
	OpenMentioning(ctx context.Context, repo pr.Repo, issue int) ([]pr.Mention, error)
	// CrossReferences returns the open ones on an issue's timeline.
	CrossReferences(ctx context.Context, repo pr.Repo, issue int) ([]pr.Mention, error)
}

// CodeReader reads a repository's files.
type CodeReader interface {
	// ReadFiles returns those of the paths that are files at a revision. "HEAD" is the default branch.
	ReadFiles(ctx context.Context, repo pr.Repo, revision string, paths []string) (map[string][]byte, error)
	// Folders says for each path whether it is a folder at a revision.
	Folders(ctx context.Context, repo pr.Repo, revision string, paths []string) (map[string]bool, error)
	// Patches reads a pull request's changes. A patch that the forge withholds marks its file unread.
	Patches(ctx context.Context, pull *pr.Snapshot) ([]diff.File, error)
	// Tree returns the files of a commit. It sends no request.
	Tree(repo pr.Repo, commit string) Tree
	// GitRemote returns where git finds a repository, and the token for that place.
	GitRemote(repo pr.Repo) (address, token string)
}

// A Tree asks the forge for files as they are needed.
type Tree interface {
	diff.Tree
	// Prefetch reads those of the paths that are files, in as few requests as it can.
	Prefetch(ctx context.Context, paths []string) error
}

// Writer makes writes. Only package apply calls Apply.
type Writer interface {
	// Apply carries out one step. If a reply is lost, it reads back before it sends the write again.
	Apply(ctx context.Context, step plan.Step) (Receipt, error)
	// CanReview and CanLabel return why the token could not make that write, or nil if it could.
	CanReview(ctx context.Context, pull *pr.Snapshot) error
	CanLabel(ctx context.Context, on pr.IssueRef) error
	// RefusedWrites returns why the token lacks write access, for each of some permissions that it lacks.
	// They are named as a GitHub workflow names them, such as "contents". It changes nothing.
	RefusedWrites(ctx context.Context, repo pr.Repo, permissions []string) (map[string]error, error)
}

// A Receipt says what became of a step that did not fail.
type Receipt struct {
	// URL is where people can see what was written, if it is known.
	URL string
	// Skipped says why the step was left out: the forge or the token cannot do
	// it, and the rest of a plan is worth applying without it.
	Skipped string
}

// Usage is what a [Forge] has taken from its rate limits.
type Usage struct {
	// Points estimates its use of whichever API it has used most.
	Points int
	// Refusal, if set, is a rate limit that left something unread or unwritten.
	Refusal *RateLimitError
	// Quotas are the account's hourly limits, as the forge last reported them.
	Quotas []Quota
}

// A Quota is one hourly limit. Its Limit is zero if the forge has reported none.
type Quota struct {
	Limit, Remaining int
	// Reset is when Remaining returns to Limit.
	Reset time.Time
}
