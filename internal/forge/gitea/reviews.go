package gitea

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"time"

	"pullgate/internal/plan"
	"pullgate/internal/pr"
)

// The states of a review. A request for a review is stored as one too.
const (
	approved  = "APPROVED"
	rejected  = "REQUEST_CHANGES"
	commented = "COMMENT"
	requested = "REQUEST_REVIEW"
	pending   = "PENDING"
)

// withdrawJob is the job in the marker of a review that withdraws an earlier one. Its key is that review's id.
const withdrawJob = "withdraw"

type wireReview struct {
	ID          int64
	User        wireUser
	Team        wireTeam
	State       string
	Body        body
	URL         string    `json:"html_url"`
	Commit      string    `json:"commit_id"`
	SubmittedAt time.Time `json:"submitted_at"`
	Comments    int       `json:"comments_count"`
	// Official marks the one verdict or request of each account that the branch's rules count.
	Official  bool
	Stale     bool
	Dismissed bool
}

func (r wireReview) isVerdict() bool   { return r.State == approved || r.State == rejected }
func (r wireReview) isSubmitted() bool { return r.isVerdict() || r.State == commented }

// counts reports whether Gitea's merge call counts the review as having a state.
func (r wireReview) counts(state string) bool { return r.State == state && r.Official && !r.Dismissed }

// reviewList is all reviews of a pull request, oldest first.
type reviewList []wireReview

func (c *Client) listReviews(ctx context.Context, on pr.IssueRef) (reviewList, error) {
	reviews, err := route[wireReview](ctx, c, repoPath(on.Repo, "/pulls/%d/reviews", on.Number)).all()
	return distinct(reviews, func(review wireReview) int64 { return review.ID }), err
}

// Reviews implements [forge.Forge].
func (c *Client) Reviews(ctx context.Context, on pr.IssueRef) ([]pr.Review, error) {
	list, err := c.listReviews(ctx, on)
	return list.reviews(false), err
}

func (l reviewList) count(state string) (count int) {
	for _, review := range l {
		if review.counts(state) {
			count++
		}
	}
	return count
}

// inlineComments counts the comments on lines. Despite its name, a pull request's review_comments counts reviews.
func (l reviewList) inlineComments() (count int) {
	for _, review := range l {
		count += review.Comments
	}
	return count
}

// by returns the reviews of an account.
func (l reviewList) by(user wireUser) reviewList {
	return slices.DeleteFunc(slices.Clone(l), func(review wireReview) bool { return review.User.ID != user.ID })
}

// withdrawn reports whether a verdict's author has taken it back, as [Client.withdraw] does.
func (l reviewList) withdrawn(verdict wireReview) bool {
	return !verdict.Official && slices.ContainsFunc(l, func(other wireReview) bool {
		marker, _ := plan.MarkerIn(string(other.Body))
		return other.User.ID == verdict.User.ID && marker.Job == withdrawJob && marker.Key == strconv.FormatInt(verdict.ID, 10)
	})
}

// reviews returns the submitted reviews. Writer says whether Gitea counts the
// account's word, which is narrower than write access where a rule names the approvers.
func (l reviewList) reviews(ignoreStale bool) []pr.Review {
	official := map[int64]bool{}
	for _, review := range l {
		official[review.User.ID] = official[review.User.ID] || review.Official
	}
	var reviews []pr.Review
	for _, found := range l {
		if !found.isSubmitted() {
			continue
		}
		review := pr.Review{
			Comment: pr.Comment{ID: found.ID, Author: found.User.actor(), Body: string(found.Body), URL: found.URL, CreatedAt: found.SubmittedAt, Commit: found.Commit},
			State:   pr.Commented, Writer: official[found.User.ID],
		}
		switch {
		case found.State == commented:
		case found.Dismissed, l.withdrawn(found), found.State == approved && found.Stale && ignoreStale:
			review.State = pr.Dismissed
		case found.State == approved:
			// Once its author is asked to look again, an approval no longer counts. An objection still stands.
			review.State, review.Writer = pr.Approved, found.Official
		default:
			review.State = pr.ChangesRequested
		}
		reviews = append(reviews, review)
	}
	return reviews
}

