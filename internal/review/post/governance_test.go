package post_test

import (
	"encoding/json"
	"strings"
	"testing"

	"pullgate/internal/diff"
	fake "pullgate/internal/fake/github"
	"pullgate/internal/finding"
	"pullgate/internal/pr"
	"pullgate/internal/review"
	"pullgate/internal/review/post"
)

type metadata struct {
	Decision, Model, Repo, Timestamp string
	PR                               int
	Event                            string `json:"review_event"`
	Findings                         struct{ Critical, Medium, Low int }
}

// metadata returns the last conclusion's.
func (r *rig) metadata() (data metadata) {
	r.t.Helper()
	parts := strings.Split(r.posted(), "AI_REVIEW_METADATA")
	if err := json.Unmarshal([]byte(parts[len(parts)-2]), &data); err != nil {
		r.t.Fatal(err)
	}
	return data
}

func checks(all ...fake.Check) func(*fake.World) {
	return func(world *fake.World) { world.Pulls[0].Checks = append([]fake.Check{}, all...) }
}

func TestTheDecisionTree(t *testing.T) {
	slow := defect(12, finding.High)
	slow.Lens = finding.Performance
	unmet := func(result *review.Result) {
		result.Criteria = []review.Verification{{Criterion: diff.Criterion{ID: "C1"}, Status: review.Fail}}
	}
	unassessed := func(result *review.Result) {
		result.Criteria = []review.Verification{{Criterion: diff.Criterion{ID: "C1"}, Status: review.Unclear, Evidence: "It was not assessed."}}
	}
	usual := func(*fake.World) {}
	silent := func(world *fake.World) {
		world.Pulls[0].Checks, world.Protection.Ruleset = []fake.Check{}, &fake.Rules{Checks: []fake.RequiredCheck{{Name: "build"}}}
	}
	for name, test := range map[string]struct {
		result            edit
		world             func(*fake.World)
		withhold, outcome string
	}{
		"clean":             {found(), usual, "", "APPROVE approved ai:review-passed"},
		"no CI":             {found(), checks(), "", "COMMENT approved ai:review-passed"},
		"critical":          {found(defect(12, finding.Critical)), usual, "", "REQUEST_CHANGES rejected ai:review-failed"},
		"a bug":             {found(defect(12, finding.High)), usual, "", "REQUEST_CHANGES rejected ai:review-failed"},
		"only slow":         {found(slow), usual, "", "COMMENT rejected ai:review-failed"},
		"minor":             {found(defect(12, finding.Minor)), usual, "", "COMMENT approved ai:review-passed"},
		"a criterion fails": {unmet, usual, "", "COMMENT rejected ai:review-failed"},
		"not assessed":      {unassessed, usual, "", "COMMENT rejected "},
		"incomplete":        {incomplete, usual, "", "COMMENT rejected "},
		"no model":          {unjudged, usual, "", "COMMENT rejected "},
		"CI runs":           {found(), checks(fake.Check{Status: "IN_PROGRESS"}), "", "COMMENT approved ai:review-passed"},
		"CI is silent":      {found(), silent, "", "COMMENT approved ai:review-passed"},
		"CI fails":          {found(), checks(fake.Check{Conclusion: "FAILURE"}), "", "COMMENT rejected ai:review-passed"},
		"withheld":          {found(), usual, "CI never started", "COMMENT rejected ai:review-passed"},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, fake.TokenWrite, governance, test.world, func(world *fake.World) {
				world.Pulls[0].Labels = []string{"ai:review-passed", "ai:review-failed"}
			})
			r.options.WithholdApproval = test.withhold
			r.post(test.result)

			data := r.metadata()
			want(t, "outcome", []string{data.Event + " " + data.Decision + " " + strings.Join(r.pull().Labels, ",")}, test.outcome)
			want(t, "reviews", r.states(), map[string]string{"APPROVE": "APPROVED", "REQUEST_CHANGES": "CHANGES_REQUESTED", "COMMENT": "COMMENTED"}[data.Event])
			mentions(t, r.posted(), test.withhold)
		})
	}
}

