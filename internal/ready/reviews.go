package ready

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"pullgate/internal/policy"
	"pullgate/internal/pr"
	"pullgate/internal/render"
	"pullgate/internal/rules/approval"
	"pullgate/internal/rules/owners"
)

// reviews grades people's verdicts against what the branch requires.
func (in *input) reviews() Signal {
	summary, reviewsErr := approval.Summarize(in.pull, in.policy)
	decision, decisionErr := in.pull.ReviewDecision.Get()
	requests, requestsErr := in.pull.Requests.Get()
	_, rulesErr := in.pull.Rules()
	evidence := slices.Concat(in.requestItems(requests), in.approvalNotes(summary))

	if len(summary.ChangeRequests) > 0 || decision == pr.DecisionChangesRequested {
		return in.changesRequested(summary.ChangeRequests, requests)
	}
	if decision == pr.DecisionApproved && len(summary.Discounted) == 0 && len(requests) == 0 {
		rulesErr = nil // The forge has applied the rules itself, so they need not be readable.
	}
	if err := cmp.Or(decisionErr, reviewsErr, requestsErr, rulesErr); err != nil {
		return in.unknownOf("Reviews", err).with(evidence...)
	}
	if lack := in.missingReview(summary, decision, requests); lack != "" {
		return in.awaitReview(lack, requests, summary.Approvals).with(evidence...)
	}
	switch {
	case len(summary.Approvals) > 0:
		return pass("Reviews: approved by %s", render.List(approval.Names(summary.Approvals), 3)).with(evidence...)
	case decision == pr.DecisionApproved:
		return pass("Reviews: approved").with(evidence...)
	}
	return skip("Reviews: none required, none given").with(evidence...)
}

// reviewRequired reports whether the forge itself waits for a review.
func (in *input) reviewRequired() bool {
	decision, _ := in.pull.ReviewDecision.Get()
	rules, _ := in.pull.Rules()
	return decision == pr.DecisionReviewRequired || rules.Approvals > 0 || rules.CodeOwners || rules.LastPushApproval
}

// missingReview says what is still missing, or "" if nothing is.
func (in *input) missingReview(summary approval.Summary, decision pr.ReviewDecision, requests []pr.Request) string {
	rules, _ := in.pull.Rules()
	merge, _ := in.pull.Mergeability.Get()
	approved, have := decision == pr.DecisionApproved, len(summary.Approvals)
	need := rules.Approvals
	if decision != "" {
		need = max(need, 1)
	}
	onHead := slices.ContainsFunc(summary.Approvals, func(review pr.Review) bool { return review.Commit == in.pull.Head.SHA })
	switch {
	case have < need && (!approved || len(summary.Discounted) > 0):
		return fmt.Sprintf("%d of %s", have, render.Count(need, "required approval"))
	case rules.CodeOwners && slices.ContainsFunc(requests, mayBeOwner) && (!approved || !merge.State.Allowed()):
		return "a code owner must approve"
	case rules.LastPushApproval && !onHead && !approved:
		return "the last push must be approved"
	case decision != "" && !approved:
		return "a required review is missing"
	case in.policy.Ready.Reviews.WaitForRequested && len(requests) > 0:
		return "a requested review is outstanding"
	}
	return ""
}

func mayBeOwner(request pr.Request) bool { return request.CodeOwner || request.Reviewer.Login == "" }

// NeedsCodeOwners reports whether the report would name the owners to ask, or the paths of an awaited one.
func NeedsCodeOwners(pull *pr.Snapshot, config *policy.Policy) bool {
	requests, _ := pull.Requests.Get()
	decision, _ := pull.ReviewDecision.Get()
	rules, _ := pull.Rules()
	if len(requests) == 0 {
		summary, _ := approval.Summarize(pull, config)
		return (&input{pull: pull, policy: config}).missingReview(summary, decision, nil) != ""
	}
	return decision != pr.DecisionApproved && slices.ContainsFunc(requests, func(request pr.Request) bool {
		return request.CodeOwner && (rules.CodeOwners || decision == pr.DecisionReviewRequired) || mayBeOwner(request) && rules.CodeOwners
	})
}

