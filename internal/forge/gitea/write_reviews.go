package gitea

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"pullgate/internal/backend/retry"
	"pullgate/internal/forge"
	"pullgate/internal/plan"
	"pullgate/internal/pr"
	"pullgate/internal/render"
)

// errDraft means that the token's account has a review of its own in draft. Gitea would submit that along with ours.
const errDraft = forge.Unable("the token's account has an unfinished review, which would be submitted too")

// review sends the first form that Gitea takes. It accepts comments on any line
// of any commit, so the head is read first.
func (c *Client) review(ctx context.Context, step plan.Review) (address string, err error) {
	switch now, err := c.ReadBasics(ctx, step.On); {
	case err != nil:
		return "", err
	case now.Head != step.Commit:
		return "", fmt.Errorf("%w from %s to %s, so the review was not posted", forge.ErrHeadMoved, pr.Short(step.Commit), pr.Short(now.Head))
	}
	form, left := step.Form, slices.Clone(step.Fallbacks)
	for {
		if address, err = c.sendForm(ctx, step.On, step.Commit, form); err == nil {
			break
		}
		// Gitea refuses a verdict on one's own or a closed pull request with 422.
		draft := errors.Is(err, errDraft)
		left = slices.DeleteFunc(left, func(other plan.Form) bool { return other.Event == form.Event || draft && other.Event != "" })
		if len(left) == 0 || !draft && !forge.HasStatus(err, http.StatusUnprocessableEntity) {
			return "", err
		}
		form, left = left[0], left[1:]
		c.log.InfoContext(ctx, render.Line(fmt.Sprintf("%v; posting the review as %s instead", err, form)))
	}
	for _, text := range form.More {
		if _, err := c.comment(ctx, step.On, text); err != nil {
			return address, err
		}
	}
	return address, nil
}

func (c *Client) sendForm(ctx context.Context, on pr.IssueRef, commit string, form plan.Form) (address string, err error) {
	if form.Event == "" {
		return c.comment(ctx, on, form.Body)
	}
	event := map[plan.Event]string{plan.Approve: approved, plan.RequestChanges: rejected, plan.CommentOnly: commented}[form.Event]
	request := object{"event": event, "body": body(form.Body), "commit_id": commit, "comments": mapped(form.Comments, func(inline plan.Inline) object {
		return object{"path": inline.Path, "new_position": inline.Line, "body": body(inline.Body)} // Gitea has no ranges.
	})}
	var posted wireReview
	var before reviewList
	err = retry.Write{
		Send: func() (err error) {
			if before, err = c.discardDraft(ctx, on); err == nil {
				_, err = c.call(ctx, http.MethodPost, repoPath(on.Repo, "/pulls/%d/reviews", on.Number), request, &posted)
			}
			return err
		},
		Lost: func(err error) bool { return !errors.Is(err, errDraft) && lost(err) },
		TookEffect: func() (bool, error) {
			reviews, err := c.listReviews(ctx, on)
			at := slices.IndexFunc(reviews, func(review wireReview) bool {
				return review.State == event && sameBody(review.Body, form.Body) && !before.has(review.ID)
			})
			if at >= 0 {
				posted = reviews[at]
			}
			return at >= 0, err
		},
		Sleep: c.sleep,
	}.Do(ctx)
	return posted.URL, err
}

func (l reviewList) has(id int64) bool {
	return slices.ContainsFunc(l, func(review wireReview) bool { return review.ID == id })
}

// discardDraft deletes what an interrupted review of ours has left, and returns the
// other reviews. Gitea adds a review's comments to a draft one by one before it submits that.
func (c *Client) discardDraft(ctx context.Context, on pr.IssueRef) (reviewList, error) {
	var viewer wireUser
	var reviews reviewList
	err := together(
		into(&viewer, func() (wireUser, error) { return c.readViewer(ctx) }),
		into(&reviews, func() (reviewList, error) { return c.listReviews(ctx, on) }),
	)
	at := slices.IndexFunc(reviews, func(review wireReview) bool { return review.State == pending && review.User.ID == viewer.ID })
	if err != nil || at < 0 {
		return reviews, err
	}
	comments, err := c.readInline(ctx, on, reviews[at])
	if err != nil {
		return reviews, err
	}
	if slices.ContainsFunc(comments, func(comment wireInline) bool { return !plan.Intact(string(comment.Body)) }) {
		return reviews, errDraft
	}
	if _, err = c.call(ctx, http.MethodDelete, repoPath(on.Repo, "/pulls/%d/reviews/%d", on.Number, reviews[at].ID), nil, nil); notFound(err) {
		err = nil
	}
	return slices.Delete(reviews, at, at+1), err
}

// reply posts in the conversation on a server that has no route for replies, which came in
// Gitea 1.27. A new review on the same line would be shown as a thread of its own.
func (c *Client) reply(ctx context.Context, step plan.Reply) (address string, err error) {
	var posted wireComment
	path := repoPath(step.On.Repo, "/pulls/%d/comments/%d/replies", step.On.Number, step.To)
	err = c.write(ctx, change{http.MethodPost, path, object{"body": body(step.Body)}, &posted}, func() (bool, error) {
		reviews, err := c.listReviews(ctx, step.On)
		if err != nil {
			return false, err
		}
		threads, err := c.readThreads(ctx, step.On, reviews)
		return slices.ContainsFunc(threads, func(thread pr.Thread) bool {
			return slices.ContainsFunc(thread.Comments, func(comment pr.Comment) bool { return sameBody(comment.Body, step.Body) })
		}), err
	})
	if lacksRoute(err) {
		return c.comment(ctx, step.On, step.Otherwise)
	}
	return posted.URL, err
}