// As in github.com/wheels-dev/wheels/issues/3048.
func TestOnlyAWholeReviewDismissesOurOwnBlock(t *testing.T) {
	r := newRig(t, fake.TokenWrite, governance, func(world *fake.World) {
		world.Pulls[0].Reviews = []fake.Review{{Author: "maya", State: "CHANGES_REQUESTED", Body: "In my own words."}}
	})
	bug := defect(12, finding.Critical)
	r.post(found(bug))
	r.push()
	r.post(fixed(bug), incomplete)
	r.post(unjudged)
	want(t, "before", r.states()[:2], "CHANGES_REQUESTED", "CHANGES_REQUESTED")
	r.post(found(defect(13, finding.Minor)))
	want(t, "after", r.states(), "CHANGES_REQUESTED", "DISMISSED", "COMMENTED", "COMMENTED", "COMMENTED")
}

// As in github.com/Dawn-Technology/aicelerate/issues/24.
func TestOnesOwnPullRequestGetsACommentWithTheSameVerdict(t *testing.T) {
	r := newRig(t, fake.TokenWrite, governance, func(world *fake.World) { world.Pulls[0].Author = "maya" })
	r.post(found(defect(12, finding.Critical)))

	want(t, "reviews", r.states(), "COMMENTED")
	want(t, "labels", r.pull().Labels, "ai:review-failed")
	mentions(t, r.posted(), "**[Critical]** Claim Z12Z", "ask another reviewer")
	wanted := metadata{Decision: "rejected", Model: "test-model", Repo: "acme/shop", Timestamp: "2026-03-02T07:00:00-05:00", PR: 1, Event: "COMMENT"}
	wanted.Findings.Critical = 1
	want(t, "metadata", []metadata{r.metadata()}, wanted)
	times(t, r.notes.String(), "instead", 0)
}

func TestARefusedEventIsReportedAsTheCommentThatItBecame(t *testing.T) {
	for _, yaml := range []string{governance, governance + summary} {
		r := newRig(t, fake.TokenActions, yaml)
		r.post()
		want(t, "reviews", r.states(), "COMMENTED")
		want(t, "event", []string{r.metadata().Event}, "COMMENT")
		mentions(t, r.issue().Comments[0].Body, "**Verdict**: COMMENT", "did not let this account approve")
	}

	r := newRig(t, fake.TokenWrite, governance)
	r.refuse("REQUEST_CHANGES", "Can not request changes on your own pull request")
	r.post(found(defect(12, finding.High)))
	want(t, "anchors", r.anchors(), "0-12")
}

func TestAnApprovalFollowsCIButNeverAMarker(t *testing.T) {
	r := newRig(t, fake.TokenWrite, governance, checks(fake.Check{Status: "IN_PROGRESS"}))
	needsAfresh := func() bool {
		pull := r.read()
		return post.NeedsFullReview(r.result(pull), pull, r.config, post.Options{})
	}
	r.post()
	running := needsAfresh()
	r.update(func(pull *fake.Pull) { pull.Checks = []fake.Check{{}} })
	finished := needsAfresh()
	r.wantNothing()
	r.options.Full = true
	r.post()
	r.options.Full = false
	r.wantNothing()

	want(t, "needs another look: CI runs, CI passed, approved", []bool{running, finished, needsAfresh()}, false, true, false)
	want(t, "reviews", r.states(), "COMMENTED", "APPROVED")
}

func TestACrashAfterAnyStepLosesAndRepeatsNothing(t *testing.T) {
	for _, yaml := range []string{governance, governance + summary} {
		for done := 1; done <= 4; done++ {
			r := newRig(t, fake.TokenWrite, yaml)
			bug := found(defect(12, finding.Critical))
			r.apply(r.plan(bug).Steps[:done]...)
			r.post(bug)

			want(t, "reviews", r.states(), "CHANGES_REQUESTED")
			want(t, "event, label", append([]string{r.metadata().Event}, r.pull().Labels...), "REQUEST_CHANGES", "ai:review-failed")
			times(t, r.posted(), "Y12Y", 1)
			times(t, r.posted(), "## Review Conclusion", 1)
			want(t, "records", []int{len(r.issue().Comments)}, 1)
		}
	}
}