func (in *input) awaitReview(lack string, requests []pr.Request, approvals []pr.Review) Signal {
	if len(requests) == 0 {
		return wait("Reviews: %s, and nobody is asked", lack).next(in.inBrowser(Author, in.findReviewer(approvals)))
	}
	var names []string
	for _, request := range requests {
		names = append(names, request.Name())
	}
	awaited := render.List(names, 3)
	return wait("Reviews: awaiting %s; %s", awaited, lack).next(in.step(Reviewer, "Review it ("+awaited+")", pr.SubmitReview).askOf(requests))
}

// findReviewer words the advice to ask for a review. It names the code owners who could still
// give one, starting with the owner of the most files.
func (in *input) findReviewer(approvals []pr.Review) string {
	owned := in.pathsByOwner()
	names := slices.DeleteFunc(slices.Collect(maps.Keys(owned)), func(name string) bool {
		owner := pr.ParseActor(name)
		return owner.Is(in.pull.Author) || slices.ContainsFunc(approvals, func(review pr.Review) bool {
			return owner.Is(review.Author) && review.Commit == in.pull.Head.SHA
		})
	})
	if len(names) == 0 {
		return "Ask someone for a review"
	}
	slices.SortFunc(names, func(a, b string) int { return cmp.Or(len(owned[b])-len(owned[a]), cmp.Compare(a, b)) })
	return "Ask a code owner for a review (" + render.List(names, 3) + ")"
}

// changesRequested fails the signal. The author must act, unless every such reviewer has been asked to
// review again.
func (in *input) changesRequested(changeRequests []pr.Review, requests []pr.Request) Signal {
	if len(changeRequests) == 0 {
		return fail("Reviews: changes requested").next(in.inBrowser(Author, "Make the requested changes"))
	}
	names := render.List(approval.Names(changeRequests), 3)
	signal := fail("Reviews: changes requested by %s", names)
	var asked []pr.Request
	var unanswered []time.Time
	for _, review := range changeRequests {
		item := Item{Name: "@" + review.Author.String(), Detail: "requested changes", URL: review.URL}
		if slices.ContainsFunc(requests, func(request pr.Request) bool { return request.Reviewer.Is(review.Author) }) {
			item.Detail += ", and is asked to look again"
			asked = append(asked, pr.Request{Reviewer: review.Author})
		} else {
			unanswered = append(unanswered, review.CreatedAt)
		}
		signal = signal.with(item)
	}
	if len(unanswered) == 0 {
		return signal.next(in.step(Reviewer, "Review it again ("+names+")", pr.SubmitReview).askOf(asked))
	}
	return signal.next(in.step(Author, "Make the requested changes, then ask for another review", pr.ViewComments).
		after(slices.MinFunc(unanswered, time.Time.Compare)))
}

func (in *input) requestItems(requests []pr.Request) []Item {
	if len(requests) == 0 {
		return nil
	}
	var items []Item
	owned := in.pathsByOwner()
	for _, request := range requests {
		item := Item{Name: request.Name(), Detail: "review requested"}
		if paths := owned[strings.ToLower(request.Name())]; len(paths) > 0 {
			item.Detail += ", owns " + render.List(paths, 3)
		} else if request.CodeOwner {
			item.Detail += ", as a code owner"
		}
		items = append(items, item)
	}
	return items
}

func (in *input) pathsByOwner() map[string][]string {
	text, _ := in.pull.CodeOwners.Get()
	if text == "" {
		return nil
	}
	codeOwners, owned := owners.Parse(text, in.pull.Dialect), map[string][]string{}
	paths, _ := in.pull.ChangedPaths()
	for _, path := range paths {
		names, _ := codeOwners.Match(path)
		for _, name := range names {
			owned[strings.ToLower(name)] = append(owned[strings.ToLower(name)], path)
		}
	}
	return owned
}

// approvalNotes lists the approvals that are of an earlier commit or do not count.
func (in *input) approvalNotes(summary approval.Summary) []Item {
	var items []Item
	for _, review := range summary.Approvals {
		if review.Commit != in.pull.Head.SHA {
			items = append(items, Item{Name: "@" + review.Author.String(), Detail: "approved an earlier commit"})
		}
	}
	for _, review := range summary.Discounted {
		items = append(items, Item{Name: "@" + review.Author.String(), Detail: "an automated approval, which does not count"})
	}
	return items
}
