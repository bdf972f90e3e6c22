package github

import (
	"cmp"
	"context"
	"encoding/json"
	"time"

	"pullgate/internal/pr"
)

// A wireComment is a review, a thread's comment or a comment in the conversation.
type wireComment struct {
	// FullDatabaseID is a BigInt, which GitHub sends as a string.
	FullDatabaseID            json.Number
	Author, Editor            wireActor
	Body, URL, State          string
	CreatedAt, LastEditedAt   time.Time
	SubmittedAt               time.Time
	IsMinimized               bool
	AuthorCanPushToRepository bool
	Commit, OriginalCommit    struct{ OID string }
	CopilotCodeReviewSeverity string
}

// comment leaves out the viewer's own drafts, which nobody else has seen.
func (c *wireComment) comment() (pr.Comment, bool) {
	id, _ := c.FullDatabaseID.Int64()
	return pr.Comment{
		ID: id, Author: c.Author.actor(), Editor: c.Editor.actor(), Body: c.Body, URL: c.URL,
		CreatedAt: cmp.Or(c.SubmittedAt, c.CreatedAt), EditedAt: c.LastEditedAt, Hidden: c.IsMinimized,
		Commit: cmp.Or(c.OriginalCommit.OID, c.Commit.OID), Severity: c.CopilotCodeReviewSeverity,
	}, c.State != "PENDING"
}

func decodeDecision(pull *reading, answer *answer, fault error) string {
	pull.ReviewDecision = value(&answer.ReviewDecision, fault)
	return ""
}

func decodeReviews(pull *reading, answer *answer, fault error) string {
	return extend(&pull.Reviews, answer.Reviews, fault, func(review *wireComment) (pr.Review, bool) {
		comment, submitted := review.comment()
		return pr.Review{Comment: comment, State: pr.ReviewState(review.State), Writer: review.AuthorCanPushToRepository}, submitted
	})
}

func decodeComments(pull *reading, answer *answer, fault error) string {
	return extend(&pull.Comments, answer.Comments, fault, (*wireComment).comment)
}

type wireRequest struct {
	AsCodeOwner       bool
	RequestedReviewer struct {
		wireActor
		Slug, CombinedSlug string
	}
}

func decodeRequests(pull *reading, answer *answer, fault error) string {
	return extend(&pull.Requests, answer.ReviewRequests, fault, func(request *wireRequest) (pr.Request, bool) {
		reviewer := request.RequestedReviewer
		return pr.Request{Reviewer: reviewer.actor(), Team: cmp.Or(reviewer.CombinedSlug, reviewer.Slug), CodeOwner: request.AsCodeOwner}, true
	})
}

type wireThread struct {
	ID, Path               string
	Line, OriginalLine     int
	IsResolved, IsOutdated bool
	ResolvedBy             wireActor
	Comments               *connection[wireComment]
}

func decodeThreads(pull *reading, answer *answer, fault error) string {
	var gap error
	next := extend(&pull.Threads, answer.ReviewThreads, fault, func(thread *wireThread) (pr.Thread, bool) {
		var comments pr.Fact[[]pr.Comment]
		// Nothing said late in a resolved thread can change a result.
		if after := extend(&comments, thread.Comments, nil, (*wireComment).comment); after != "" && !thread.IsResolved {
			if pull.replies == nil {
				pull.replies = map[string]string{}
			}
			pull.replies[thread.ID] = after
		}
		said, err := comments.Get()
		gap = cmp.Or(gap, err)
		return pr.Thread{
			ID: thread.ID, Path: thread.Path, Line: cmp.Or(thread.Line, thread.OriginalLine), Comments: said,
			Resolved: thread.IsResolved, ResolvedBy: thread.ResolvedBy.actor(), Outdated: thread.IsOutdated,
		}, len(said) > 0
	})
	markIncomplete(&pull.Threads, gap)
	return next
}

// readReplies fetches the rest of each long thread.
func (c *Client) readReplies(ctx context.Context, pull *reading) {
	threads, _ := pull.Threads.Get()
	for i, thread := range threads {
		comments := pr.Known(thread.Comments)
		for after := pull.replies[thread.ID]; after != ""; {
			var data struct{ Node wireThread }
			err := c.query(ctx, "Replies", map[string]any{"id": thread.ID, "after": after}, &data)
			previous := after
			if after = extend(&comments, data.Node.Comments, err, (*wireComment).comment); after == previous {
				markIncomplete(&comments, errSamePage)
				break
			}
		}
		var err error
		if threads[i].Comments, err = comments.Get(); err != nil {
			markIncomplete(&pull.Threads, err)
		}
	}
}