// editReview edits the entry of the timeline that shows a review. The review itself cannot change.
func (c *Client) editReview(ctx context.Context, step plan.EditReview) error {
	reviews, err := c.listReviews(ctx, step.On)
	if err != nil {
		return err
	}
	var shown wireEvent
	edited := func() (bool, error) {
		events, err := c.readTimeline(ctx, step.On, reviews.inlineComments())
		if at := slices.IndexFunc(events, func(event wireEvent) bool { return event.Type == "review" && event.ReviewID == step.ID }); at >= 0 {
			shown = events[at]
		} else if err == nil {
			err = fmt.Errorf("the review %d is no longer on %s", step.ID, step.On)
		}
		return sameBody(shown.Body, step.Body), err
	}
	if done, err := edited(); done || err != nil {
		return err
	}
	return c.write(ctx, change{http.MethodPatch, repoPath(step.On.Repo, "/issues/comments/%d", shown.ID), object{"body": body(step.Body)}, nil}, edited)
}

// dismiss ends the effect of one of our verdicts. Only an administrator may dismiss a review.
func (c *Client) dismiss(ctx context.Context, step plan.Dismiss) error {
	var verdict wireReview
	ended := func() (bool, error) {
		reviews, err := c.listReviews(ctx, step.On)
		at := slices.IndexFunc(reviews, func(review wireReview) bool { return review.ID == step.ID })
		if at < 0 {
			return true, err
		}
		verdict = reviews[at]
		replaced := slices.ContainsFunc(reviews[at+1:].by(verdict.User), wireReview.isVerdict)
		return verdict.Dismissed || replaced || reviews.withdrawn(verdict), err
	}
	if done, err := ended(); done || err != nil {
		return err
	}
	switch viewer, role, err := c.Access(ctx, step.On.Repo); {
	case err != nil:
		return err
	case role == pr.Admin:
		path := repoPath(step.On.Repo, "/pulls/%d/reviews/%d/dismissals", step.On.Number, step.ID)
		return c.write(ctx, change{http.MethodPost, path, object{"message": step.Message}, nil}, ended)
	case !viewer.Is(verdict.User.actor()):
		return forge.Unable("only an administrator may dismiss another account's review")
	}
	return c.withdraw(ctx, step, verdict)
}

// withdraw takes back our own verdict as a person would. Asking an account to
// review again stops its verdict from counting, and a comment then answers that request.
func (c *Client) withdraw(ctx context.Context, step plan.Dismiss, verdict wireReview) error {
	if _, err := c.discardDraft(ctx, step.On); err != nil {
		return err
	}
	if verdict.Official {
		if err := c.requestReview(ctx, plan.RequestReview{On: step.On, Reviewers: []string{verdict.User.Login}}); err != nil {
			return err
		}
	}
	text := plan.WithMarker("This withdraws the earlier verdict. "+step.Message, plan.Marker{Job: withdrawJob, Key: strconv.FormatInt(verdict.ID, 10)})
	_, err := c.sendForm(ctx, step.On, "", plan.Form{Event: plan.CommentOnly, Body: text})
	return err
}

func (c *Client) requestReview(ctx context.Context, step plan.RequestReview) error {
	path := repoPath(step.On.Repo, "/pulls/%d/requested_reviewers", step.On.Number)
	return c.write(ctx, change{http.MethodPost, path, object{"reviewers": step.Reviewers, "team_reviewers": step.Teams}, nil}, func() (bool, error) {
		reviews, err := c.listReviews(ctx, step.On)
		return !slices.ContainsFunc(slices.Concat(step.Reviewers, step.Teams), func(name string) bool {
			return !slices.ContainsFunc(reviews, func(review wireReview) bool {
				return review.State == requested && (strings.EqualFold(review.User.Login, name) || strings.EqualFold(review.Team.Name, name))
			})
		}), err
	})
}

// beforeResolve matches the versions of Gitea that are known to have no route to
// resolve a thread. Forgejo's versions name a Gitea too, but say nothing of its routes.
var beforeResolve = regexp.MustCompile(`^1\.(1?\d|2[0-5])\.`)

func (c *Client) resolve(ctx context.Context, step plan.Resolve) error {
	lacking := forge.Unable("this version of " + c.name + " has no API to resolve a thread; the finding no longer blocks")
	version, _ := c.version.get(struct{}{}, func() (string, error) {
		found, err := get[struct{ Version string }](ctx, c, "/version")
		return found.Version, err
	})
	if beforeResolve.MatchString(version) {
		return lacking
	}
	// Resolving twice does no harm, so the transport may simply repeat it.
	_, err := c.call(retry.Safe(ctx), http.MethodPost, repoPath(step.On.Repo, "/pulls/comments/%s/resolve", url.PathEscape(step.Thread)), nil, nil)
	if lacksRoute(err) {
		return lacking
	}
	return err
}
