package ready

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"pullgate/internal/pr"
	"pullgate/internal/render"
	"pullgate/internal/rules/ci"
)

// ci grades the checks that are not shown under a bot's signal.
func (in *input) ci() Signal {
	results := slices.DeleteFunc(slices.Clone(in.checks.Results), in.reportedByBot)
	parts := in.gradeChecks(results)
	if in.checks.Err != nil {
		parts = append(parts, in.unknown(in.checks.Err))
	}
	passed, skipped := ci.With(results, ci.Passed), ci.With(results, ci.Skipped)
	if len(passed) > 0 {
		parts = append(parts, pass("%s/%s passing", render.Number(len(passed)), render.Count(len(results)-len(skipped), "check")))
	}
	if len(skipped) > 0 {
		// A required check that was skipped satisfies the forge, but is worth seeing.
		required := slices.DeleteFunc(slices.Clone(skipped), func(result ci.Result) bool { return !result.Required })
		parts = append(parts, pass("%s skipped or neutral", render.Number(len(skipped))).with(checkItems(required)...))
	}
	if len(parts) == 0 {
		parts = append(parts, skip("no checks, and none required"))
	}
	return combine("CI", parts)
}

// gradeChecks returns one finding for each way in which checks have not passed.
func (in *input) gradeChecks(results []ci.Result) []Signal {
	var parts []Signal
	count := func(some []ci.Result) string { return render.Count(len(some), "check") }
	if failed := ci.With(results, ci.Failed); len(failed) > 0 {
		parts = append(parts, fail("%s failed", render.List(ci.Names(failed), 2)).with(checkItems(failed)...).next(in.fixCheck(failed[0]).after(failed[0].Started)))
	}
	unapproved := ci.With(results, ci.Unapproved)
	if len(unapproved) > 0 {
		part := wait("%s awaiting a maintainer's approval", render.Count(len(unapproved), "workflow")).with(checkItems(unapproved)...)
		for _, workflow := range unapproved {
			part = part.next(in.approveWorkflow(workflow))
		}
		parts = append(parts, part)
	}
	running := ci.With(results, ci.Running)
	if stuck := slices.DeleteFunc(slices.Clone(running), func(result ci.Result) bool { return !in.isStuck(result) }); len(stuck) > 0 {
		step := in.onCheck(Maintainer, "Find out why "+stuck[0].Name+" does not finish, and start it again", pr.ViewRun, stuck[0].Check)
		parts = append(parts, wait("%s unfinished after more than a day", render.List(ci.Names(stuck), 2)).with(checkItems(running)...).next(step.after(stuck[0].Started)))
	} else if len(running) > 0 {
		parts = append(parts, wait("%s still running", count(running)).with(checkItems(running)...).next(in.justWait()))
	}
	if missing := ci.With(results, ci.Missing); len(missing) > 0 {
		part := wait("%s never reported", render.List(ci.Names(missing), 2)).with(checkItems(missing)...)
		// While anything else is under way, these may simply come later.
		if len(running)+len(unapproved) == 0 {
			part = part.next(in.step(Maintainer, "Start the missing checks, or stop requiring them", pr.ViewChecks))
		}
		parts = append(parts, part)
	}
	if odd := ci.With(results, ci.Unknown); len(odd) > 0 {
		parts = append(parts, wait("could not check %s in an unfamiliar state", count(odd)).with(checkItems(odd)...).next(in.askForge()))
	}
	if flaky := ci.With(results, ci.Flaky); len(flaky) > 0 {
		parts = append(parts, advise("%s failed, known to be flaky", render.List(ci.Names(flaky), 2)).with(checkItems(flaky)...).next(in.rerun(flaky[0])))
	}
	return parts
}

// isStuck reports whether a check has been under way for so long that waiting will not help.
// One that has not started is dated by the last thing that could have queued it.
func (in *input) isStuck(check ci.Result) bool {
	since := check.Started
	if since.IsZero() {
		since, _ = in.pull.UpdatedAt.Get()
		for _, other := range in.checks.Results {
			if other.SuiteID == check.SuiteID {
				since = latest(since, other.Started, other.Finished)
			}
		}
	}
	return !since.IsZero() && in.now.Sub(since) > 24*time.Hour
}

func (in *input) fixCheck(failed ci.Result) NextStep {
	text := "Fix " + failed.Name
	switch {
	case failed.State == pr.Cancelled:
		return in.rerun(failed)
	case failed.State == pr.Skipped:
		return in.step(Author, "Find out why "+failed.Name+" was skipped", pr.ViewChecks)
	case failed.ID == 0: // A workflow that started no job has no log.
		return in.onCheck(Author, text, pr.ViewRun, failed.Check)
	}
	return in.onCheck(Author, text, pr.ViewFailedLog, failed.Check)
}

// rerun advises running a check again. On a fork a maintainer has to, as the author cannot start workflows here.
func (in *input) rerun(result ci.Result) NextStep {
	who := Author
	if in.pull.Fork {
		who = Maintainer
	}
	return in.onCheck(who, "Run "+result.Name+" again", pr.Rerun, result.Check)
}

func checkItems(results []ci.Result) []Item {
	items := make([]Item, len(results))
	for i, result := range results {
		var details []string
		switch {
		case result.Outcome == ci.Missing:
			details = append(details, "never reported")
		case result.Outcome == ci.Unapproved:
			details = append(details, "awaiting approval")
		case result.Outcome == ci.Failed && result.State == pr.Skipped:
			details = append(details, "skipped, but must run")
		default:
			details = append(details, cmp.Or(render.Constant(result.State), "no result"))
		}
		if result.Required {
			details = append(details, "required")
		}
		if workflow := result.Run.Workflow; workflow != "" && workflow != result.Name {
			details = append(details, "workflow "+workflow)
		}
		if result.Description != "" {
			details = append(details, render.Clip(result.Description, 120))
		}
		items[i] = Item{Name: result.Name, Detail: strings.Join(details, ", "), URL: result.URL}
	}
	return items
}
