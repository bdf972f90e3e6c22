package ci

import (
	"cmp"
	"slices"

	"pullgate/internal/pr"
)

// This file finds what the list of checks leaves out.

// requirements are the checks that the branch rules require.
type requirements struct {
	dialect pr.Dialect
	// byName holds the rules that name one check, and patterns those that may match several.
	byName   map[string][]pr.RequiredCheck
	patterns []pr.RequiredCheck
}

func requirementsOf(dialect pr.Dialect, rules pr.BranchRules) requirements {
	all := requirements{dialect: dialect, byName: map[string][]pr.RequiredCheck{}}
	if dialect.Conventions().GlobChecks {
		all.patterns = rules.Checks
		return all
	}
	for _, required := range rules.Checks {
		all.byName[required.Name] = append(all.byName[required.Name], required)
	}
	return all
}

func (r requirements) include(check pr.Check) bool {
	covers := func(required pr.RequiredCheck) bool { return satisfies(r.dialect, check, required) }
	return check.Required || slices.ContainsFunc(r.byName[check.Name], covers) || slices.ContainsFunc(r.patterns, covers)
}

func satisfies(dialect pr.Dialect, check pr.Check, required pr.RequiredCheck) bool {
	switch {
	case !dialect.MatchesCheck(required.Name, check.Name):
		return false
	case required.AppID == 0:
		return true
	case check.App.ID == 0:
		return check.Required // A status names no app, so only the forge knows.
	}
	return check.App.ID == required.AppID
}

// missing returns the checks that must report and have not.
func missing(pull *pr.Snapshot, reported []pr.Check, rules pr.BranchRules, mustRun []string) []Result {
	byName := map[string][]pr.Check{}
	for _, check := range reported {
		byName[check.Name] = append(byName[check.Name], check)
	}
	classic, _ := pull.Protection.Get()
	merge, _ := pull.Mergeability.Get()

	inClassic, added := requirementsOf(pull.Dialect, classic).byName, map[string]bool{}
	globs := pull.Dialect.Conventions().GlobChecks
	var absent []Result
	add := func(name string, required bool) {
		if !added[name] {
			added[name] = true
			absent = append(absent, Result{Check: pr.Check{Name: name, Required: required}, Outcome: Missing})
		}
	}
	for _, required := range rules.Checks {
		// Only administrators can read which app classic protection requires a check from. If the merge is
		// blocked and the check of that name is not marked as required, it came from another app.
		hiddenPin := merge.State == pr.MergeBlocked && slices.Contains(inClassic[required.Name], required)
		candidates := byName[required.Name]
		if globs {
			candidates = reported
		}
		if !slices.ContainsFunc(candidates, func(check pr.Check) bool {
			return satisfies(pull.Dialect, check, required) && (check.Required || !hiddenPin)
		}) {
			add(required.Name, true)
		}
	}
	for _, name := range mustRun {
		if len(byName[name]) == 0 {
			add(name, false)
		}
	}
	return absent
}

// workflowsWithoutJobs returns the workflows whose state is not visible in any job: those that wait
// for approval, are queued, or failed before starting one. Other apps' suites are left out, because
// some stay queued for ever. If no suite's app could be read, all are treated as workflows.
func workflowsWithoutJobs(suites []pr.Suite, attempts []pr.Check) []Result {
	jobs := map[int64][]pr.CheckState{}
	for _, attempt := range attempts {
		jobs[attempt.SuiteID] = append(jobs[attempt.SuiteID], attempt.State)
	}
	latest, anonymous := map[source]int64{}, true
	for _, suite := range suites {
		anonymous = anonymous && suite.App == pr.App{} && suite.Run == pr.WorkflowRun{}
		from := sourceOf(suite.App, suite.ID, suite.Run)
		latest[from] = max(latest[from], suite.ID)
	}
	var results []Result
	for _, suite := range suites {
		if !anonymous && !gatesPull(suite) || suite.ID != latest[sourceOf(suite.App, suite.ID, suite.Run)] {
			continue
		}
		if outcome, shown := suiteOutcome(suite.State, jobs[suite.ID]); !shown {
			check := pr.Check{Name: cmp.Or(suite.Run.Workflow, "a workflow"), State: suite.State, URL: suite.Run.URL, App: suite.App, SuiteID: suite.ID, Run: suite.Run}
			results = append(results, Result{Check: check, Outcome: outcome})
		}
	}
	return results
}

// gatesPull leaves out workflows that merely ran on the same commit, such as scheduled ones.
func gatesPull(suite pr.Suite) bool {
	isWorkflow := suite.App.IsActions() || suite.Run.ID != 0
	return isWorkflow && slices.Contains([]string{"", "push", "pull_request", "pull_request_target"}, suite.Run.Event)
}

// suiteOutcome reports a suite's outcome, and whether its jobs already show it.
func suiteOutcome(state pr.CheckState, jobs []pr.CheckState) (outcome Outcome, shown bool) {
	switch outcome = outcomeOf(state); {
	case state == pr.ActionRequired:
		return Unapproved, slices.Contains(jobs, pr.ActionRequired)
	case outcome == Running:
		return Running, slices.ContainsFunc(jobs, func(job pr.CheckState) bool { return outcomeOf(job) == Running })
	case outcome == Passed, outcome == Skipped:
		return outcome, true
	}
	return outcome, len(jobs) > 0
}
