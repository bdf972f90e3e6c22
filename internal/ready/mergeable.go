package ready

import (
	"cmp"
	"slices"

	"pullgate/internal/pr"
	"pullgate/internal/render"
	"pullgate/internal/rules/ci"
)

// mergeable grades GitHub's own view of the merge button.
func (in *input) mergeable(reviews Signal) Signal {
	merge, mergeErr := in.pull.Mergeability.Get()
	queue, queueErr := in.pull.Queue.Get()
	switch {
	case merge.Conflicting || merge.State == pr.MergeDirty:
		return in.conflicts()
	case queue.Queued:
		return advise("In the merge queue, at position %d", queue.Position).next(NextStep{Nobody, "Just wait: the queue will merge it", in.gh("view", "--web")})
	case mergeErr != nil || queueErr != nil:
		return in.unknownOf("Mergeable", cmp.Or(mergeErr, queueErr))
	case merge.State.Allowed():
		return pass("Mergeable, with no conflicts")
	case merge.State == pr.MergeBlocked:
		return in.blocked(reviews)
	case merge.State == pr.MergeBehind:
		return advise("Out of date: %s takes only up-to-date branches", in.pull.Base.Name).next(in.updateBranch())
	case merge.State == pr.MergeDraft:
		return fail("GitHub will not merge a draft")
	case merge.State == pr.MergeComputing:
		return wait("Mergeable: could not check: GitHub is still working it out").next(in.justWait())
	}
	return wait("Mergeable: could not check: unfamiliar state %q", merge.State).next(in.askGitHub())
}

func (in *input) conflicts() Signal {
	signal := fail("Conflicts with %s", in.pull.Base.Name).next(in.resolveConflicts())
	files, err := in.pull.Conflicts.Get()
	if err != nil && !in.pull.Conflicts.IsZero() {
		return signal.with(Item{Name: "Files not listed", Detail: err.Error()})
	}
	for _, file := range files {
		signal = signal.with(Item{Name: file})
	}
	return signal
}

// blocked grades a merge that the forge blocks: a wait if something pending explains it, and otherwise
// a failure. The forge gives no reason, so it is inferred from the branch rules.
func (in *input) blocked(reviews Signal) Signal {
	rules, rulesErr := in.pull.Rules()
	viewer, viewerErr := in.pull.Viewer.Get()
	permission, permissionErr := in.pull.Permission.Get()
	_, decisionErr := in.pull.ReviewDecision.Get()

	if awaited := in.pendingCauses(rules, reviews); len(awaited) > 0 {
		return wait("Blocked by GitHub, pending %s", render.List(awaited, 3))
	}
	if gates := unpassed(in.checks.Gates); len(gates) > 0 {
		return wait("Blocked by GitHub until %s passes", render.List(ci.Names(gates), 2)).
			next(NextStep{Maintainer, "Run the workflow or server that publishes pullgate's result again", in.gh("checks", "--required")})
	}
	switch err := cmp.Or(rulesErr, in.checks.Err, decisionErr, viewerErr, permissionErr); {
	case err != nil:
		return in.unknownOf("Blocked by GitHub", err)
	case rules.Has(pr.RuleRestrictUpdates):
		return wait("Blocked for this token: only some may update %s", in.pull.Base.Name).next(in.askGitHub())
	case viewer.Bot || permission == "":
		return wait("Blocked by GitHub, perhaps only for an App's token").with(describe(rules)...).next(in.askGitHub())
	}

	signal := fail("Blocked by the rules of %s", in.pull.Base.Name).with(describe(rules)...)
	if in.hasPlainCause(rules, reviews) {
		return signal
	}
	for _, check := range in.checks.Replaced {
		signal = signal.with(Item{Name: check.Name, Detail: "an earlier run (" + render.Constant(check.State) + ") may still count", URL: check.URL})
		if check.Run.ID != 0 {
			signal = signal.next(NextStep{Maintainer, "Re-run the earlier run, which GitHub may still count", in.ghRun("rerun", check.Run)})
		}
	}
	return signal.next(in.askGitHub())
}

// pendingCauses names the pending things that explain a block.
func (in *input) pendingCauses(rules pr.BranchRules, reviews Signal) []string {
	// These rules wait for checks without marking them required.
	anyCheck := rules.Has(pr.RuleWorkflows) || rules.Has(pr.RuleCodeScanning) || rules.Has(pr.RuleDeployments)
	var awaited []string
	if slices.ContainsFunc(in.checks.Results, func(result ci.Result) bool {
		unfinished := result.Outcome.Pending() || result.Outcome == ci.Failed && in.excused(result)
		return unfinished && (result.Required || anyCheck || result.Outcome == ci.Unapproved)
	}) {
		awaited = append(awaited, "required checks")
	}
	if reviews.Status == Warn && in.reviewRequired() {
		awaited = append(awaited, "a required review")
	}
	return awaited
}

// hasPlainCause reports whether another signal already says how to lift the block.
func (in *input) hasPlainCause(rules pr.BranchRules, reviews Signal) bool {
	draft, _ := in.pull.Draft.Get()
	threads, _ := in.pull.Threads.Get()
	openThread := slices.ContainsFunc(threads, func(thread pr.Thread) bool { return !thread.Resolved })
	return draft || reviews.Status == Fail || len(unpassed(in.checks.Results)) > 0 || rules.ResolveThreads && openThread
}

// unpassed returns the required checks that do not satisfy GitHub.
func unpassed(results []ci.Result) []ci.Result {
	return slices.DeleteFunc(slices.Clone(results), func(result ci.Result) bool {
		return !result.Required || result.Outcome == ci.Passed || result.Outcome == ci.Skipped
	})
}

// describe names the rules that apply, those unfamiliar to pullgate too.
func describe(rules pr.BranchRules) []Item {
	var items []Item
	if len(rules.Checks) > 0 {
		var names []string
		for _, check := range rules.Checks {
			names = append(names, check.Name)
		}
		items = append(items, Item{Name: "required checks", Detail: render.List(slices.Compact(names), 8)})
	}
	if rules.Approvals > 0 {
		items = append(items, Item{Name: "required reviews", Detail: render.Count(rules.Approvals, "approval")})
	}
	if rules.CodeOwners {
		items = append(items, Item{Name: "code owner review"})
	}
	if rules.LastPushApproval {
		items = append(items, Item{Name: "approval of the last push"})
	}
	if rules.ResolveThreads {
		items = append(items, Item{Name: "resolved threads"})
	}
	for _, rule := range rules.Others {
		items = append(items, Item{Name: render.Constant(rule), Detail: "only GitHub can evaluate " + string(rule)})
	}
	if len(items) == 0 {
		items = append(items, Item{Name: "a rule that this token cannot see"})
	}
	return items
}
