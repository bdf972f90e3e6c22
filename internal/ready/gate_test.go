package ready

import (
	"slices"
	"strings"
	"testing"

	"pullgate/internal/pr"
	"pullgate/internal/rules/gate"
	"pullgate/internal/rules/override"
)

// spoil keeps a fact's value, which says that all is well, and marks it as only a part.
func spoil[T any](fact *pr.Fact[T]) {
	value, _ := fact.Get()
	*fact = pr.Partial(value, errRefused)
}

func TestEachUnreadFactHoldsTheSignalsThatRestOnIt(t *testing.T) {
	for _, test := range []struct {
		signals string
		unread  func(*pr.Snapshot)
		given   []change
	}{
		{"draft", func(pull *pr.Snapshot) { spoil(&pull.Draft) }, nil},
		{"mergeable", func(pull *pr.Snapshot) { spoil(&pull.Mergeability) }, nil},
		{"ci security bot:coderabbit", func(pull *pr.Snapshot) { spoil(&pull.Checks) }, nil},
		{"ci", func(pull *pr.Snapshot) { spoil(&pull.Suites) }, nil},
		{"reviews", func(pull *pr.Snapshot) { spoil(&pull.ReviewDecision) }, nil},
		{"reviews", func(pull *pr.Snapshot) { spoil(&pull.Requests) }, nil},
		{"reviews security bot:coderabbit", func(pull *pr.Snapshot) { spoil(&pull.Reviews) }, nil},
		{"threads security bot:coderabbit", func(pull *pr.Snapshot) { spoil(&pull.Threads) }, nil},
		{"security bot:coderabbit", func(pull *pr.Snapshot) { spoil(&pull.Comments) }, nil},
		{"behind", func(pull *pr.Snapshot) { spoil(&pull.BehindBy) }, nil},
		{"size", func(pull *pr.Snapshot) { spoil(&pull.Files) }, nil},
		{"age", func(pull *pr.Snapshot) { spoil(&pull.UpdatedAt) }, nil},
		{"policy", func(pull *pr.Snapshot) { spoil(&pull.PolicyChange) }, nil},
		{"security", func(pull *pr.Snapshot) { spoil(&pull.Alerts) }, []change{configure("ready: {security: {code_scanning: true}}")}},
		{"security", func(pull *pr.Snapshot) { spoil(&pull.Comments); pull.Alerts = pr.Known([]pr.Alert{}) }, []change{configure("ready: {security: {code_scanning: true}}")}},
		{"reviews", func(pull *pr.Snapshot) { spoil(&pull.Rulesets) }, []change{reviews("")}},
		{"reviews", func(pull *pr.Snapshot) { spoil(&pull.Rulesets) }, []change{requests(pr.Request{Reviewer: alex})}},
		{"reviews", func(pull *pr.Snapshot) { spoil(&pull.Rulesets) }, []change{reviews(pr.DecisionApproved, review(robin, pr.Approved), review(rabbit, pr.Approved))}},
		{"threads", func(pull *pr.Snapshot) { spoil(&pull.Rulesets) }, []change{threads(said(robin, "Why?"))}},
		{"threads", func(pull *pr.Snapshot) { spoil(&pull.Threads) }, []change{threads(said(robin, "Why?"))}},
		{"check", func(*pr.Snapshot) {}, []change{configure("ready: {check: true}")}},
	} {
		result := judge(append(test.given, comments(said(rabbit, "No issues found.")), edit(test.unread))...)
		for id := range strings.FieldsSeq(test.signals) {
			if got := signalOf(result, id); !got.Pending || !strings.Contains(got.Summary, "could not check") {
				t.Errorf("%s of %q: got %+v", id, test.signals, got)
			}
		}
	}
}

func signalOf(result *Result, id string) Signal {
	for _, signal := range result.Signals {
		if signal.ID == id {
			return signal
		}
	}
	return Signal{}
}

