package check

import (
	"slices"
	"testing"

	"pullgate/internal/pr"
	"pullgate/internal/rules/gate"
	"pullgate/internal/rules/override"
)

func TestGate(t *testing.T) {
	const strict = "check: {enforcement_level: strict}"
	unread := func(pull *pr.Snapshot) { spoil(&pull.Mergeability) }
	for name, test := range map[string]struct {
		config string
		change change
		grade  gate.Grade
		unread bool
	}{
		"all is met":             {strict, all(), gate.Pass, false},
		"a wait":                 {strict, build(pr.Queued), gate.Pending, false},
		"something unread":       {strict, unread, gate.Pending, true},
		"a wait beside that":     {strict, all(build(pr.Queued), unread), gate.Pending, false},
		"a failure after a wait": {strict, all(build(pr.Queued), reviews()), gate.Fail, false},
		"not enforced":           {"", build(pr.Failure), gate.Advice, false},
	} {
		if got := judge(t, test.config, test.change).Gate(); got.Grade != test.grade || got.Unread != test.unread {
			t.Errorf("%s: got grade %d, unread %t: %s", name, got.Grade, got.Unread, got.Summary)
		}
	}
}

func TestAnOverrideWaivesOnlyWhatIsKnownToBeUnmet(t *testing.T) {
	result := &Result{Requirements: []Requirement{{ID: "ci", Status: Fail}, {ID: "approved", Status: Pass}, {ID: "phase", Status: Pending, unread: true}, {ID: "verdict", Status: Fail}}}
	result.waive(map[string]override.Override{"ci": {}, "approved": {}, "phase": {}})
	if !slices.EqualFunc(result.Requirements, []Status{Skip, Pass, Pending, Fail}, func(got Requirement, want Status) bool { return got.Status == want }) {
		t.Errorf("got %+v", result.Requirements)
	}
}
