package ci

import (
	"cmp"
	"slices"

	"pullgate/internal/pr"
)

// A source is a workflow as one event starts it, or an app that has no workflows.
type source struct {
	app        pr.App
	workflow   string
	workflowID int64
	event      string
	suiteID    int64
}

func sourceOf(app pr.App, suiteID int64, run pr.WorkflowRun) source {
	// Where the workflow cannot be read, runs are kept apart: a replaced
	// failure may then show, but one workflow's pass never hides another's failure.
	if run == (pr.WorkflowRun{}) && (app.IsActions() || app == pr.App{}) {
		return source{suiteID: suiteID}
	}
	return source{app: app, workflow: run.Workflow, workflowID: run.WorkflowID, event: run.Event}
}

// isJob reports whether a check is a job of an Actions workflow, or may be one because its app is unread.
func isJob(check pr.Check) bool {
	return !check.Status && (check.App.IsActions() || check.App == pr.App{})
}

// standingAttempts returns the attempts that count, and those that a different run replaced.
//
// A job is replaced only by its own re-run, or by a newer run of its workflow. Two jobs
// of one run may share a name, and then both count. Any other check is replaced by the next of its name.
func standingAttempts(attempts []pr.Check, suites []pr.Suite) (standing, replaced []pr.Check) {
	newest := newestRuns(attempts, suites)
	var earlier []pr.Check
	for _, group := range byName(attempts) {
		last := lastOf(group)
		run := newest[sourceOf(last.App, last.SuiteID, last.Run)]
		obsolete := isJob(last) && run.supersedes(last) && !slices.ContainsFunc(group, func(each pr.Check) bool { return each.SuiteID == run.suiteID })
		for _, attempt := range group {
			switch {
			case obsolete, attempt.SuiteID != last.SuiteID:
				replaced = append(replaced, attempt)
			case attempt != last && isTwin(attempt, last):
				standing = append(standing, attempt)
			case attempt != last && isJob(last) && outcomeOf(last.SuiteState) == Failed && outcomeOf(attempt.State) == Failed:
				earlier = append(earlier, attempt)
			}
		}
		if !obsolete {
			standing = append(standing, last)
		}
	}
	// If a run has failed and none of its standing jobs has, then what looked like a re-run was a twin.
	explained := map[int64]bool{}
	for _, check := range standing {
		explained[check.SuiteID] = explained[check.SuiteID] || outcomeOf(check.State) == Failed
	}
	return append(standing, slices.DeleteFunc(earlier, func(check pr.Check) bool { return explained[check.SuiteID] })...), replaced
}

// byName groups the attempts that have one name and one source.
func byName(attempts []pr.Check) (groups [][]pr.Check) {
	type key struct {
		source source
		status bool
		name   string
	}
	places := map[key]int{}
	for _, attempt := range attempts {
		id := key{sourceOf(attempt.App, attempt.SuiteID, attempt.Run), attempt.Status, attempt.Name}
		if _, seen := places[id]; !seen {
			places[id], groups = len(groups), append(groups, nil)
		}
		groups[places[id]] = append(groups[places[id]], attempt)
	}
	return groups
}

// lastOf returns the attempt that has the last word: that of the newest run, unless an older run was re-run after it.
func lastOf(group []pr.Check) pr.Check {
	last := slices.MaxFunc(group, compareAttempts)
	if !isJob(last) {
		return last
	}
	ofNewest := slices.MaxFunc(group, func(a, b pr.Check) int { return cmp.Or(cmp.Compare(a.SuiteID, b.SuiteID), compareAttempts(a, b)) })
	if last.SuiteID != ofNewest.SuiteID && follows(last, ofNewest) {
		return last
	}
	return ofNewest
}

// follows reports whether an attempt began, or will begin, after another had finished.
func follows(later, earlier pr.Check) bool {
	switch {
	case outcomeOf(earlier.State) == Running && earlier.State != pr.Stale:
		return false
	case later.Started.IsZero() || earlier.Started.IsZero():
		return true
	}
	return later.Started.After(earlier.Started) && !later.Started.Before(earlier.Finished)
}

// isTwin reports whether two attempts in one run are different jobs. A job that was
// skipped may depend on its twin, so it is a re-run only if the run then passed.
func isTwin(attempt, last pr.Check) bool {
	return isJob(last) && (!follows(last, attempt) || last.State == pr.Skipped && attempt.State != pr.Skipped && last.SuiteState != pr.Success)
}

// A newestRun is the latest run of a workflow.
type newestRun struct {
	suiteID int64
	// tested says that it runs some job. One that skips them all says nothing about the jobs that it lacks.
	tested bool
	last   pr.Check
}

func newestRuns(attempts []pr.Check, suites []pr.Suite) map[source]newestRun {
	runs := map[source]newestRun{}
	for _, attempt := range attempts {
		from := sourceOf(attempt.App, attempt.SuiteID, attempt.Run)
		run := runs[from]
		if attempt.SuiteID > run.suiteID {
			run = newestRun{suiteID: attempt.SuiteID, last: attempt}
		}
		if attempt.SuiteID == run.suiteID {
			run.tested = run.tested || attempt.State != pr.Skipped
			run.last = slices.MaxFunc([]pr.Check{run.last, attempt}, compareAttempts)
			runs[from] = run
		}
	}
	for _, suite := range suites {
		if from := sourceOf(suite.App, suite.ID, suite.Run); suite.ID > runs[from].suiteID && gatesPull(suite) && outcomeOf(suite.State) == Running {
			runs[from] = newestRun{suiteID: suite.ID, tested: true, last: pr.Check{State: pr.Queued}}
		}
	}
	return runs
}

// supersedes reports whether a job belongs to an older run, and was not re-run after this one.
func (r newestRun) supersedes(job pr.Check) bool {
	rerun := follows(job, r.last) && (!job.Started.IsZero() || outcomeOf(job.State) == Running) && !r.last.Started.IsZero()
	return r.tested && job.SuiteID < r.suiteID && !rerun
}

// compareAttempts orders attempts from old to new; the worse one wins a tie.
func compareAttempts(a, b pr.Check) int {
	unstarted := func(check pr.Check) int {
		if check.Started.IsZero() && outcomeOf(check.State) == Running && check.State != pr.Stale {
			return 1
		}
		return 0
	}
	byStart := 0
	if !a.Started.IsZero() && !b.Started.IsZero() {
		byStart = a.Started.Compare(b.Started)
	}
	return cmp.Or(cmp.Compare(unstarted(a), unstarted(b)), byStart, cmp.Compare(a.ID, b.ID), cmp.Compare(outcomeOf(a.State), outcomeOf(b.State)))
}
