package ready

import (
	"slices"

	"pullgate/internal/pr"
	"pullgate/internal/render"
	"pullgate/internal/rules/gate"
)

// AsGate removes from a snapshot the effects of pullgate's own required status, which would otherwise
// make the verdict depend on itself. The forge reports the merge as blocked until that status passes,
// and it enforces its other rules itself. Once the status passes the pull request may enter the merge
// queue, which strict mode would count as a failure.
func AsGate(pull *pr.Snapshot, strict bool) {
	if merge, err := pull.Mergeability.Get(); merge.State == pr.MergeBlocked && merge.Reason == "" {
		merge.State = pr.MergeClean
		pull.Mergeability = pr.Partial(merge, err)
	}
	if queue, err := pull.Queue.Get(); queue.Queued && strict {
		pull.Queue = pr.Partial(pr.Queue{Enabled: true}, err)
	}
}

// Gate returns the verdict to report on the head commit.
func (r *Result) Gate() gate.Result {
	// How long ago something happened would change the report by the minute.
	timeless := *r
	timeless.updated = ""
	timeless.Signals = slices.DeleteFunc(slices.Clone(r.Signals), func(signal Signal) bool { return signal.ID == "age" && signal.isClear() })

	verdict := gate.Result{Grade: gate.Pending, Number: r.Number, Summary: string(r.Verdict) + ": " + r.Reason, Report: timeless.Markdown()}
	switch {
	case r.Verdict == Merge:
		verdict.Grade = gate.Pass
	case r.Verdict == Fix:
		verdict.Grade = gate.Fail
	case r.OnlyAdvice():
		verdict.Grade, verdict.Summary = gate.Advice, "Passes, with advice: "+r.Reason
	default:
		verdict.Unread = !slices.ContainsFunc(r.Signals, func(signal Signal) bool { return signal.Pending && !signal.unread })
	}
	return verdict
}

// policyChange grades what the pull request does to pullgate's own policy.
func (in *input) policyChange() Signal {
	change, err := in.pull.PolicyChange.Get()
	switch {
	case err != nil:
		return in.unknownOf("Policy", err)
	case change.Fault != "":
		return fail("Would break the policy: %s", change.Fault).
			next(NextStep{Who: Author, Text: "Correct the policy file", Command: "pullgate config --check .pullgate.yml"})
	case len(change.Ignored) > 0:
		var keys []string
		var items []Item
		for _, each := range change.Ignored {
			keys, items = append(keys, each.Key), append(items, Item{Name: each.Key, Detail: each.Note})
		}
		return advise("Policy: the change to %s will be ignored, as it is locked", render.List(keys, 3)).with(items...).
			next(NextStep{Who: Author, Text: "Take the locked keys out of the policy file", Command: "pullgate config --config .pullgate.yml"})
	case change.Repairs:
		return pass("Policy: repaired here, so this is judged by the defaults")
	}
	return pass("Policy: changed, and still valid")
}
