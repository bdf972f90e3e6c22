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
func (in *input) ci() Requirement {
	checks := ci.Classify(in.pull, in.policy.Ready.CI)
	reports := bots.Reports(in.pull, ci.Reported(checks.Results), in.policy.Bots)
	var failed, waiting []ci.Result
	for _, result := range checks.Results {
		switch {
		case result.Outcome.Pending(), result.Outcome == ci.Failed && bots.Excused(result.Check, reports, in.policy.Bots):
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
func (in *input) reviewRequested() Requirement {
	requests, requestsErr := in.pull.Requests.Get()
	reviews, reviewsErr := in.pull.Reviews.Get()
	reviews = slices.DeleteFunc(slices.Clone(reviews), func(review pr.Review) bool {
		// An author's reply in a thread is a review too.
		return review.Author.Bot || review.Author.Is(in.pull.Author) || approval.IsOwn(review, in.policy)
	})
	asked := slices.IndexFunc(requests, func(request pr.Request) bool { return !request.Reviewer.Bot })
	switch reviewer := strings.TrimPrefix(in.policy.Check.DefaultReviewer, "@"); {
	case len(reviews) > 0:
		return graded(Pass, "reviewed by %s", approval.Names(reviews)[0])
	case asked >= 0:
		return graded(Pass, "%s is asked", requests[asked].Name())
	case requestsErr != nil || reviewsErr != nil:
		return unknown(cmp.Or(requestsErr, reviewsErr))
	case reviewer != "" && !strings.EqualFold(reviewer, in.pull.Author.Login):
		return graded(Fail, "nobody is asked; try @%s", reviewer).do("Request a review, for instance from @%s.", reviewer)
	}
	return graded(Fail, "nobody is asked").do("Request a review.")
}

// approved requires one approval, whatever the branch rules do.
func (in *input) approved() Requirement {
	summary, err := approval.Summarize(in.pull, in.policy)
	decision, decisionErr := in.pull.ReviewDecision.Get()
	switch objectors := render.List(approval.Names(summary.ChangeRequests), 5); {
	case objectors != "":
		return graded(Fail, "changes requested by %s", objectors).do("Make the changes that %s requested, and ask for another review.", objectors)
	case decision == pr.DecisionChangesRequested:
		return graded(Fail, "changes requested").do("Make the requested changes, and ask for another review.")
	case err != nil || decisionErr != nil:
		return unknown(cmp.Or(err, decisionErr))
	case len(summary.Approvals) == 0:
		return graded(Pending, "no approval yet").do("Get an approval from someone with write access.")
	}
	return graded(Pass, "by %s", render.List(approval.Names(summary.Approvals), 5))
}

func (in *input) description() Requirement {
	templates, err := in.pull.Templates.Get()
	switch {
	case !template.HasContent(in.pull.Body, templates):
		return graded(Fail, "says nothing of the change").do("Describe what the pull request changes, and why.")
	case err != nil:
		return unknown(err)
	}
	return graded(Pass, "filled in")
}

func (in *input) mergeable() Requirement {
	merge, err := in.pull.Mergeability.Get()
	switch {
	case merge.Conflicting || merge.State == pr.MergeDirty:
		return graded(Fail, "conflicts with %s", in.pull.Base.Name).do("Resolve the conflicts with %s.", in.pull.Base.Name)
	case err != nil:
		return unknown(err)
	case merge.Assumed:
		return graded(Skip, "not worked out yet; %s refuses a conflicting merge itself", in.pull.Dialect)
	case merge.State == pr.MergeComputing:
		return graded(Pending, "%s is still working it out", in.pull.Dialect).do("Run the check again in a moment.")
	}
	return graded(Pass, "no conflicts")
}
