package github

import (
	"cmp"
	"slices"
)

// What GitHub works out from the rest: reviewDecision, mergeable and
// mergeStateStatus.

const (
	approved         = "APPROVED"
	changesRequested = "CHANGES_REQUESTED"
	commented        = "COMMENTED"
	dismissed        = "DISMISSED"
	pending          = "PENDING"
	unknown          = "UNKNOWN"
)

func (r *Repo) protection(branch string) Protection {
	if other := r.Branches[branch]; other != nil {
		return other.Protection
	}
	if branch == r.DefaultBranch {
		return r.Protection
	}
	return Protection{}
}

// demands adds up what both kinds of protection ask of a branch.
func (r *Repo) demands(branch string) Rules {
	var all Rules
	protection := r.protection(branch)
	for _, rules := range []*Rules{protection.Ruleset, protection.Classic} {
		if rules != nil {
			all.Checks = append(all.Checks, rules.Checks...)
			all.Approvals = max(all.Approvals, rules.Approvals)
			all.UpToDate = all.UpToDate || rules.UpToDate
			all.ResolveThreads = all.ResolveThreads || rules.ResolveThreads
			all.RestrictUpdates = all.RestrictUpdates || rules.RestrictUpdates
			all.MergeQueue = all.MergeQueue || rules.MergeQueue
		}
	}
	return all
}

func reviewAuthor(review Review) string { return review.Author }

// opinions returns each reviewer's standing verdict.
func (r *Repo) opinions(pull *Pull, writersOnly bool) []Review {
	verdicts := filter(pull.Reviews, func(review Review) bool {
		return review.State != commented && review.State != pending &&
			(!writersOnly || canWrite(r.permission(review.Author)))
	})
	return filter(lastOfEach(verdicts, reviewAuthor), func(review Review) bool { return review.State != dismissed })
}

func (r *Repo) reviewDecision(pull *Pull) string {
	opinions := r.opinions(pull, true)
	required := r.demands(pull.Base).Approvals
	switch {
	case pull.ReviewDecision == None:
		return ""
	case pull.ReviewDecision != "":
		return pull.ReviewDecision
	case slices.ContainsFunc(opinions, func(review Review) bool { return review.State == changesRequested }):
		return changesRequested
	case required == 0:
		return ""
	case len(opinions) < required:
		return "REVIEW_REQUIRED"
	}
	return approved
}

// mergeability returns mergeable and mergeStateStatus, and counts as one read.
func (r *Repo) mergeability(pull *Pull) (mergeable, state string) {
	switch {
	case pull.state.reads.Add(1) <= int64(pull.UnknownFor):
		return unknown, unknown
	case pull.Mergeable == unknown || pull.State != stateOpen:
		return cmp.Or(pull.Mergeable, unknown), cmp.Or(pull.MergeState, unknown)
	case pull.Mergeable == "CONFLICTING" || len(pull.Conflicts) > 0:
		return cmp.Or(pull.Mergeable, "CONFLICTING"), cmp.Or(pull.MergeState, "DIRTY")
	}
	return cmp.Or(pull.Mergeable, "MERGEABLE"), cmp.Or(pull.MergeState, r.mergeState(pull))
}

func (r *Repo) mergeState(pull *Pull) string {
	demands := r.demands(pull.Base)
	results := pull.results()
	switch {
	case demands.UpToDate && pull.BehindBy > 0:
		return "BEHIND"
	case demands.RestrictUpdates,
		demands.Approvals > 0 && !slices.Contains([]string{approved, ""}, r.reviewDecision(pull)),
		demands.ResolveThreads && slices.ContainsFunc(pull.Threads, func(thread Thread) bool { return !thread.Resolved }),
		slices.ContainsFunc(demands.Checks, func(required RequiredCheck) bool { return !required.metBy(results) }):
		return "BLOCKED"
	case rollupState(results) != success:
		return "UNSTABLE"
	}
	return "CLEAN"
}

// result is a check run or a status, reduced to SUCCESS, PENDING or FAILURE.
type result struct{ name, app, state string }

func (p *Pull) results() []result {
	newest := lastOfEach(p.currentChecks(), func(check Check) [4]string {
		return [4]string{check.App, check.Workflow, check.Event, check.Name}
	})
	results := each(newest, func(check Check) result { return result{check.Name, check.App, reduce(check.Conclusion)} })
	for _, status := range p.currentStatuses() {
		app, _ := botName(status.Creator)
		results = append(results, result{status.Context, app, reduce(status.State)})
	}
	return results
}

func (p *Pull) currentChecks() []Check {
	return filter(p.Checks, func(check Check) bool { return check.Commit == "" || check.Commit == p.HeadOID })
}

func (p *Pull) currentStatuses() []Status {
	onHead := filter(p.Statuses, func(status Status) bool { return status.Commit == "" || status.Commit == p.HeadOID })
	return lastOfEach(onHead, func(status Status) string { return status.Context })
}

func reduce(state string) string {
	switch state {
	case success, "NEUTRAL", "SKIPPED":
		return success
	case "", pending, "EXPECTED":
		return pending
	}
	return "FAILURE"
}

func rollupState(results []result) string {
	for _, state := range []string{"FAILURE", pending} {
		if slices.ContainsFunc(results, func(result result) bool { return result.state == state }) {
			return state
		}
	}
	return success
}

func (c RequiredCheck) matches(name, app string) bool {
	return c.Name == name && (c.App == "" || c.App == app)
}

func (c RequiredCheck) metBy(results []result) bool {
	matching := filter(results, func(result result) bool { return c.matches(result.name, result.app) })
	return len(matching) > 0 && rollupState(matching) == success
}
