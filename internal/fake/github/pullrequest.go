package github

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"sync"

	"pullgate/internal/fake/graphql"
)

const (
	filesLimit   = 3000
	copilotLogin = "copilot-pull-request-reviewer[bot]"
)

// pullView is one pull request as one request sees it.
type pullView struct {
	repoView
	pull *Pull
}

func (v repoView) on(pull *Pull) pullView { return pullView{v, pull} }

func (v pullView) url() string { return v.pull.conversation().url(v.repo) }

func (v pullView) pullRequest() object {
	fields := v.conversation("PullRequest", v.pull.conversation())
	for _, more := range []object{v.changes(), v.merging(), v.reviewing()} {
		maps.Copy(fields, more)
	}
	for _, name := range v.pull.Broken {
		fields[name] = internalError()
	}
	return fields
}

func (v pullView) changes() object {
	pull, changes := v.pull, v.pull.state.changes
	additions, deletions := pull.size()
	fields := object{
		"baseRefName": pull.Base, "baseRefOid": v.repo.resolve(pull.Base).oid,
		"baseRef":        func() any { return v.ref(pull.Base) },
		"baseRepository": func() any { return v.repository() },
		"headRefName":    pull.Head, "headRefOid": pull.HeadOID,
		"headRepository": func() any { return v.repository() }, "headRepositoryOwner": organization(v.repo.owner()),
		"isCrossRepository": pull.Fork != "", "maintainerCanModify": pull.MaintainerCanModify,
		"additions": additions, "deletions": deletions, "changedFiles": len(changes),
		"files": page(changes[:min(len(changes), filesLimit)], func(file change) object {
			return object{"path": file.Path, "additions": file.Additions, "deletions": file.Deletions, "changeType": file.kind}
		}),
		"commits":                 page(pull.state.commits, func(commit *gitObject) object { return object{"commit": v.commit(commit)} }),
		"closingIssuesReferences": page(pull.Closes, v.closedIssue),
		"projectItems":            page([]object{}, itself),
	}
	if fields["stack"] = nil; pull.StackBase != "" {
		fields["stack"] = object{"baseRefName": pull.StackBase}
	}
	switch pull.Fork {
	case "":
	case Ghost:
		fields["headRepository"], fields["headRepositoryOwner"] = nil, nil
	default:
		fields["headRepository"], fields["headRepositoryOwner"] = identity(pull.Fork+"/"+v.repo.shortName(), user(pull.Fork)), user(pull.Fork)
	}
	return fields
}

func (v pullView) merging() object {
	pull := v.pull
	mergeability := sync.OnceValues(func() (string, string) { return v.repo.mergeability(pull) })
	fields := object{
		"isDraft": pull.Draft, "merged": false, "mergedAt": nil, "mergedBy": nil, "mergeCommit": nil, "potentialMergeCommit": nil,
		"mergeable":           func() any { mergeable, _ := mergeability(); return mergeable },
		"statusCheckRollup":   v.rollup,
		"mergeStateStatus":    func() any { _, state := mergeability(); return state },
		"isMergeQueueEnabled": pull.QueuePosition > 0 || v.repo.demands(pull.Base).MergeQueue,
		"isInMergeQueue":      pull.QueuePosition > 0, "mergeQueueEntry": nil, "autoMergeRequest": nil,
	}
	if pull.State == "MERGED" {
		fields["merged"], fields["mergedAt"], fields["mergedBy"] = true, pull.UpdatedAt, actor(defaultReviewer)
	}
	if pull.QueuePosition > 0 {
		fields["mergeQueueEntry"] = object{"position": pull.QueuePosition, "state": cmp.Or(pull.QueueState, "QUEUED"), "enqueuedAt": pull.UpdatedAt}
	}
	if pull.AutoMerge != "" {
		fields["autoMergeRequest"] = object{
			"mergeMethod": pull.AutoMerge, "enabledAt": pull.UpdatedAt, "enabledBy": actor(pull.Author),
			"authorEmail": nil, "commitBody": nil, "commitHeadline": nil,
		}
	}
	return fields
}

