package forgetest

import (
	"errors"
	"slices"
	"testing"

	"pullgate/internal/forge"
	"pullgate/internal/plan"
	"pullgate/internal/pr"
)

func (s site) apply(step plan.Step) {
	s.t.Helper()
	if receipt, err := s.Forge.Apply(s.t.Context(), step); err != nil || receipt.Skipped != "" {
		s.t.Fatalf("%s: %v%s", step, err, receipt.Skipped)
	}
}

// ours returns a body that quotes a closing keyword, since some forges act on those.
func ours(words string) string {
	return plan.WithMarker(words+" It says: fixes #2.", plan.Marker{Job: "test"})
}

// testWrites takes every kind of step, and sees that each has happened once.
func testWrites(t *testing.T, start func(Scene) site, loseReplies bool) {
	made := plain("cart")
	made.Labels = []string{"kept", "old"}
	s := start(Scene{Pulls: []Pull{made}})
	if loseReplies {
		s.LoseReplies()
	}
	on, pull := s.ref(1), s.read(1)
	identity := known(t, pr.Partial(plan.IdentityOf(pull, nil)))
	trusted := func(comment pr.Comment) string {
		if _, ok := identity.Marker(comment, "test"); !ok {
			return "not trusted: " + comment.Body
		}
		return comment.Body
	}
	status := plan.Status{Repo: s.Repo, Commit: pull.Head.SHA, Name: "pullgate/ready", State: pr.Failure, Description: "FIX: it is red."}
	inline := []plan.Inline{{Path: "cart.txt", Line: 2, Body: ours("One.")}, {Path: "cart.txt", StartLine: 1, Line: 2, Body: ours("Two.")}}
	for _, step := range []plan.Step{
		plan.Comment{On: on, Body: ours("First.")},
		plan.Comment{On: on, Body: ours("Doubled.")},
		plan.Label{On: on, Add: []string{"new/state"}, Remove: []string{"old"}},
		plan.Retitle{On: on, Title: "Add a cart"},
		status,
		plan.Review{On: on, Commit: pull.Head.SHA, Form: plan.Form{Event: plan.RequestChanges, Body: ours("Report."), Comments: inline}},
		plan.RequestReview{On: on, Reviewers: []string{Reviewer}, Teams: []string{}},
	} {
		s.apply(step)
	}

	pull = s.read(1)
	comments, reviews := known(t, pull.Comments), known(t, pull.Reviews)
	if len(comments) != 2 || len(reviews) != 1 {
		t.Fatalf("%d comments and %d reviews", len(comments), len(reviews))
	}
	equal(t, "title and description", []string{pull.Title, pull.Body}, []string{"Add a cart", made.Body})
	equal(t, "labels", slices.Sorted(slices.Values(known(t, pull.Labels))), []string{"kept", "new/state"})
	equal(t, "review", []any{reviews[0].State, reviews[0].Commit, trusted(reviews[0].Comment)}, []any{pr.ChangesRequested, pull.Head.SHA, ours("Report.")})
	equal(t, "threads", each(known(t, pull.Threads), func(thread pr.Thread) []any { return []any{thread.Path, thread.Line, trusted(thread.Opening())} }),
		[][]any{{"cart.txt", 2, ours("One.")}, {"cart.txt", 2, ours("Two.")}})
	equal(t, "requests", known(t, pull.Requests), []pr.Request{{Reviewer: pr.Actor{Login: Reviewer}}})
	published, by, err := s.Forge.Published(t.Context(), status)
	equal(t, "status", []any{status.Equal(published), by, err}, []any{true, known(t, pull.Viewer), error(nil)})

	s.apply(plan.Edit{On: on, ID: comments[0].ID, Body: ours("Second.")})
	s.apply(plan.Delete{On: on, ID: comments[1].ID})
	s.apply(plan.EditReview{On: on, ID: reviews[0].ID, Body: ours("Later report.")})
	s.apply(plan.Dismiss{On: on, ID: reviews[0].ID, Message: "It is fixed."})
	receipt, err := s.Forge.Apply(t.Context(), plan.Resolve{On: on, Thread: known(t, pull.Threads)[0].ID})
	pull = s.read(1)
	review := known(t, pull.Reviews)[0]
	equal(t, "edited comments", each(known(t, pull.Comments), trusted), []string{ours("Second.")})
	equal(t, "edited review", []any{review.State, trusted(review.Comment)}, []any{pr.Dismissed, ours("Later report.")})
	equal(t, "changes are still requested", known(t, pull.ReviewDecision) == pr.DecisionChangesRequested, false)
	if resolved := known(t, pull.Threads)[0].Resolved; err != nil || resolved != (receipt.Skipped == "") {
		t.Errorf("the thread is resolved: %t, with the receipt %+v and the error %v", resolved, receipt, err)
	}

	s.apply(plan.Close{On: on})
	equal(t, "state", s.read(1).State, pr.Closed)
}

func testReviewOfAnOldHead(t *testing.T, start func(Scene) site) {
	s := start(Scene{Pulls: []Pull{plain("cart")}})
	old := s.read(1).Head.SHA
	s.Push(1)
	// The last line is not in the old commit's diff.
	form := plan.Form{Event: plan.CommentOnly, Body: ours("Report."), Comments: []plan.Inline{{Path: "cart.txt", Line: 40, Body: ours("One.")}}}
	_, err := s.Forge.Apply(t.Context(), plan.Review{On: s.ref(1), Commit: old, Form: form, Fallbacks: []plan.Form{{Body: form.Body}}})
	if pull := s.read(1); !errors.Is(err, forge.ErrHeadMoved) || pull.Head.SHA == old || len(known(t, pull.Reviews))+len(known(t, pull.Comments)) > 0 {
		t.Errorf("got %v, and the reviews %+v", err, pull.Reviews)
	}
}

func testRetarget(t *testing.T, start func(Scene) site) {
	s := start(Scene{Pulls: []Pull{plain("cart"), plain("tax")}})
	s.apply(plan.Retarget{On: s.ref(2), Base: "cart"})
	pull := s.read(2)
	equal(t, "base", pull.Base.Name, "cart")
	equal(t, "who changed it", known(t, pr.Partial(pull.RetargetersSince(pr.Moment{}))), []pr.Actor{known(t, pull.Viewer)})
}
