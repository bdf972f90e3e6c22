package fix

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"pullgate/internal/policy"
	"pullgate/internal/pr"
	"pullgate/internal/render"
	"pullgate/internal/rules/bots"
	"pullgate/internal/rules/ci"
)

// startTime is how long CI may stay quiet before the checks that it lacks count as never starting.
const startTime = 3 * time.Minute

// A CIWait is the wait for CI on a pushed commit.
type CIWait struct {
	// Before is the pull request before the push. What ran then is expected again.
	Before  *pr.Snapshot
	Commit  string
	Policy  *policy.Policy
	Timeout time.Duration
}

// A CIResult is how the wait ended.
type CIResult struct {
	// Unconfirmed is why CI has not confirmed the commit; "" if it has.
	Unconfirmed string
	Failed      bool
}

// Judge looks at one reading of the pull request, and reports whether the wait is over.
func (w CIWait) Judge(now *pr.Snapshot, readErr error, waited time.Duration) (result CIResult, settled bool) {
	unconfirmed := func(format string, args ...any) CIResult {
		return CIResult{Unconfirmed: fmt.Sprintf("CI on %s ", pr.Short(w.Commit)) + fmt.Sprintf(format, args...)}
	}
	late, quietTooLong := waited >= w.Timeout, waited >= min(w.Timeout, startTime)
	switch {
	case readErr != nil:
		return unconfirmed("could not be read: %v.", readErr), late
	case now.Head.SHA == w.Before.Head.SHA:
		return unconfirmed("never started: %s does not show the push.", now.Dialect), quietTooLong
	case now.Head.SHA != w.Commit:
		return unconfirmed("was overtaken by another push."), true
	}

	config := w.Policy.Ready.CI
	checks := ci.Classify(now, config)
	results := w.withoutBots(checks.Results)
	before := ci.Classify(w.Before, config)
	absent := ci.Names(ci.With(results, ci.Missing))
	// A job that ran before the push and is now skipped has tested nothing.
	ran := slices.DeleteFunc(slices.Clone(results), func(result ci.Result) bool { return result.State == pr.Skipped })
	reported := ci.Names(ran)
	for _, name := range ci.Names(ci.With(w.withoutBots(before.Results), ci.Passed, ci.Failed, ci.Flaky, ci.Running)) {
		if !slices.Contains(reported, name) && !slices.ContainsFunc(ran, func(result ci.Result) bool { return result.Run.Workflow == name }) {
			absent = append(absent, name)
		}
	}
	names := func(outcomes ...ci.Outcome) string { return render.List(ci.Names(ci.With(results, outcomes...)), 5) }
	switch err := cmp.Or(checks.Err, before.Err); {
	case names(ci.Failed) != "":
		result = unconfirmed("failed: %s.", names(ci.Failed))
		result.Failed = true
		return result, true
	case names(ci.Unapproved) != "":
		return unconfirmed("never started: it waits for a maintainer's approval, as after a push with the Actions token."), true
	case names(ci.Running, ci.Unknown) != "":
		return unconfirmed("had not finished after %s: %s.", w.Timeout, names(ci.Running, ci.Unknown)), late
	case checks.Err != nil, err != nil && len(results) == 0:
		return unconfirmed("could not be read: %v.", err), quietTooLong
	case len(absent) > 0:
		return unconfirmed("never started: %s. If the push was made with the Actions token, it starts no workflow.", render.List(absent, 5)), quietTooLong
	case len(results) == 0:
		return unconfirmed("never started, and none ran before the push either."), waited >= min(w.Timeout, startTime/6)
	}
	return CIResult{}, true
}

// withoutBots leaves out review bots' checks, which are opinions and not tests.
func (w CIWait) withoutBots(results []ci.Result) []ci.Result {
	return slices.DeleteFunc(slices.Clone(results), func(result ci.Result) bool {
		_, isBots := bots.OwnerOf(result.Check, w.Policy.Bots)
		return isBots && !result.Required && !result.App.IsActions()
	})
}