func TestTheIssueFollowsTheRoundsOfRepair(t *testing.T) {
	r := newRig(t, fake.TokenWrite, governance)
	first, second := defect(12, finding.Critical), defect(13, finding.High)
	r.post(found(first, second), func(result *review.Result) {
		issue := pr.IssueRef{Repo: r.read().Repo, Number: 2}
		result.Criteria = []review.Verification{{Criterion: diff.Criterion{ID: "C1", Issue: issue, Text: "Totals | round"}, Status: review.Pass}}
	})
	r.push()
	r.options.Round, r.options.Full = 1, true
	r.post(fixed(first), found(second))
	want(t, "labels", r.issue().Labels, "ai:in-progress")
	r.push()
	r.options.Round = 2
	r.post(fixed(second))

	want(t, "labels", r.issue().Labels, "ai:review-requested")
	records := r.issue().Comments
	mentions(t, records[0].Body, "## PR Review Record — PR #1", "**Verdict**: REQUEST_CHANGES", "- Medium: 1", `| C1 | Totals \| round | Pass |`)
	mentions(t, records[1].Body, "## PR Re-Review #1 Record — PR #1", "- [x] **src/cart.ts:12**", "- [ ] **src/cart.ts:13**")
	mentions(t, records[2].Body, "Re-Review #2", "**Verdict**: APPROVE")
}

func TestAnEscalationKeepsTheBlockAndAsksTheOwners(t *testing.T) {
	r := newRig(t, fake.TokenApp, governance)
	bug := found(defect(12, finding.Critical))
	r.post(bug)
	r.push()
	r.options.Round, r.options.Escalate = 3, true
	pull := r.read()
	pull.CodeOwners = pr.Known("src/ @alice @acme/checkout\n")
	r.apply(must(post.Plan(r.result(pull, bug), pull, r.config, r.options)).Steps...)
	r.wantNothing(bug)

	want(t, "reviews", r.states(), "CHANGES_REQUESTED", "COMMENTED")
	want(t, "requested", r.pull().Requested, "acme/checkout")
	mentions(t, r.posted(), "**Escalation**", "- [ ] **src/cart.ts:12**")
}

func TestAnEmptyReviewPostsNothingAndKeepsNoLabel(t *testing.T) {
	empty := func(result *review.Result) { result.Empty, result.Judged = true, false }
	r := newRig(t, fake.TokenWrite, governance)
	r.wantNothing(empty)
	r.post()
	r.push()
	r.post(empty)
	want(t, "reviews", r.states(), "APPROVED")
	want(t, "labels", r.pull().Labels)
}

func TestOurApprovalGoesWhenALaterReviewDoesNotBearItOut(t *testing.T) {
	untested := defect(12, finding.High)
	untested.Lens = finding.Tests
	for name, test := range map[string]struct {
		later  edit
		states []string
	}{
		"incomplete": {incomplete, []string{"DISMISSED", "COMMENTED"}},
		"no model":   {unjudged, []string{"DISMISSED", "COMMENTED"}},
		"untested":   {found(untested), []string{"DISMISSED", "COMMENTED"}},
		"minor":      {found(defect(12, finding.Minor)), []string{"APPROVED", "COMMENTED"}},
		"a bug":      {found(defect(12, finding.High)), []string{"APPROVED", "CHANGES_REQUESTED"}},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, fake.TokenWrite, governance)
			r.post()
			r.push()
			r.post(test.later)
			want(t, "reviews", r.states(), test.states...)
		})
	}
}

func TestAChangeWithNothingLeftToReviewLiftsOurBlock(t *testing.T) {
	r := newRig(t, fake.TokenWrite, governance)
	leak := defect(12, finding.Critical)
	r.post(found(leak), unjudged)
	r.push()
	r.post(fixed(leak), unjudged, func(result *review.Result) { result.Empty = true })
	want(t, "reviews", r.states(), "DISMISSED")
}
