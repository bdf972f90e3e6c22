package ci

import (
	"fmt"
	"slices"
	"testing"

	"pullgate/internal/pr"
)

// owned returns the places of the checks that are marked as our own.
func owned(pull *pr.Snapshot) (places []int) {
	checks, _ := pull.Checks.Get()
	for i, check := range checks {
		if check.Own {
			places = append(places, i)
		}
	}
	return places
}

func TestOnlyOurOwnJobIsMarked(t *testing.T) {
	running := func(run int64, name string) pr.Check { return job(run, name, pr.InProgress, 1, 0) }
	in := func(workflow string, id int64, check pr.Check) pr.Check {
		check.Run.Workflow, check.Run.WorkflowID = workflow, id
		return check
	}
	linked := func(app pr.App, run int) pr.Check {
		return pr.Check{Name: "gate", App: app, URL: fmt.Sprintf("https://github.example/actions/runs/%d/job/1", run)}
	}
	gate, ours := []pr.Job{{Name: "gate"}}, Run{ID: 2, Workflow: "CI", Runner: "blue"}
	both := []pr.Check{running(2, "gate"), running(2, "unit"), running(2, "")}
	for name, test := range map[string]struct {
		run    Run
		jobs   []pr.Job
		checks []pr.Check
		want   []int
	}{
		"in each run of its workflow": {ours, gate, []pr.Check{in("CI", 7, running(3, "gate")), running(1, "gate"), running(2, "gate"), running(2, "unit")}, []int{1, 2}},
		"by name, with no job here":   {ours, gate, []pr.Check{running(1, "gate"), in("Other", 7, running(3, "gate"))}, []int{0}},
		"by its link":                 {Run{ID: 2}, gate, []pr.Check{linked(actions, 2), linked(actions, 20), linked(pr.App{ID: 9}, 2)}, []int{0}},
		"the only unfinished job":     {ours, []pr.Job{{Name: "unit", Finished: true}, {Name: "gate"}}, both, []int{0}},
		"the one on our runner":       {ours, []pr.Job{{Name: "unit", Runner: "red"}, {Name: "gate", Runner: "blue"}}, both, []int{0}},
		"two on our runner":           {ours, []pr.Job{{Name: "unit", Runner: "blue"}, {Name: "gate", Runner: "blue"}}, both, nil},
		"no runner is known":          {Run{ID: 2}, []pr.Job{{Name: "unit"}, {Name: "gate", Runner: "red"}}, both, nil},
	} {
		pull := snapshot(test.checks)
		if test.run.MarkOwn(pull, test.jobs); !slices.Equal(owned(pull), test.want) {
			t.Errorf("%s: marked %v, want %v", name, owned(pull), test.want)
		}
	}
}

func TestOnlyTheIdleRunsOfALoneJobAreIgnored(t *testing.T) {
	other := suite(6, pr.Queued)
	other.Run.WorkflowID = 7
	for jobs, want := range map[int][]int64{1: {5, 6}, 2: {3, 4, 5, 6}} {
		pull := snapshot([]pr.Check{job(2, "gate", pr.InProgress, 1, 0)}, suite(3, pr.Queued), suite(4, pr.Cancelled), suite(5, pr.StartupFailure), other)
		Run{ID: 2}.MarkOwn(pull, []pr.Job{{Name: "gate"}, {Name: "unit", Finished: true}}[:jobs])
		suites, _ := pull.Suites.Get()
		if !slices.EqualFunc(suites, want, func(left pr.Suite, id int64) bool { return left.ID == id }) {
			t.Errorf("with %d jobs: left %v", jobs, suites)
		}
	}
}

func TestARunsJobs(t *testing.T) {
	checks := []pr.Check{job(2, "unit", pr.Success, 1, 2), job(2, "gate", pr.Queued, 0, 0), job(1, "lint", pr.InProgress, 1, 0)}
	if got := (Run{ID: 2}).JobsIn(checks); !slices.Equal(got, []pr.Job{{Name: "unit", Finished: true}, {Name: "gate"}}) {
		t.Errorf("got %v", got)
	}
	if (Run{ID: 2}).InProgressIn(checks) || !(Run{ID: 1}).InProgressIn(checks) {
		t.Error("only run 1 is in progress")
	}
}

func TestOnlyOurOwnStatusIsMarked(t *testing.T) {
	status := func(run int64, name string, state pr.CheckState) pr.Check {
		return pr.Check{Status: true, Name: "CI / " + name + " (push)", State: state, Run: pr.WorkflowRun{ID: run, Event: "push"}}
	}
	for name, test := range map[string]struct {
		checks []pr.Check
		want   []int
	}{
		"by its key":             {[]pr.Check{status(1, "gate", pr.Failure), status(2, "unit", pr.InProgress), status(0, "gate", pr.Failure)}, []int{0}},
		"the one under way":      {[]pr.Check{status(2, "Gate", pr.InProgress), status(2, "unit", pr.Queued), status(3, "lint", pr.InProgress), status(0, "gate", pr.Failure)}, []int{0}},
		"two that are under way": {[]pr.Check{status(2, "Gate", pr.InProgress), status(2, "unit", pr.InProgress)}, nil},
	} {
		pull := snapshot(test.checks)
		if (Run{ID: 2, Workflow: "CI", Job: "gate"}).MarkOwnStatus(pull); !slices.Equal(owned(pull), test.want) {
			t.Errorf("%s: marked %v, want %v", name, owned(pull), test.want)
		}
	}
}
