package check

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"pullgate/internal/policy"
	"pullgate/internal/rules/approval"
	"pullgate/internal/rules/ci"
)

// custom evaluates one of the project's own requirements. An expression over
// something unread is pending, whatever it would give on the part that was read.
func (in *input) custom(custom policy.Custom) Requirement {
	variables, unread := in.variables()
	ifRunningPass := variables
	ifRunningPass.Passed = slices.Concat(variables.Passed, in.running())
	evaluate := func(condition policy.Condition) (bool, error) {
		for _, name := range slices.Sorted(maps.Keys(unread)) {
			if unread[name] != nil && condition.Uses(name) {
				return false, fmt.Errorf("%s: %w", name, unread[name])
			}
		}
		holds, err := condition.Holds(variables)
		if later, _ := condition.Holds(ifRunningPass); err == nil && later != holds {
			return false, errRunning
		}
		return holds, err
	}
	when, require := custom.Conditions()
	if applies, err := evaluate(when); err != nil {
		return undecided(err)
	} else if !applies {
		return graded(Skip, "does not apply")
	}
	message := cmp.Or(custom.Message, "Make this hold: "+custom.Require)
	switch holds, err := evaluate(require); {
	case err != nil:
		return undecided(err)
	case !holds:
		return graded(Fail, "%s", message).do("%s", message)
	}
	return graded(Pass, "met")
}

var errRunning = errors.New("depends on checks that have no result yet")

func undecided(cause error) Requirement {
	if errors.Is(cause, errRunning) {
		return graded(Pending, "%v", cause).do("Wait for the checks to finish.")
	}
	return unknown(cause)
}

// running names the checks that may yet pass.
func (in *input) running() []string {
	results := ci.Classify(in.pull, in.policy.Ready.CI).Results
	return ci.Names(slices.DeleteFunc(results, func(result ci.Result) bool { return !result.Outcome.Pending() }))
}

// variables returns what expressions see, and by name why a variable is incomplete.
func (in *input) variables() (policy.Variables, map[string]error) {
	pull := in.pull
	variables := policy.Variables{Title: pull.Title, Body: pull.Body, Author: pull.Author.String(), Base: pull.Base.Name, Branch: pull.Head.Name, Fork: pull.Fork}
	unread := map[string]error{"issues": in.issuesErr}
	variables.Draft, unread["draft"] = pull.Draft.Get()
	variables.Labels, unread["labels"] = pull.Labels.Get()
	for _, issue := range in.issues {
		variables.Issues = append(variables.Issues, issue.Number)
	}

	files, err := pull.Files.Get()
	unread["additions"], unread["deletions"] = err, err
	variables.Files, err = pull.ChangedPaths()
	unread["files"], unread["changed"] = err, err
	for _, file := range files {
		variables.Additions += file.Additions
		variables.Deletions += file.Deletions
	}

	summary, err := approval.Summarize(pull, in.policy)
	variables.Approvals, unread["approvals"], unread["approvers"] = len(summary.Approvals), err, err
	for _, review := range summary.Approvals {
		variables.Approvers = append(variables.Approvers, review.Author.String())
	}

	checks := ci.Classify(pull, in.policy.Ready.CI)
	variables.Passed, unread["passed"] = ci.Names(ci.With(checks.Results, ci.Passed)), checks.Err
	return variables, unread
}
