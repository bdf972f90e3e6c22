// Package gate says what to report on a head commit, where a branch rule can require it.
//
// A job turns its verdict into a [Result]. [Worst] merges the verdicts of pull
// requests that share a head, since a commit has only one result of each name.
// [Result.Status] words it as a write, and [Change] leaves out a write that
// would say what already stands.
package gate

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode/utf16"

	"pullgate/internal/plan"
	"pullgate/internal/pr"
	"pullgate/internal/render"
)

// A Grade is how far a verdict holds up a merge. The zero Grade is pending.
type Grade int

// The grades, best first.
const (
	Pass Grade = iota - 2
	// Advice passes, with something to say.
	Advice
	Pending
	Fail
)

// A Result is a job's result for one pull request, as the gate reports it.
type Result struct {
	Grade  Grade
	Number int
	// Summary is one line of text, and Report is Markdown. Neither depends on the time.
	Summary, Report string
	// Unread says that the result is pending only because something could not be read.
	Unread bool
}

// Unread is the verdict on a pull request that could not be judged.
func Unread(number int, cause error) Result {
	summary := "WAIT: " + cause.Error()
	return Result{Grade: Pending, Unread: true, Number: number, Summary: summary, Report: render.Markdown(summary) + "\n"}
}

// Worst returns the verdict on a head, whichever of its pull requests is asked about.
func Worst(verdicts []Result) Result {
	if len(verdicts) == 1 {
		return verdicts[0]
	}
	verdicts = slices.SortedFunc(slices.Values(verdicts), func(a, b Result) int {
		return cmp.Or(cmp.Compare(b.Grade, a.Grade), cmp.Compare(a.Number, b.Number))
	})
	worst := verdicts[0]
	worst.Unread = worst.Unread && !slices.ContainsFunc(verdicts, func(each Result) bool { return each.Grade == Pending && !each.Unread })
	worst.Summary = fmt.Sprintf("#%d: %s", worst.Number, worst.Summary)
	worst.Report = fmt.Sprintf("%d open pull requests share this commit, which gets the worst of their verdicts.\n", len(verdicts))
	for _, each := range verdicts {
		worst.Report += "\n" + each.Report
	}
	return worst
}

const shadowPrefix = "Shadow, would "

// PassesOnlyInShadow reports whether a published description is that of a result which would not have passed without shadow mode.
func PassesOnlyInShadow(description string) bool {
	would, shadowed := strings.CutPrefix(description, shadowPrefix)
	return shadowed && !strings.HasPrefix(would, "pass")
}

// Shadowed passes, and shows what the verdict would have been.
func (v Result) Shadowed() Result {
	would := "pass"
	switch v.Grade {
	case Pending:
		would = "wait"
	case Fail:
		would = "fail"
	}
	v.Summary = fmt.Sprintf(shadowPrefix+"%s. %s", would, v.Summary)
	v.Report = fmt.Sprintf("This passes because of `shadow: true`. Without it, it would %s.\n\n%s", would, v.Report)
	v.Grade = Pass
	return v
}

// GitHub's limits on a status's description and a check run's summary.
const (
	maxDescription = 140
	maxReport      = 65_535
)

// Status returns the write that reports the verdict as a commit status.
func (v Result) Status(repo pr.Repo, commit, name string) plan.Status {
	status := plan.Status{Repo: repo, Commit: commit, Name: name, State: pr.Pending, Description: describe(v.Summary)}
	switch v.Grade {
	case Pass, Advice:
		status.State = pr.Success
	case Fail:
		status.State = pr.Failure
	}
	return status
}

// CheckRun returns the write that reports the verdict, in full, as an App's check run.
func (v Result) CheckRun(repo pr.Repo, commit, name string, app pr.Actor) plan.Status {
	const cut = "\n\nThe rest is left out: it is more than GitHub takes."
	run := v.Status(repo, commit, name)
	run.App, run.Report = app.Login, strings.TrimSpace(v.Report)
	if len(run.Report) > maxReport {
		kept := run.Report[:maxReport-len(cut)]
		run.Report = kept[:max(strings.LastIndexByte(kept, '\n'), 0)] + cut
	}
	return run
}

// describe fits a summary to a status, which takes no character beyond 16 bits.
func describe(summary string) string {
	runes := slices.DeleteFunc([]rune(render.Line(summary)), func(r rune) bool { return utf16.RuneLen(r) != 1 })
	if len(runes) > maxDescription {
		runes = append(runes[:maxDescription-1], '…')
	}
	return strings.TrimSpace(string(runes))
}

// IsDedicatedApp reports whether an account is an App of its own. A check run made
// with the Actions token would land in the suite of any workflow.
func IsDedicatedApp(viewer pr.Actor) bool {
	return viewer.Bot && !viewer.IsActions()
}

// Change returns the write that turns the current status, which is zero if there is none, into the
// wanted one. It also reports whether that write is needed. A change to the report alone is not
// worth a write, unless the description was cut short and so may hide a new reason.
func Change(current, wanted plan.Status) (plan.Status, bool) {
	// A finished check run cannot be reopened.
	if wanted.State != pr.Pending || current.State == pr.Pending {
		wanted.ID = current.ID
	}
	if !strings.HasSuffix(wanted.Description, "…") {
		current.Report = wanted.Report
	}
	return wanted, !wanted.Equal(current)
}

// AssumeMergeable keeps a gate from waiting while the forge looks for conflicts, as it does for every
// open pull request after a push to the base. The forge refuses a conflicting merge itself.
func AssumeMergeable(pull *pr.Snapshot) {
	if merge, err := pull.Mergeability.Get(); err == nil && merge.State == pr.MergeComputing && !merge.Conflicting {
		pull.Mergeability = pr.Known(pr.Mergeability{State: pr.MergeClean, Assumed: true})
	}
}
