package github

import (
	"cmp"
	"encoding/json"
	"fmt"
	"time"

	"pullgate/internal/pr"
)

// A reply is the data of a request made by buildRequest. The repository's
// keys include an alias for each pull request and file.
type reply struct {
	Viewer     *struct{ Login string }
	Repository map[string]json.RawMessage
	// Owner is the owner's shared repository.
	Owner    map[string]json.RawMessage
	problems []*graphError
}

// An answer is what one reply says of one pull request. A pointer is nil where
// the field was null, refused or not asked for.
type answer struct {
	viewer *struct{ Login string }
	repo   wireRepo

	HeadRefOid        string
	Title, Body, URL  string
	State             pr.State
	Author            wireActor
	HeadRefName       string
	BaseRefName       string
	BaseRefOid        string
	IsCrossRepository bool
	HeadRepository    struct{ NameWithOwner string }
	IsDraft           *bool
	CreatedAt         *time.Time
	UpdatedAt         *time.Time
	ChangedFiles      int
	Files             *connection[wireFile]

	Mergeable           string
	MergeStateStatus    pr.MergeState
	IsMergeQueueEnabled bool
	MergeQueueEntry     *struct{ Position int }
	Behind              struct {
		Target  struct{ OID string }
		Compare *struct{ BehindBy int }
	}
	Stack      struct{ BaseRefName string }
	Rulesets   struct{ Rules *connection[wireRule] }
	Protection *wireProtection

	Checks, Suites wireCommits

	Parents    struct{ AssociatedPullRequests *connection[wireParent] }
	OpenedAt   time.Time
	LastCommit struct {
		Nodes []struct {
			Commit struct{ CommittedDate time.Time }
		}
	}
	Activity struct{ Nodes []wireActivity }

	ReviewDecision pr.ReviewDecision
	Reviews        *connection[wireComment]
	ReviewRequests *connection[wireRequest]
	ReviewThreads  *connection[wireThread]
	Comments       *connection[wireComment]

	Labels                  *connection[wireLabel]
	TimelineItems           *connection[wireLabelling]
	Retargets               *connection[wireRetarget]
	ClosingIssuesReferences *connection[wireIssueRef]
}

type wireRepo struct {
	NameWithOwner            string
	ViewerPermission         pr.Permission
	SquashMergeAllowed       bool
	MergeCommitAllowed       bool
	RebaseMergeAllowed       bool
	ViewerDefaultMergeMethod pr.MergeMethod
	DefaultBranchRef         struct{ Name string }
	PullRequestTemplates     []struct{ Body string }
	OwnersBranch             struct{ Name string }
	Owners                   [3]*wireBlob
}

// answer decodes the reply's part for one pull request; nil if that is null.
func (r *reply) answer(pull *reading) (*answer, error) {
	var found *answer
	if err := r.field(pull.alias(), &found); err != nil || found == nil {
		return nil, err
	}
	found.viewer = r.Viewer
	repo := &found.repo
	return found, cmp.Or(
		r.field("nameWithOwner", &repo.NameWithOwner),
		r.field("viewerPermission", &repo.ViewerPermission),
		r.field("squashMergeAllowed", &repo.SquashMergeAllowed),
		r.field("mergeCommitAllowed", &repo.MergeCommitAllowed),
		r.field("rebaseMergeAllowed", &repo.RebaseMergeAllowed),
		r.field("viewerDefaultMergeMethod", &repo.ViewerDefaultMergeMethod),
		r.field("defaultBranchRef", &repo.DefaultBranchRef),
		r.field("pullRequestTemplates", &repo.PullRequestTemplates),
		r.field("ownersBranch", &repo.OwnersBranch),
		r.field("owners0", &repo.Owners[0]),
		r.field("owners1", &repo.Owners[1]),
		r.field("owners2", &repo.Owners[2]),
	)
}

func (r *reply) field(key string, into any) error {
	raw, ok := r.Repository[key]
	if !ok {
		return nil
	}
	if err := json.Unmarshal(raw, into); err != nil {
		return fmt.Errorf("GitHub's reply has an unexpected shape: %w", err)
	}
	return nil
}

type wireActor struct {
	Typename string `json:"__typename"`
	Login    string
}

func (a wireActor) actor() pr.Actor {
	actor := pr.ParseActor(a.Login)
	actor.Bot = actor.Bot || a.Typename == "Bot"
	return actor
}

// value makes a fact of a nullable field.
func value[T any](field *T, fault error) pr.Fact[T] {
	if fault != nil || field == nil {
		return pr.Unknown[T](cmp.Or(fault, errNoValue))
	}
	return pr.Known(*field)
}

// extend adds a page to a list, which stays incomplete once any page was. The
// conversion may leave a node out. It returns the next page's cursor.
func extend[Node, Item any, List ~[]Item](list *pr.Fact[List], page *connection[Node], fault error, convert func(*Node) (Item, bool)) string {
	items, earlier := list.Get()
	if list.IsZero() {
		earlier = nil
	}
	fault = cmp.Or(earlier, fault, page.gap())
	if page == nil {
		*list = pr.Partial(items, fault)
		return ""
	}
	for _, node := range page.Nodes {
		if node == nil {
			continue
		}
		if item, ok := convert(node); ok {
			items = append(items, item)
		}
	}
	*list = pr.Partial(items, fault)
	return page.next()
}

// markIncomplete marks a list incomplete, unless it already has a cause.
func markIncomplete[Item any](list *pr.Fact[[]Item], cause error) {
	items, earlier := list.Get()
	*list = pr.Partial(items, cmp.Or(earlier, cause))
}