func (v pullView) reviewing() object {
	pull := v.pull
	return object{
		"reviewDecision": func() any { return orNull(v.repo.reviewDecision(pull)) },
		"reviews": func(given args) any {
			author, states := given.String("author"), given.Strings("states")
			return graphql.Connection(given, filter(v.visibleReviews(), func(review Review) bool {
				return (author == "" || author == review.Author) && (states == nil || slices.Contains(states, review.State))
			}), v.review)
		},
		"latestReviews": func(given args) any {
			// A reviewer who has been asked again drops out.
			answered := filter(pull.Reviews, func(review Review) bool {
				return review.State != pending && !slices.Contains(pull.Requested, review.Author)
			})
			return graphql.Connection(given, lastOfEach(answered, reviewAuthor), v.review)
		},
		"latestOpinionatedReviews": func(given args) any {
			return graphql.Connection(given, v.repo.opinions(pull, given.Bool("writersOnly")), v.review)
		},
		"reviewRequests": page(pull.Requested, func(name string) object {
			return object{"asCodeOwner": false, "requestedReviewer": reviewer(name)}
		}),
		"reviewThreads": page(pull.Threads, v.thread),
	}
}

// visibleReviews hides other people's drafts.
func (v pullView) visibleReviews() []Review {
	return filter(v.pull.Reviews, func(review Review) bool { return review.State != pending || review.Author == v.token.Login })
}

func (v pullView) reviewURL(review Review) string {
	return fmt.Sprintf("%s#pullrequestreview-%d", v.url(), review.ID)
}

func (v pullView) review(review Review) object {
	created := cmp.Or(review.SubmittedAt, v.pull.UpdatedAt)
	fields := v.said("PullRequestReview", v.reviewURL(review), Comment{
		ID: review.ID, Author: review.Author, Body: review.Body, Editor: review.Editor, Minimized: review.Minimized,
		CreatedAt: created, UpdatedAt: created,
	})
	maps.Copy(fields, object{
		"state": review.State, "submittedAt": review.SubmittedAt, "commit": v.commitNamed(review.Commit),
		"authorCanPushToRepository": canWrite(v.repo.permission(review.Author)), "isCopilotCodeReview": review.Author == copilotLogin,
		"comments": func(given args) any {
			var comments []object
			for _, thread := range v.pull.Threads {
				own := filter(thread.Comments, func(comment Comment) bool { return comment.Review == review.ID })
				comments = append(comments, each(own, v.threadComment(thread))...)
			}
			return graphql.Connection(given, comments, itself)
		},
	})
	return fields
}

// current is a line of the thread in today's diff: null once it is outdated.
func (t Thread) current(line int) any {
	if t.Outdated {
		return nil
	}
	return orNull(line)
}

func (v pullView) thread(thread Thread) object {
	fields := object{
		"__typename": "PullRequestReviewThread", "id": nodeID("PullRequestReviewThread", v.repo, thread.ID),
		"path": thread.Path, "diffSide": thread.Side, "line": thread.current(thread.Line), "originalLine": thread.Line,
		"startLine": thread.current(thread.StartLine), "originalStartLine": orNull(thread.StartLine),
		"isResolved": thread.Resolved, "isOutdated": thread.Outdated, "resolutionReason": orNull(thread.Resolution), "resolvedBy": nil,
		"viewerCanResolve": !thread.Resolved && v.mayResolve(v.pull),
		"comments":         page(thread.Comments, v.threadComment(thread)),
	}
	if thread.Resolved {
		fields["resolvedBy"] = user(cmp.Or(thread.ResolvedBy, v.pull.Author))
	}
	return fields
}

func (v pullView) threadComment(thread Thread) func(Comment) object {
	return func(comment Comment) object {
		fields := v.said("PullRequestReviewComment", fmt.Sprintf("%s#discussion_r%d", v.url(), comment.ID), comment)
		maps.Copy(fields, object{
			"state": "SUBMITTED", "path": thread.Path, "line": thread.current(thread.Line), "originalLine": thread.Line,
			"outdated": thread.Outdated, "commit": v.commitNamed(v.pull.HeadOID), "originalCommit": v.commitNamed(thread.Commit),
			"isCopilotCodeReview": comment.Author == copilotLogin, "copilotCodeReviewSeverity": orNull(comment.Severity),
			"pullRequestReview": nil,
		})
		if review := find(v.pull.Reviews, func(review Review) bool { return review.ID == comment.Review }); review.ID != 0 {
			fields["pullRequestReview"] = func() any { return v.review(review) }
			if review.State == pending {
				fields["state"] = pending
			}
		}
		return fields
	}
}
