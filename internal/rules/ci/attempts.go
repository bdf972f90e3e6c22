package ci

import (
	"cmp"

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

// newestAttempts keeps one attempt of each check. It also returns the attempts
// that one in a different run replaced.
func newestAttempts(attempts []pr.Check) (newest, replaced []pr.Check) {
	type key struct {
		source source
		status bool
		name   string
	}
	places := map[key]int{}
	for _, attempt := range attempts {
		id := key{sourceOf(attempt.App, attempt.SuiteID, attempt.Run), attempt.Status, attempt.Name}
		place, seen := places[id]
		if !seen {
			places[id] = len(newest)
			newest = append(newest, attempt)
			continue
		}
		if compareAttempts(attempt, newest[place]) > 0 {
			attempt, newest[place] = newest[place], attempt
		}
		if attempt.SuiteID != newest[place].SuiteID {
			replaced = append(replaced, attempt)
		}
	}
	return newest, replaced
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
