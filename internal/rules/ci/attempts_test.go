package ci

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"pullgate/internal/policy"
	"pullgate/internal/pr"
)

var actions = pr.App{ID: 15368, Slug: "github-actions"}

func minute(number int) time.Time {
	if number == 0 {
		return time.Time{}
	}
	return time.Date(2026, 3, 2, 12, number, 0, 0, time.UTC)
}

// job is an attempt in a run of the workflow CI, from one minute to another. Minute 0 is "not yet".
func job(run int64, name string, state pr.CheckState, from, to int) pr.Check {
	return pr.Check{
		Name: name, State: state, Started: minute(from), Finished: minute(to), App: actions,
		SuiteID: run, Run: pr.WorkflowRun{ID: run, Event: "pull_request", Workflow: "CI", WorkflowID: 1},
	}
}

func inRunThat(state pr.CheckState, check pr.Check) pr.Check {
	check.SuiteState = state
	return check
}

func outside(check pr.Check) pr.Check {
	check.App, check.Run = pr.App{ID: 9, Slug: "other"}, pr.WorkflowRun{}
	return check
}

func anonymous(check pr.Check) pr.Check {
	check.App, check.Run = pr.App{}, pr.WorkflowRun{}
	return check
}

func scheduled(check pr.Check) pr.Check {
	check.Run.Event = "schedule"
	return check
}

func withID(id int64, check pr.Check) pr.Check {
	check.ID = id
	return check
}

func suite(run int64, state pr.CheckState) pr.Suite {
	return pr.Suite{ID: run, App: actions, State: state, Run: job(run, "", state, 0, 0).Run}
}

func snapshot(checks []pr.Check, suites ...pr.Suite) *pr.Snapshot {
	none := pr.Known(pr.BranchRules{})
	return &pr.Snapshot{Checks: pr.Known(checks), Suites: pr.Known(suites), Rulesets: none, Protection: none}
}

func states(results []Result) string {
	var all []string
	for _, result := range results {
		all = append(all, fmt.Sprint(result.Name, ":", result.State))
	}
	slices.Sort(all)
	return strings.Join(all, " ")
}

