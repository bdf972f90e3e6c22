package ready

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pullgate/internal/finding"
	"pullgate/internal/plan"
	"pullgate/internal/pr"
	"pullgate/internal/rules/ledger"
)

func TestOurOwnReviewIsGradedOnceAndBySeverity(t *testing.T) {
	actions, stranger := pr.Actor{Login: "github-actions", Bot: true}, pr.Actor{Login: "stranger"}
	bug := func(severity finding.Severity) finding.Finding { return finding.Finding{ID: "f", Severity: severity} }
	thread := func(author pr.Actor, severity finding.Severity) change {
		return threads(said(author, plan.WithMarker("A defect.", ledger.Record{}.WithFindings(bug(severity)).Marker(ledger.FindingKey))))
	}
	report := func(author pr.Actor, record ledger.Record) change {
		posted := pr.Review{Comment: said(author, plan.WithMarker("A report.", record.Marker(ledger.ReportKey))), State: pr.Commented, Writer: author == alex}
		return reviews(pr.DecisionApproved, review(robin, pr.Approved), posted)
	}
	complete := ledger.Record{Complete: true}
	for name, test := range map[string]struct {
		changes      []change
		own, threads Status
		pending      bool
	}{
		"clean":            {[]change{report(actions, complete)}, Pass, Pass, false},
		"high":             {[]change{thread(actions, finding.High)}, Fail, Pass, false},
		"minor":            {[]change{thread(actions, finding.Minor)}, Warn, Pass, false},
		"in the body":      {[]change{report(actions, complete.WithFindings(bug(finding.Critical)))}, Fail, Pass, false},
		"omitted":          {[]change{report(actions, ledger.Record{Complete: true, Omitted: ledger.Omitted{Blocking: 3}})}, Fail, Pass, false},
		"incomplete":       {[]change{report(actions, ledger.Record{})}, Warn, Pass, true},
		"a person's token": {[]change{report(alex, complete), thread(alex, finding.High)}, Fail, Pass, false},
		"a copied marker":  {[]change{report(stranger, complete), thread(stranger, finding.High)}, "", Warn, false},
		"fixed":            {[]change{report(actions, ledger.Record{Complete: true, Fixed: ledger.Pack([]string{"thread"})}), thread(actions, finding.High)}, Warn, Pass, false},
		"fixed on Gitea":   {[]change{onGitea(), report(actions, ledger.Record{Complete: true, Fixed: ledger.Pack([]string{"thread"})}), thread(actions, finding.High)}, Pass, Pass, false},
		"high on Gitea":    {[]change{onGitea(), thread(actions, finding.High)}, Fail, Pass, false},
		"threads unread":   {[]change{report(actions, complete), edit(func(pull *pr.Snapshot) { spoil(&pull.Threads) })}, Warn, Warn, true},
		"deleted":          {[]change{report(actions, ledger.Record{Complete: true, Blocking: ledger.Pack([]string{"f"})}), configure("review: {dismiss_by: others}")}, Warn, Pass, true},
		"turned off":       {[]change{thread(actions, finding.High), configure(`ready: {signals: {"bot:pullgate": "off"}}`)}, "", Pass, false},
	} {
		signals := slices.Concat(judge(test.changes...).Signals, []Signal{{}})
		find := func(id string) Signal {
			return signals[slices.IndexFunc(signals, func(signal Signal) bool { return signal.ID == id || signal.ID == "" })]
		}
		if own, threads := find("bot:pullgate"), find("threads"); own.Status != test.own || own.Pending != test.pending || threads.Status != test.threads {
			t.Errorf("%s: got %+v and %+v", name, own, threads)
		}
	}
	for head, isOld := range map[string]bool{judge().Head: false, "0123456789": true} {
		record := ledger.Record{Complete: true, Head: head}
		steps := fmt.Sprint(judge(report(actions, record), thread(actions, finding.High)).Next)
		if strings.Contains(steps, "review again") != isOld {
			t.Errorf("after a review of %s the steps are %s", head, steps)
		}
	}
}
