package check

import (
	"cmp"
	"slices"
	"strings"

	"pullgate/internal/pr"
	"pullgate/internal/render"
	"pullgate/internal/rules/approval"
	"pullgate/internal/rules/bots"
	"pullgate/internal/rules/ci"
	"pullgate/internal/rules/template"
)

// ci requires green checks. A running one is never green.
func (d *docket) ci() Requirement {
	checks := ci.Classify(d.pull, d.policy.Ready.CI)
	reports := bots.Reports(d.pull, ci.Reported(checks.Results), d.policy.Bots)
	var failed, waiting []ci.Result
	for _, result := range checks.Results {
		switch {
		case result.Outcome.Pending(), result.Outcome == ci.Failed && bots.Excused(result.Check, reports, d.policy.Bots):
			waiting = append(waiting, result)
		case result.Outcome == ci.Failed:
			failed = append(failed, result)
		}
	}
	names := func(results []ci.Result) string { return render.List(ci.Names(results), 10) }
	switch flaky := ci.With(checks.Results, ci.Flaky); {
	case len(failed) > 0:
		return graded(Fail, "failing: %s", names(failed)).do("Fix the failing checks: %s.", names(failed))
	case checks.Err != nil:
		return unknown(checks.Err)
	case len(waiting) > 0:
		return graded(Pending, "no result yet: %s", names(waiting)).do("Wait for the checks to finish.")
	case len(flaky) > 0:
		return graded(Pass, "passing, but for known flaky checks: %s", names(flaky))
	case len(checks.Results) == 0:
		return graded(Skip, "no checks, and none required")
	}
	return graded(Pass, "all passing")
}

// reviewRequested requires that a person has been asked, or has reviewed.
func (d *docket) reviewRequested() Requirement {
	requests, requestsErr := d.pull.Requests.Get()
	reviews, reviewsErr := d.pull.Reviews.Get()
	reviews = slices.DeleteFunc(slices.Clone(reviews), func(review pr.Review) bool {
		// An author's reply in a thread is a review too.
		return review.Author.Bot || review.Author.Is(d.pull.Author) || approval.IsOwn(review, d.policy)
	})
	asked := slices.IndexFunc(requests, func(request pr.Request) bool { return !request.Reviewer.Bot })
	switch reviewer := strings.TrimPrefix(d.policy.Check.DefaultReviewer, "@"); {
	case len(reviews) > 0:
		return graded(Pass, "reviewed by %s", approval.Names(reviews)[0])
	case asked >= 0:
		return graded(Pass, "%s is asked", requests[asked].Name())
	case requestsErr != nil || reviewsErr != nil:
		return unknown(cmp.Or(requestsErr, reviewsErr))
	case reviewer != "" && !strings.EqualFold(reviewer, d.pull.Author.Login):
		return graded(Fail, "nobody is asked; try @%s", reviewer).do("Request a review, for instance from @%s.", reviewer)
	}
	return graded(Fail, "nobody is asked").do("Request a review.")
}

// approved requires one approval, whatever the branch rules do.
func (d *docket) approved() Requirement {
	standing, err := approval.Summarize(d.pull, d.policy)
	decision, decisionErr := d.pull.ReviewDecision.Get()
	switch objectors := render.List(approval.Names(standing.ChangeRequests), 5); {
	case objectors != "":
		return graded(Fail, "changes requested by %s", objectors).do("Make the changes that %s requested, and ask for another review.", objectors)
	case decision == pr.DecisionChangesRequested:
		return graded(Fail, "changes requested").do("Make the requested changes, and ask for another review.")
	case err != nil || decisionErr != nil:
		return unknown(cmp.Or(err, decisionErr))
	case len(standing.Approvals) == 0:
		return graded(Pending, "no approval yet").do("Get an approval from someone with write access.")
	}
	return graded(Pass, "by %s", render.List(approval.Names(standing.Approvals), 5))
}

func (d *docket) description() Requirement {
	templates, err := d.pull.Templates.Get()
	switch {
	case !template.HasContent(d.pull.Body, templates):
		return graded(Fail, "says nothing of the change").do("Describe what the pull request changes, and why.")
	case err != nil:
		return unknown(err)
	}
	return graded(Pass, "filled in")
}

func (d *docket) mergeable() Requirement {
	merge, err := d.pull.Mergeability.Get()
	switch {
	case merge.Conflicting || merge.State == pr.MergeDirty:
		return graded(Fail, "conflicts with %s", d.pull.Base.Name).do("Resolve the conflicts with %s.", d.pull.Base.Name)
	case err != nil:
		return unknown(err)
	case merge.State == pr.MergeComputing:
		return graded(Pending, "GitHub is still working it out").do("Run the check again in a moment.")
	}
	return graded(Pass, "no conflicts")
}