func TestWhatReplacesACheck(t *testing.T) {
	failed := job(1, "unit", pr.Failure, 1, 5)
	then := func(later ...pr.Check) []pr.Check { return append([]pr.Check{failed}, later...) }
	for name, test := range map[string]struct {
		checks []pr.Check
		suites []pr.Suite
		want   string
	}{
		"its re-run":                   {then(job(1, "unit", pr.Success, 5, 9)), nil, "unit:SUCCESS"},
		"a re-run that has not begun":  {then(job(1, "unit", pr.Queued, 0, 0)), nil, "unit:QUEUED"},
		"a re-run that skips it":       {then(inRunThat(pr.Success, job(1, "unit", pr.Skipped, 6, 6))), nil, "unit:SKIPPED"},
		"a re-run beside a failure":    {then(inRunThat(pr.Failure, job(1, "unit", pr.Success, 6, 9)), job(1, "lint", pr.Failure, 1, 2)), nil, "lint:FAILURE unit:SUCCESS"},
		"not a twin that overlaps":     {then(job(1, "unit", pr.Success, 2, 9)), nil, "unit:FAILURE unit:SUCCESS"},
		"not a twin with its start":    {[]pr.Check{job(1, "unit", pr.Failure, 1, 0), job(1, "unit", pr.Success, 1, 0)}, nil, "unit:FAILURE unit:SUCCESS"},
		"not a twin that it skipped":   {then(job(1, "unit", pr.Skipped, 6, 6)), nil, "unit:FAILURE unit:SKIPPED"},
		"not a twin in a failed run":   {then(inRunThat(pr.Failure, job(1, "unit", pr.Success, 6, 9))), nil, "unit:FAILURE unit:SUCCESS"},
		"not a twin while it runs":     {[]pr.Check{job(1, "unit", pr.InProgress, 1, 0), job(1, "unit", pr.Success, 2, 3)}, nil, "unit:IN_PROGRESS unit:SUCCESS"},
		"a newer run":                  {then(job(2, "unit", pr.Success, 2, 3)), nil, "unit:SUCCESS"},
		"a newer run that lacks it":    {then(job(2, "unit (linux)", pr.Success, 6, 9)), nil, "unit (linux):SUCCESS"},
		"a newer run with no job yet":  {then(), []pr.Suite{suite(2, pr.Queued)}, "CI:QUEUED"},
		"not a run that tests nothing": {then(job(2, "all", pr.Skipped, 6, 6)), []pr.Suite{suite(3, pr.Skipped)}, "all:SKIPPED unit:FAILURE"},
		"not an older run beside it":   {[]pr.Check{job(2, "unit", pr.Failure, 1, 5), job(1, "unit", pr.Success, 2, 9)}, nil, "unit:FAILURE"},
		"an older run that is re-run": {
			[]pr.Check{job(2, "unit", pr.Cancelled, 1, 2), job(2, "lint", pr.Success, 2, 9), job(1, "unit", pr.Success, 3, 4)}, nil, "lint:SUCCESS unit:SUCCESS",
		},
		"a job that only a re-run has":            {[]pr.Check{job(2, "unit", pr.Success, 1, 2), job(1, "lint", pr.Failure, 3, 4)}, nil, "lint:FAILURE unit:SUCCESS"},
		"not a twin whose app is unread":          {[]pr.Check{anonymous(failed), anonymous(job(1, "unit", pr.Success, 2, 9))}, nil, "unit:FAILURE unit:SUCCESS"},
		"not another run of an unread app":        {[]pr.Check{anonymous(failed), anonymous(job(2, "unit", pr.Success, 6, 9))}, nil, "unit:FAILURE unit:SUCCESS"},
		"not an older run that is queued":         {[]pr.Check{job(2, "unit", pr.Failure, 1, 5)}, []pr.Suite{suite(1, pr.Queued), suite(2, pr.Failure)}, "unit:FAILURE"},
		"not a queued run for another purpose":    {[]pr.Check{scheduled(failed)}, []pr.Suite{{ID: 2, App: actions, State: pr.Queued, Run: scheduled(failed).Run}}, "unit:FAILURE"},
		"a newer run that skips only some":        {then(job(2, "a", pr.Success, 6, 7), job(2, "b", pr.Skipped, 7, 7)), nil, "a:SUCCESS b:SKIPPED"},
		"a job cancelled before it began":         {[]pr.Check{job(1, "unit", pr.Cancelled, 0, 0), job(2, "a", pr.Success, 6, 7)}, nil, "a:SUCCESS"},
		"not while it waits to be re-run":         {[]pr.Check{job(1, "unit", pr.Queued, 0, 0), job(2, "a", pr.Success, 6, 7)}, nil, "a:SUCCESS unit:QUEUED"},
		"a stale job's re-run":                    {[]pr.Check{job(1, "unit", pr.Stale, 1, 0), job(1, "unit", pr.Success, 6, 7)}, nil, "unit:SUCCESS"},
		"not an app's report that never began":    {[]pr.Check{outside(failed), outside(withID(-1, job(1, "unit", pr.Skipped, 0, 0)))}, nil, "unit:FAILURE"},
		"an app's report that never began":        {[]pr.Check{outside(job(1, "unit", pr.Success, 1, 2)), outside(withID(1, job(1, "unit", pr.Cancelled, 0, 0)))}, nil, "unit:CANCELLED"},
		"an app's later report in an older suite": {[]pr.Check{outside(job(2, "unit", pr.Success, 1, 9)), outside(job(1, "unit", pr.Failure, 2, 3))}, nil, "unit:FAILURE"},
		"an app's next report":                    {[]pr.Check{outside(job(1, "scan", pr.InProgress, 1, 0)), outside(job(1, "scan", pr.Success, 2, 3))}, nil, "scan:SUCCESS"},
		"not an app's other report":               {[]pr.Check{outside(failed), outside(job(2, "scan", pr.Success, 6, 7))}, nil, "scan:SUCCESS unit:FAILURE"},
	} {
		for range 2 {
			if got := states(Classify(snapshot(test.checks, test.suites...), policy.CI{}).Results); got != test.want {
				t.Errorf("%s: got %q, want %q", name, got, test.want)
			}
			slices.Reverse(test.checks)
		}
	}
}
