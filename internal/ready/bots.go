package ready

import (
	"cmp"
	"slices"
	"strings"

	"pullgate/internal/policy"
	"pullgate/internal/pr"
	"pullgate/internal/render"
	"pullgate/internal/rules/bots"
	"pullgate/internal/rules/ci"
)

func botSignalID(report bots.Report) string {
	if report.Scanner {
		return "security"
	}
	return "bot:" + report.Name
}

// bot grades one review bot: its comments, its checks, and whether it has reviewed.
func (in *input) bot(report bots.Report) Signal {
	parts := in.gradeBot(report)
	if err := in.botsUnread(); err != nil {
		parts = append(parts, in.unknown(err))
	}
	switch {
	case len(parts) == 0 && report.Settled > 0:
		parts = append(parts, pass("%s, all resolved", render.Count(report.Settled, "comment")))
	case len(parts) == 0 && report.Unclear:
		parts = append(parts, skip("has commented, but shown no review"))
	case len(parts) == 0:
		parts = append(parts, pass("nothing unresolved"))
	}
	return combine(report.Title, parts)
}

// security grades the scanners together.
func (in *input) security() Signal {
	var parts []Signal
	var clean []string
	for _, report := range in.bots {
		if !report.Scanner {
			continue
		}
		if findings := in.gradeBot(report); len(findings) > 0 {
			parts = append(parts, combine(report.Title, findings))
		} else {
			clean = append(clean, report.Title)
		}
	}
	err := in.botsUnread()
	if in.policy.Ready.Security.CodeScanning {
		alerts, alertsErr := in.pull.Alerts.Get()
		if err = cmp.Or(err, alertsErr); len(alerts) > 0 {
			parts = append(parts, in.gradeAlerts(alerts))
		} else {
			clean = append(clean, "code scanning")
		}
	}
	switch {
	case err != nil:
		parts = append(parts, in.unknown(err))
	case len(clean) > 0:
		parts = append(parts, pass("nothing open in %s", render.List(clean, 4)))
	case len(parts) == 0:
		parts = append(parts, skip("no scanners"))
	}
	return combine("Security", parts)
}

// botsUnread returns the error of the first unread part that could hold a bot's output.
func (in *input) botsUnread() error {
	_, threadsErr := in.pull.Threads.Get()
	_, reviewsErr := in.pull.Reviews.Get()
	_, commentsErr := in.pull.Comments.Get()
	_, checksErr := in.pull.Checks.Get()
	return cmp.Or(threadsErr, reviewsErr, commentsErr, checksErr)
}

func (in *input) gradeBot(report bots.Report) []Signal {
	checks := slices.DeleteFunc(slices.Clone(in.checks.Results), func(result ci.Result) bool {
		owner, ok := in.ownerOf(result)
		return !ok || owner.Name != report.Name || in.excused(result)
	})
	parts := slices.Concat(in.gradeFindings(report), in.gradeChecks(checks))
	if gate := report.GateFailed; gate != nil {
		step := in.inBrowser(Author, "Meet "+report.Title+"'s quality gate")
		parts = append(parts, fail("quality gate failed").with(Item{Name: "quality gate", Detail: gate.Headline, URL: gate.URL}).next(step))
	}
	askAgain := in.inBrowser(Maintainer, "Ask "+report.Title+" for a review")
	switch {
	case report.Idle != "":
		idle := advise("did not review: %s", report.Idle).next(askAgain)
		if idle.Pending = report.Expected; report.IdleURL != "" {
			idle = idle.with(Item{Name: "its notice", Detail: report.Idle, URL: report.IdleURL})
		}
		parts = append(parts, idle)
	case report.Expected && !report.ReviewedHead:
		parts = append(parts, wait("has not reviewed %s yet", pr.Short(in.pull.Head.SHA)).next(in.justWait()))
	}
	return parts
}

func (in *input) gradeFindings(report bots.Report) []Signal {
	var blocking, minor []Item
	for _, finding := range report.Open {
		item := Item{Name: cmp.Or(render.Place(finding.Path, finding.Line), "comment"), Detail: finding.Headline, URL: finding.URL}
		if grade := finding.Grade.String(); grade != "" {
			item.Detail = grade + ": " + item.Detail
		}
		if finding.Blocking {
			blocking = append(blocking, item)
		} else {
			minor = append(minor, item)
		}
	}
	var parts []Signal
	step := in.inBrowser(Author, "Address or resolve "+report.Title+"'s comments")
	if len(blocking) > 0 {
		parts = append(parts, fail("%s", render.Count(len(blocking), "blocking comment")).with(blocking...).next(step))
	}
	if len(minor) > 0 {
		parts = append(parts, advise("%s", render.Count(len(minor), "unresolved suggestion")).with(minor...).next(step))
	}
	return parts
}

func (in *input) gradeAlerts(alerts []pr.Alert) Signal {
	signal := advise("%s", render.Count(len(alerts), "open code-scanning alert")).next(in.inBrowser(Author, "Fix or dismiss the alerts"))
	for _, alert := range alerts {
		if slices.Contains([]string{"critical", "high", "error"}, strings.ToLower(alert.Severity)) {
			signal.Status = Fail
		}
		signal.Items = append(signal.Items, Item{Name: render.Place(alert.Path, alert.Line), Detail: alert.Severity + ": " + alert.Rule + " (" + alert.Tool + ")", URL: alert.URL})
	}
	return signal
}

// ownerOf returns the bot behind a check that has reported, unless a lock keeps the check under ci.
func (in *input) ownerOf(result ci.Result) (bots.Report, bool) {
	name, ok := bots.OwnerOf(result.Check, in.policy.Bots)
	place := slices.IndexFunc(in.bots, func(report bots.Report) bool { return report.Name == name })
	if !ok || place < 0 || result.Outcome == ci.Missing {
		return bots.Report{}, false
	}
	return in.bots[place], !in.policy.KeepsInCI(result.Name, name, botSignalID(in.bots[place]))
}

// reportedByBot reports whether a check is shown under a bot's signal, and so not under ci.
func (in *input) reportedByBot(result ci.Result) bool {
	owner, ok := in.ownerOf(result)
	return ok && (in.policy.Ready.Signals[botSignalID(owner)] != policy.Off || in.excused(result))
}

func (in *input) excused(result ci.Result) bool {
	return result.Outcome == ci.Failed && bots.Excused(result.Check, in.bots, in.policy.Bots)
}
