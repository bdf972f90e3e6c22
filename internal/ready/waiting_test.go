package ready

import (
	"slices"
	"testing"
	"time"

	"pullgate/internal/pr"
)

func TestWhoIsWaitedOnAndSinceWhen(t *testing.T) {
	ago := func(hours int) time.Time { return now.Add(-time.Duration(hours) * time.Hour) }
	started := func(name string, state pr.CheckState, hours int) pr.Check {
		return with(run(name, state), func(check *pr.Check) { check.Started = ago(hours) })
	}
	reviewed := func(state pr.ReviewState, hours int) pr.Review {
		given := review(alex, state)
		given.CreatedAt = ago(hours)
		return given
	}
	history := edit(func(pull *pr.Snapshot) {
		pull.Activity = pr.Known(pr.Activity{Opened: ago(100), Committed: ago(60), Requests: []pr.RequestEvent{
			{Reviewer: alex, At: ago(90)}, {At: ago(80)}, {Reviewer: alex, At: ago(10)},
		}})
	})
	casey := func(hours int) []Person { return []Person{{Name: "casey", Role: Author, Since: ago(hours)}} }
	unreviewed := reviews(pr.DecisionReviewRequired)
	for name, test := range map[string]struct {
		changes []change
		people  []Person
		since   int
	}{
		"a merge, since the approval": {[]change{reviews(pr.DecisionApproved, reviewed(pr.Approved, 5))}, nil, 5},
		"a failure, since it started": {[]change{checks(started("lint", pr.Success, 50), started("test", pr.Failure, 20))}, casey(20), 20},
		"an objection":                {[]change{reviews("", reviewed(pr.ChangesRequested, 30))}, casey(30), 30},
		"an objection before a push":  {[]change{reviews("", reviewed(pr.ChangesRequested, 70))}, casey(50), 50},
		"nobody is asked":             {[]change{unreviewed}, casey(50), 50},
		"running checks":              {[]change{checks(started("test", pr.InProgress, 2)), files(30, 1)}, nil, 2},
		"an objector who is asked again": {
			[]change{reviews("", reviewed(pr.ChangesRequested, 30)), requests(pr.Request{Reviewer: alex}, pr.Request{Reviewer: robin})},
			[]Person{{Name: "alex", Role: Reviewer, Since: ago(10)}}, 10,
		},
		"reviewers, each since their request": {
			[]change{unreviewed, requests(pr.Request{Reviewer: alex}, pr.Request{Reviewer: robin}, pr.Request{Team: "acme/cart"}, pr.Request{})},
			[]Person{{"acme/cart", true, Reviewer, ago(80)}, {"robin", false, Reviewer, ago(50)}, {"alex", false, Reviewer, ago(10)}}, 80,
		},
	} {
		result := judge(append([]change{history, checks(started("test", pr.Success, 50))}, test.changes...)...)
		if !slices.Equal(result.WaitingOn, test.people) || !result.WaitingSince.Equal(ago(test.since)) || result.Author != "casey" {
			t.Errorf("%s: waiting on %v since %v", name, result.WaitingOn, result.WaitingSince)
		}
	}
}

func TestAdviceToFindAReviewerNamesTheOwners(t *testing.T) {
	pull, config := build(ruleset(pr.BranchRules{Approvals: 2}), reviews("", review(robin, pr.Approved)), files(2, 1, pr.File{Path: "README.md"}),
		edit(func(pull *pr.Snapshot) { pull.CodeOwners = pr.Known("* @alex\n/src/ @casey @robin @zoe\n") }))
	const want = "Ask a code owner for a review (@zoe and @alex)"
	if got := Judge(pull, config, pr.Fact[Requirements]{}, now).Next[0].Text; got != want || !NeedsCodeOwners(pull, config) {
		t.Errorf("got %q, want %q", got, want)
	}
}
