package ci

import (
	"slices"
	"testing"

	"pullgate/internal/policy"
	"pullgate/internal/pr"
)

func TestOutcomes(t *testing.T) {
	type change func(*pr.Snapshot, *policy.CI)
	checks := func(all ...pr.Check) change {
		return func(pull *pr.Snapshot, _ *policy.CI) { pull.Checks = pr.Known(all) }
	}
	suites := func(all ...pr.Suite) change {
		return func(pull *pr.Snapshot, _ *policy.CI) { pull.Suites = pr.Known(all) }
	}
	requires := func(name string, app int64) change {
		return func(pull *pr.Snapshot, _ *policy.CI) {
			pull.Protection = pr.Known(pr.BranchRules{Checks: []pr.RequiredCheck{{Name: name, AppID: app}}})
		}
	}
	blocked := func(pull *pr.Snapshot, _ *policy.CI) {
		pull.Mergeability = pr.Known(pr.Mergeability{State: pr.MergeBlocked})
	}
	onGitea := func(pull *pr.Snapshot, _ *policy.CI) { pull.Dialect = pr.Dialect{Name: pr.Gitea} }
	flaky := func(_ *pr.Snapshot, config *policy.CI) { config.AllowFlaky = []string{"unit"} }
	mustRun := func(name string) change {
		return func(_ *pr.Snapshot, config *policy.CI) { config.MustRun = []string{name} }
	}
	unit := func(state pr.CheckState) pr.Check { return job(1, "unit", state, 1, 2) }
	marked := func(check pr.Check) pr.Check {
		check.Required = true
		return check
	}
	status, skipped := pr.Check{Status: true, Name: "unit", State: pr.Success}, job(1, "all", pr.Skipped, 2, 2)
	for name, test := range map[string]struct {
		changes []change
		want    []Outcome
	}{
		"from the required app":               {[]change{requires("unit", actions.ID), checks(unit(pr.Success))}, []Outcome{Passed}},
		"from another app":                    {[]change{requires("unit", 9), checks(marked(unit(pr.Success)))}, []Outcome{Passed, Missing}},
		"a status that the forge accepts":     {[]change{requires("unit", 9), checks(marked(status))}, []Outcome{Passed}},
		"a status that it does not":           {[]change{requires("unit", 9), checks(status)}, []Outcome{Passed, Missing}},
		"blocked for another reason":          {[]change{requires("unit", 0), blocked, checks(marked(status))}, []Outcome{Passed}},
		"not blocked":                         {[]change{requires("unit", 0), checks(status)}, []Outcome{Passed}},
		"it must run, and did":                {[]change{mustRun("unit"), checks(unit(pr.Success))}, []Outcome{Passed}},
		"it must run, and is missing once":    {[]change{mustRun("unit"), requires("unit", 0)}, []Outcome{Missing}},
		"flaky, and still running":            {[]change{flaky, checks(unit(pr.InProgress))}, []Outcome{Running}},
		"flaky, and required by the forge":    {[]change{flaky, checks(marked(unit(pr.Failure)))}, []Outcome{Failed}},
		"flaky, beside an optional skip":      {[]change{flaky, checks(unit(pr.Failure), skipped)}, []Outcome{Flaky, Skipped}},
		"flaky, beside a required pass":       {[]change{flaky, checks(unit(pr.Failure), marked(job(1, "all", pr.Success, 2, 2)))}, []Outcome{Flaky, Passed}},
		"a workflow that cannot be read":      {[]change{suites(pr.Suite{ID: 1, App: actions, State: pr.Queued})}, []Outcome{Running}},
		"one whose app cannot be read":        {[]change{suites(pr.Suite{ID: 1, Run: unit("").Run, State: pr.Queued})}, []Outcome{Running}},
		"a scheduled workflow":                {[]change{suites(pr.Suite{ID: 1, Run: scheduled(unit("")).Run, State: pr.Queued})}, nil},
		"a suite with no app, among others":   {[]change{suites(suite(1, pr.Success), pr.Suite{ID: 2, State: pr.Queued})}, nil},
		"a workflow that its job shows":       {[]change{suites(suite(1, pr.InProgress)), checks(unit(pr.InProgress))}, []Outcome{Running}},
		"a failure that its job shows":        {[]change{suites(suite(1, pr.Failure)), checks(unit(pr.Failure))}, []Outcome{Failed}},
		"our own results":                     {[]change{checks(pr.Check{Name: pr.CheckName}, pr.Check{Name: "gate", Own: true})}, nil},
		"a pattern that our result will fit":  {[]change{onGitea, requires("*/ready", 0)}, nil},
		"or our other result":                 {[]change{onGitea, requires("*/check", 0)}, nil},
		"a failure named like such a pattern": {[]change{onGitea, checks(marked(job(1, "*", pr.Failure, 1, 2)))}, []Outcome{Failed}},
		"a name like that which must run":     {[]change{onGitea, mustRun("*")}, []Outcome{Missing}},
	} {
		pull, config := snapshot(nil), policy.CI{}
		for _, apply := range test.changes {
			apply(pull, &config)
		}
		var got []Outcome
		for _, result := range Classify(pull, config).Results {
			got = append(got, result.Outcome)
		}
		if !slices.Equal(got, test.want) {
			t.Errorf("%s: got %v, want %v", name, got, test.want)
		}
	}
}

func TestWhichOutcomesArePending(t *testing.T) {
	for outcome := Unknown; outcome <= Failed; outcome++ {
		if want := slices.Contains([]Outcome{Unknown, Running, Missing, Unapproved}, outcome); outcome.Pending() != want {
			t.Errorf("outcome %d: want %t", outcome, want)
		}
	}
}

func TestNeverReported(t *testing.T) {
	pull := snapshot([]pr.Check{job(1, "unit", pr.Failure, 1, 2)})
	pull.Rulesets = pr.Known(pr.BranchRules{Checks: []pr.RequiredCheck{{Name: "unit"}, {Name: "deploy"}}})
	if _, got := RequiredBy([]*pr.Snapshot{pull}); !slices.Equal(got, []string{"deploy"}) {
		t.Errorf("got %q", got)
	}
}
