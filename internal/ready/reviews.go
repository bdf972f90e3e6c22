package ready

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"pullgate/internal/pr"
	"pullgate/internal/render"
	"pullgate/internal/rules/approval"
	"pullgate/internal/rules/owners"
)

// reviews grades people's verdicts against what the branch requires.
func (d *docket) reviews() Signal {
	standing, reviewsErr := approval.Summarize(d.pull, d.policy)
	decision, decisionErr := d.pull.ReviewDecision.Get()
	requests, requestsErr := d.pull.Requests.Get()
	_, rulesErr := d.pull.Rules()
	evidence := slices.Concat(d.requestItems(requests), d.caveats(standing))

	if len(standing.ChangeRequests) > 0 || decision == pr.DecisionChangesRequested {
		return d.changesRequested(standing.ChangeRequests, requests)
	}
	if decision == pr.DecisionApproved && len(standing.Discounted) == 0 && len(requests) == 0 {
		rulesErr = nil // GitHub has applied the rules, and nothing calls its word into question.
	}
	if err := cmp.Or(decisionErr, reviewsErr, requestsErr, rulesErr); err != nil {
		return d.unknownOf("Reviews", err).with(evidence...)
	}
	if lack := d.lacking(standing, decision, requests); lack != "" {
		return d.awaitReview(lack, requests).with(evidence...)
	}
	switch {
	case len(standing.Approvals) > 0:
		return pass("Reviews: approved by %s", render.List(approval.Names(standing.Approvals), 3)).with(evidence...)
	case decision == pr.DecisionApproved:
		return pass("Reviews: approved").with(evidence...)
	}
	return skip("Reviews: none required, none given").with(evidence...)
}

// reviewRequired reports whether GitHub itself waits for a review.
func (d *docket) reviewRequired() bool {
	decision, _ := d.pull.ReviewDecision.Get()
	rules, _ := d.pull.Rules()
	return decision == pr.DecisionReviewRequired || rules.Approvals > 0 || rules.CodeOwners || rules.LastPushApproval
}

// lacking says what is still missing, or "" if nothing is.
func (d *docket) lacking(standing approval.Summary, decision pr.ReviewDecision, requests []pr.Request) string {
	rules, _ := d.pull.Rules()
	merge, _ := d.pull.Mergeability.Get()
	approved, have := decision == pr.DecisionApproved, len(standing.Approvals)
	need := rules.Approvals
	if decision != "" {
		need = max(need, 1)
	}
	onHead := slices.ContainsFunc(standing.Approvals, func(review pr.Review) bool { return review.Commit == d.pull.Head.SHA })
	switch {
	case have < need && (!approved || len(standing.Discounted) > 0):
		return fmt.Sprintf("%d of %s", have, render.Count(need, "required approval"))
	case rules.CodeOwners && slices.ContainsFunc(requests, mayBeOwner) && (!approved || !merge.State.Allowed()):
		return "a code owner must approve"
	case rules.LastPushApproval && !onHead && !approved:
		return "the last push must be approved"
	case decision != "" && !approved:
		return "a required review is missing"
	case d.policy.Ready.Reviews.WaitForRequested && len(requests) > 0:
		return "a requested review is outstanding"
	}
	return ""
}

func mayBeOwner(request pr.Request) bool { return request.CodeOwner || request.Reviewer.Login == "" }

// NeedsCodeOwners reports whether the report would name the paths of an awaited owner.
func NeedsCodeOwners(pull *pr.Snapshot) bool {
	requests, _ := pull.Requests.Get()
	decision, _ := pull.ReviewDecision.Get()
	rules, _ := pull.Rules()
	return decision != pr.DecisionApproved && slices.ContainsFunc(requests, func(request pr.Request) bool {
		return request.CodeOwner && (rules.CodeOwners || decision == pr.DecisionReviewRequired) || mayBeOwner(request) && rules.CodeOwners
	})
}

func (d *docket) awaitReview(lack string, requests []pr.Request) Signal {
	if len(requests) == 0 {
		return wait("Reviews: %s, and nobody is asked", lack).next(d.inBrowser(Author, "Ask someone for a review"))
	}
	var names []string
	for _, request := range requests {
		names = append(names, request.Name())
	}
	awaited := render.List(names, 3)
	return wait("Reviews: awaiting %s; %s", awaited, lack).next(NextStep{Reviewer, "Review it (" + awaited + ")", d.gh("review")})
}

// changesRequested is the reviewers' turn once each of them has been asked again.
func (d *docket) changesRequested(objections []pr.Review, requests []pr.Request) Signal {
	if len(objections) == 0 {
		return fail("Reviews: changes requested").next(d.inBrowser(Author, "Make the requested changes"))
	}
	names := render.List(approval.Names(objections), 3)
	signal, allAsked := fail("Reviews: changes requested by %s", names), true
	for _, review := range objections {
		item := Item{Name: "@" + review.Author.String(), Detail: "requested changes", URL: review.URL}
		if slices.ContainsFunc(requests, func(request pr.Request) bool { return request.Reviewer.Is(review.Author) }) {
			item.Detail += ", and is asked to look again"
		} else {
			allAsked = false
		}
		signal = signal.with(item)
	}
	if allAsked {
		return signal.next(NextStep{Reviewer, "Review it again (" + names + ")", d.gh("review")})
	}
	return signal.next(NextStep{Author, "Make the requested changes, then ask for another review", d.gh("view", "--comments")})
}

func (d *docket) requestItems(requests []pr.Request) []Item {
	var items []Item
	owned := d.pathsByOwner()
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

func (d *docket) pathsByOwner() map[string][]string {
	text, _ := d.pull.CodeOwners.Get()
	if text == "" {
		return nil
	}
	codeOwners, owned := owners.Parse(text), map[string][]string{}
	files, _ := d.pull.Files.Get()
	for _, file := range files {
		names, _ := codeOwners.Match(file.Path)
		for _, name := range names {
			owned[strings.ToLower(name)] = append(owned[strings.ToLower(name)], file.Path)
		}
	}
	return owned
}

// caveats lists the approvals that are less than they seem.
func (d *docket) caveats(standing approval.Summary) []Item {
	var items []Item
	for _, review := range standing.Approvals {
		if review.Commit != d.pull.Head.SHA {
			items = append(items, Item{Name: "@" + review.Author.String(), Detail: "approved an earlier commit"})
		}
	}
	for _, review := range standing.Discounted {
		items = append(items, Item{Name: "@" + review.Author.String(), Detail: "an automated approval, which does not count"})
	}
	return items
}
