package triage

import (
	"slices"
	"testing"

	"pullgate/internal/finding"
	"pullgate/internal/plan"
	"pullgate/internal/policy"
	"pullgate/internal/pr"
	"pullgate/internal/rules/ledger"
)

func TestSeparateChangesAreAdviceForTheReviewedHeadOnly(t *testing.T) {
	for _, current := range []bool{true, false} {
		result := judged(t, "", func(facts *Facts) {
			viewer, _ := facts.Pull.Viewer.Get()
			record := ledger.Record{Head: "older", Outline: ledger.Pack(finding.Outline{Split: []string{"a cart", "a logger"}})}
			if current {
				record.Head = facts.Pull.Head.SHA
			}
			facts.Pull.Comments = pr.Known([]pr.Comment{{Author: viewer, Body: plan.WithMarker("A report.", record.Marker(ledger.ReportKey))}})
		})
		noted := slices.ContainsFunc(result.Evidence, func(each Evidence) bool { return each.Check == "scope" && each.Status == Note })
		if noted != current || !result.ReadyForReview {
			t.Errorf("current: %t, noted: %t, ready: %t", current, noted, result.ReadyForReview)
		}
	}
}

func TestABareNumberIsALinkOnlyWhereThePolicySaysSo(t *testing.T) {
	pull := &pr.Snapshot{Number: 1, Closes: pr.Known([]pr.IssueRef{}), Body: "Fixes 4. It also fixes 2.5, should fix 3 bugs, and `closes 6`."}
	strict, _ := Issues(pull, policy.Link{})
	lenient, _ := Issues(pull, policy.Link{BareNumbers: true})
	if len(strict) != 0 || len(lenient) != 1 || lenient[0].Number != 4 {
		t.Errorf("got %v and %v", strict, lenient)
	}
}
