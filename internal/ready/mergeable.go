package ready

import (
	"cmp"
	"slices"

	"pullgate/internal/pr"
	"pullgate/internal/render"
	"pullgate/internal/rules/ci"
)

// mergeable grades the forge's own view of the merge button.
func (in *input) mergeable(reviews Signal) Signal {
	merge, mergeErr := in.pull.Mergeability.Get()
	queue, queueErr := in.pull.Queue.Get()
	switch {
	case merge.Conflicting || merge.State == pr.MergeDirty:
		return in.conflicts()
	case queue.Queued:
		return advise("In the merge queue, at position %d", queue.Position).next(in.inBrowser(Nobody, "Just wait: the queue will merge it"))
	case mergeErr != nil || queueErr != nil:
		return in.unknownOf("Mergeable", cmp.Or(mergeErr, queueErr))
	case merge.Assumed:
		return skip("Mergeable: not worked out yet; %s refuses a conflicting merge itself", in.pull.Dialect)
	case merge.State.Allowed():
		return pass("Mergeable, with no conflicts")
	case merge.State == pr.MergeBlocked && merge.Reason != "":
		return wait("Blocked by %s: %s", in.pull.Dialect, merge.Reason).next(in.askForge())
	case merge.State == pr.MergeBlocked:
		return in.blocked(reviews)
	case merge.State == pr.MergeBehind:
		return advise("Out of date: %s takes only up-to-date branches", in.pull.Base.Name).next(in.updateBranch())
	case merge.State == pr.MergeDraft:
		return fail("%s will not merge a draft", in.pull.Dialect)
	case merge.State == pr.MergeComputing:
		return wait("Mergeable: could not check: %s is still working it out", in.pull.Dialect).next(in.justWait())
	}
	return wait("Mergeable: could not check: unfamiliar state %q", merge.State).next(in.askForge())
}

func (in *input) conflicts() Signal {
	signal := fail("Conflicts with %s", in.pull.Base.Name).next(in.step(Author, "Merge "+in.pull.Base.Name+" in and resolve the conflicts", pr.ResolveConflicts))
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
	forge := in.pull.Dialect.String()

	if awaited := in.pendingCauses(rules, reviews); len(awaited) > 0 {
		return wait("Blocked by %s, pending %s", forge, render.List(awaited, 3))
	}
	if gates := unpassed(in.checks.Gates); len(gates) > 0 {
		signal := wait("Blocked by %s until %s passes", forge, render.List(ci.Names(gates), 2)).
			next(in.step(Maintainer, "Run the workflow or server that publishes pullgate's result again", pr.ViewRequiredChecks))
		signal.ownBlock = true
		return signal
	}
	switch err := cmp.Or(rulesErr, in.checks.Err, decisionErr, viewerErr, permissionErr); {
	case err != nil:
		return in.unknownOf("Blocked by "+forge, err)
	case rules.Has(pr.RuleRestrictUpdates):
		return wait("Blocked for this token: only some may update %s", in.pull.Base.Name).next(in.askForge())
	case in.pull.Dialect.IsGitHub() && (viewer.Bot || permission == ""):
		return wait("Blocked by %s, perhaps only for an App's token", forge).with(describe(rules, forge)...).next(in.askForge())
	}

	signal := fail("Blocked by the rules of %s", in.pull.RulesBranch()).with(describe(rules, forge)...)
	if in.hasPlainCause(rules, reviews) {
		return signal
	}
	for _, check := range in.checks.Replaced {
		signal = signal.with(Item{Name: check.Name, Detail: "an earlier run (" + render.Constant(check.State) + ") may still count", URL: check.URL})
		if check.Run.ID != 0 {
			signal = signal.next(in.onCheck(Maintainer, "Re-run the earlier run, which "+forge+" may still count", pr.Rerun, check))
		}
	}
	return signal.next(in.askForge())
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

// unpassed returns the required checks that do not satisfy the forge.
func unpassed(results []ci.Result) []ci.Result {
	return slices.DeleteFunc(slices.Clone(results), func(result ci.Result) bool {
		return !result.Required || result.Outcome == ci.Passed || result.Outcome == ci.Skipped
	})
}

// describe names the rules that apply, those unfamiliar to pullgate too.
func describe(rules pr.BranchRules, forge string) []Item {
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
		items = append(items, Item{Name: render.Constant(rule), Detail: "only " + forge + " can evaluate " + string(rule)})
	}
	if len(items) == 0 {
		items = append(items, Item{Name: "a rule that this token cannot see"})
	}
	return items
}
