package check

import (
	"cmp"
	"slices"
	"strings"

	"pullgate/internal/policy"
	"pullgate/internal/rules/gate"
	"pullgate/internal/rules/override"
)

// Gate returns the verdict to report on the head commit. Only strict enforcement holds it up.
func (r *Result) Gate() gate.Result {
	verdict := gate.Result{Grade: gate.Pass, Number: r.Number, Summary: cmp.Or(override.Sentences(r.Overrides), "All requirements are met."), Report: r.Markdown()}
	if r.Status == ReadyToMerge {
		return verdict
	}
	var failed, pending []string
	for _, requirement := range r.Requirements {
		if note := requirement.title + ": " + requirement.Note + "."; requirement.Status == Fail {
			failed = append(failed, note)
		} else if !requirement.Met() {
			pending = append(pending, note)
		}
	}
	unmet := strings.Join(append(failed, pending...), " ")
	switch {
	case r.Enforcement != policy.Strict:
		verdict.Grade, verdict.Summary = gate.Advice, "Passes, with advice: "+unmet
	case r.Status == Blocked:
		verdict.Grade, verdict.Summary = gate.Fail, "BLOCKED: "+unmet
	default:
		verdict.Grade, verdict.Summary = gate.Pending, "PENDING: "+unmet
		verdict.Unread = !slices.ContainsFunc(r.Requirements, func(each Requirement) bool { return !each.Met() && !each.unread })
	}
	return verdict
}

// policyChange requires that pullgate's own policy still loads after the merge.
func (in *input) policyChange() Requirement {
	change, err := in.pull.PolicyChange.Get()
	switch {
	case err != nil:
		return unknown(err)
	case change.Fault != "":
		return graded(Fail, "would break: %s", change.Fault).do("Correct the policy file.")
	case len(change.Ignored) > 0:
		var notes []string
		for _, each := range change.Ignored {
			notes = append(notes, each.Note)
		}
		return graded(Pass, "still valid, but %s", strings.Join(notes, "; "))
	case change.Repairs:
		return graded(Pass, "repaired here, so this is held to the defaults")
	}
	return graded(Pass, "changed, and still valid")
}
