// Package ci says how a commit's checks stand.
//
// A forge's list of checks misleads in both directions: it holds attempts that
// a re-run has replaced, and it lacks required checks that never reported and
// workflows that have started no job. [Classify] corrects both.
package ci

import (
	"cmp"
	"slices"

	"pullgate/internal/policy"
	"pullgate/internal/pr"
)

// An Outcome is what a check means for a merge.
type Outcome int

// The outcomes of a check.
const (
	// Unknown is a state that this version does not know.
	Unknown Outcome = iota
	Passed
	// Skipped also covers neutral. GitHub lets both satisfy a requirement.
	Skipped
	Running
	// Missing is a required check that never reported.
	Missing
	// Unapproved is a workflow that waits for a maintainer to let it run.
	Unapproved
	// Flaky is a failure that the policy allows.
	Flaky
	Failed
)

// Pending reports whether the outcome may still change without a push.
func (o Outcome) Pending() bool {
	return o == Unknown || o == Running || o == Missing || o == Unapproved
}

// A Result is the newest attempt of a check, or a stand-in for one that is
// absent. Its Required also reflects the branch rules.
type Result struct {
	pr.Check
	Outcome Outcome
}

// A Summary is how all checks stand.
type Summary struct {
	Results []Result
	// Gates are pullgate's own results and job. They are no evidence, but may be required.
	Gates []Result
	// Replaced are required attempts that failed before a newer one in another
	// run. GitHub has been seen to go on blocking over these.
	Replaced []pr.Check
	// Err is why Results may lack something.
	Err error
}

// Classify judges the head commit's checks.
func Classify(pull *pr.Snapshot, config policy.CI) Summary {
	attempts, checksErr := pull.Checks.Get()
	suites, suitesErr := pull.Suites.Get()
	rules, rulesErr := pull.Rules()
	summary := Summary{Err: cmp.Or(checksErr, suitesErr, rulesErr)}

	newest, replaced := standingAttempts(attempts, suites)
	required := requirementsOf(pull.Dialect, rules)
	var results []Result
	for _, check := range newest {
		check.Required = required.include(check)
		results = append(results, Result{Check: check, Outcome: outcomeOf(check.State)})
	}
	applyPolicy(results, config)
	if checksErr == nil {
		results = slices.Concat(results, workflowsWithoutJobs(suites, attempts), missing(pull, newest, rules, config.MustRun))
	}
	for _, result := range results {
		if isGate(result, pull.Dialect) {
			summary.Gates = append(summary.Gates, result)
		} else {
			summary.Results = append(summary.Results, result)
		}
	}
	for _, check := range replaced {
		if outcomeOf(check.State) == Failed && required.include(check) {
			summary.Replaced = append(summary.Replaced, check)
		}
	}
	return summary
}

// isGate reports whether a result is pullgate's own. That includes a required
// pattern that nothing matches yet and that pullgate's status will match.
func isGate(result Result, dialect pr.Dialect) bool {
	if result.Outcome == Missing && result.Required {
		return dialect.MatchesCheck(result.Name, pr.ReadyName) || dialect.MatchesCheck(result.Name, pr.CheckName)
	}
	return result.Own || result.Name == pr.ReadyName || result.Name == pr.CheckName
}

// With returns the results that have one of the outcomes.
func With(results []Result, outcomes ...Outcome) []Result {
	return slices.DeleteFunc(slices.Clone(results), func(result Result) bool { return !slices.Contains(outcomes, result.Outcome) })
}

// Names returns the results' names, each once.
func Names(results []Result) []string {
	var names []string
	seen := map[string]bool{}
	for _, result := range results {
		if !seen[result.Name] {
			seen[result.Name] = true
			names = append(names, result.Name)
		}
	}
	return names
}

func outcomeOf(state pr.CheckState) Outcome {
	switch state {
	case pr.Success:
		return Passed
	case pr.Skipped, pr.Neutral:
		return Skipped
	case pr.Failure, pr.Errored, pr.TimedOut, pr.Cancelled, pr.StartupFailure, pr.ActionRequired:
		return Failed
	case pr.InProgress, pr.Queued, pr.Requested, pr.Waiting, pr.Pending, pr.Expected, pr.Stale:
		return Running
	}
	return Unknown
}

// applyPolicy fails a skipped check that must run, and excuses a flaky one.
// A flaky job is not excused if a required job of its run was skipped: its
// failure is then the likely reason, and the skip would pass in its place.
func applyPolicy(results []Result, config policy.CI) {
	skippedRequired := map[int64]bool{}
	for _, result := range results {
		if result.State == pr.Skipped && result.Required && result.App.IsActions() {
			skippedRequired[result.SuiteID] = true
		}
	}
	for i, result := range results {
		switch {
		case slices.Contains(config.MustRun, result.Name):
			if result.State == pr.Skipped {
				results[i].Outcome = Failed
			}
		case result.Outcome == Failed && !result.Required && !skippedRequired[result.SuiteID] && slices.Contains(config.AllowFlaky, result.Name):
			results[i].Outcome = Flaky
		}
	}
}

// Reported returns the checks behind the results, without those that never reported.
func Reported(results []Result) []pr.Check {
	var checks []pr.Check
	for _, result := range results {
		if result.Outcome != Missing {
			checks = append(checks, result.Check)
		}
	}
	return checks
}