// requests returns those that are not yet answered. Gitea keeps some answered
// ones, but a rule waits for any that is still official.
func (l reviewList) requests(org string) []pr.Request {
	var requests []pr.Request
	for i, found := range l {
		switch {
		case found.State != requested:
		case found.Team.Name != "":
			requests = append(requests, pr.Request{Team: org + "/" + found.Team.Name})
		case found.Official || !slices.ContainsFunc(l[i:].by(found.User), wireReview.isSubmitted):
			requests = append(requests, pr.Request{Reviewer: found.User.actor()})
		}
	}
	return requests
}

// A wireInline is a comment on a line of the diff.
type wireInline struct {
	wireComment
	Path string
	// Line is on the new side of the diff and OldLine on the old. One of them is zero.
	Line    int `json:"position"`
	OldLine int `json:"original_position"`
	// Blame is the commit that last changed the line.
	Blame    string `json:"commit_id"`
	Resolver wireUser

	review wireReview
}

func (c *Client) readInline(ctx context.Context, on pr.IssueRef, review wireReview) ([]wireInline, error) {
	if review.Comments == 0 {
		return nil, nil
	}
	comments, err := get[[]wireInline](ctx, c, repoPath(on.Repo, "/pulls/%d/reviews/%d/comments", on.Number, review.ID))
	for i := range comments {
		comments[i].review = review
	}
	return comments, err
}

func (c *Client) readThreads(ctx context.Context, on pr.IssueRef, reviews reviewList) ([]pr.Thread, error) {
	submitted := slices.DeleteFunc(slices.Clone(reviews), func(review wireReview) bool { return !review.isSubmitted() })
	comments, err := each(submitted, func(review wireReview) ([]wireInline, error) { return c.readInline(ctx, on, review) })
	return threadsOf(slices.Concat(comments...)), err
}

// threadsOf groups inline comments. Gitea has no threads: it shows the comments
// on one line together, and stores on the first of them who resolved them.
// Each comment with a marker, other than a reply, opens a thread, so that two findings on a line stay two.
func threadsOf(comments []wireInline) []pr.Thread {
	type place struct {
		path          string
		line, oldLine int
		blame         string
	}
	slices.SortFunc(comments, func(a, b wireInline) int { return cmp.Compare(a.ID, b.ID) })
	var threads []pr.Thread
	latest, openers := map[place]int{}, map[place]wireInline{}
	for _, found := range comments {
		at := place{path: found.Path, line: found.Line, oldLine: found.OldLine}
		if found.Line != 0 {
			at.blame = found.Blame
		}
		comment := found.comment()
		comment.Commit = found.review.Commit
		opener, continues := openers[at]
		sameReview := continues && opener.review.ID == found.review.ID
		marker, marked := plan.MarkerIn(comment.Body)
		marked = marked && marker.Job != plan.ReplyJob
		// A later review that returns to a resolved line is shown as a new conversation.
		if !marked && (sameReview || continues && opener.Resolver.ID == 0 && found.Resolver.ID == 0) {
			threads[latest[at]].Comments = append(threads[latest[at]].Comments, comment)
			continue
		}
		if sameReview {
			found.Resolver = cmp.Or(found.Resolver, opener.Resolver)
		}
		latest[at], openers[at] = len(threads), found
		threads = append(threads, pr.Thread{
			ID: strconv.FormatInt(found.ID, 10), Path: found.Path, Line: cmp.Or(found.Line, found.OldLine),
			Resolved: found.Resolver.ID != 0, ResolvedBy: found.Resolver.actor(), Comments: []pr.Comment{comment},
		})
	}
	return threads
}