func TestGate(t *testing.T) {
	unread, running := edit(func(pull *pr.Snapshot) { spoil(&pull.Draft) }), checks(run("test", pr.InProgress))
	queued := edit(func(pull *pr.Snapshot) { pull.Queue = pr.Known(pr.Queue{Queued: true}) })
	for name, test := range map[string]struct {
		changes []change
		grade   gate.Grade
		unread  bool
	}{
		"ready":                       {nil, gate.Pass, false},
		"advice":                      {[]change{behindBy(60)}, gate.Advice, false},
		"a wait":                      {[]change{running, behindBy(60)}, gate.Pending, false},
		"a failure":                   {[]change{running, behindBy(300)}, gate.Fail, false},
		"something unread":            {[]change{unread, behindBy(60)}, gate.Pending, true},
		"a wait beside that":          {[]change{unread, running}, gate.Pending, false},
		"a wait in the unread signal": {[]change{running, edit(func(pull *pr.Snapshot) { spoil(&pull.Suites) })}, gate.Pending, false},
		"blocked, perhaps by us":      {[]change{state(pr.MergeBlocked)}, gate.Pass, false},
		"blocked, and partly read":    {[]change{state(pr.MergeBlocked), edit(func(pull *pr.Snapshot) { spoil(&pull.Mergeability) })}, gate.Pending, true},
		"blocked for a reason": {[]change{edit(func(pull *pr.Snapshot) {
			pull.Mergeability = pr.Known(pr.Mergeability{State: pr.MergeBlocked, Reason: "archived"})
		})}, gate.Pending, false},
		"a conflict":              {[]change{state(pr.MergeDirty)}, gate.Fail, false},
		"queued":                  {[]change{queued}, gate.Advice, false},
		"queued, strictly":        {[]change{queued, configure("ready: {strict: true}")}, gate.Pass, false},
		"it breaks the policy":    {[]change{edit(func(pull *pr.Snapshot) { pull.PolicyChange = pr.Known(pr.PolicyChange{Fault: "line 1"}) })}, gate.Fail, false},
		"it changes a locked key": {[]change{edit(func(pull *pr.Snapshot) { pull.PolicyChange = pr.Known(pr.PolicyChange{Ignored: []pr.LockedChange{{}}}) })}, gate.Advice, false},
	} {
		pull, config := build(test.changes...)
		AsGate(pull, config.Ready.Strict)
		if got := Judge(pull, config, pr.Fact[Requirements]{}, now).Gate(); got.Grade != test.grade || got.Unread != test.unread {
			t.Errorf("%s: got grade %d, unread %t: %s", name, got.Grade, got.Unread, got.Summary)
		}
	}
}

func TestOurOwnPendingStatusIsBlamedOnlyIfNothingElseIsAwaited(t *testing.T) {
	blocked := []change{state(pr.MergeBlocked), ruleset(requiring(pr.ReadyName)), checks(run("test", pr.Success), status(pr.ReadyName, pr.Pending, robin, ""))}
	for title, want := range map[string]bool{"Add a basket": true, "WIP: add a basket": false} {
		next := judge(append(blocked, edit(func(pull *pr.Snapshot) { pull.Title = title }))...).Next
		if got := slices.ContainsFunc(next, func(step NextStep) bool { return strings.Contains(step.Text, "publishes pullgate's result") }); got != want {
			t.Errorf("%s: got %+v", title, next)
		}
	}
}

func TestRequirementsAsASignal(t *testing.T) {
	one := []Item{{Name: "ci"}}
	for _, test := range []struct {
		mode  string
		unmet Requirements
		want  gate.Grade
	}{
		{"on", Requirements{}, gate.Pass},
		{"on", Requirements{Pending: one}, gate.Pending},
		{"on", Requirements{Failed: one}, gate.Fail},
		{"warn", Requirements{Failed: one}, gate.Advice},
		{"warn", Requirements{Failed: one, Pending: one}, gate.Pending},
	} {
		pull, config := build(configure("ready: {check: true, signals: {check: " + test.mode + "}}"))
		if got := Judge(pull, config, pr.Known(test.unmet), now).Gate(); got.Grade != test.want {
			t.Errorf("%+v: got %s", test, got.Summary)
		}
	}
}

func TestAnOverrideWaivesOnlyWhatIsKnownToBeUnmet(t *testing.T) {
	for want, signals := range map[bool][]Signal{
		true:  {{ID: "ci", Status: Fail}},
		false: {{ID: "size", Status: Fail}, {ID: "ci", Status: Pass}, {ID: "ci", Status: Warn, unread: true}},
	} {
		for _, signal := range signals {
			if got := new(Result).waive(signal, map[string]override.Override{"ci": {}}); (got.Status == Skip) != want {
				t.Errorf("%+v became %+v", signal, got)
			}
		}
	}
}
