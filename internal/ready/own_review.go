package ready

import (
	"slices"

	"pullgate/internal/plan"
	"pullgate/internal/pr"
	"pullgate/internal/render"
	"pullgate/internal/rules/ledger"
)

// ownLedger reads the findings of pullgate's earlier reviews. It trusts our own accounts, and also
// reviewers with write access, who run pullgate with their own tokens and could resolve any thread
// anyway. Read errors are reported by [input.ownReview].
func (in *input) ownLedger() ledger.Ledger {
	trusted := slices.Clone(in.policy.Identities)
	reviews, _ := in.pull.Reviews.Get()
	for _, review := range reviews {
		if _, marked := plan.MarkerIn(review.Body); marked && review.Writer {
			trusted = append(trusted, review.Author.String())
		}
	}
	viewer, _ := in.pull.Viewer.Get()
	own, _ := ledger.Read(in.pull, plan.NewIdentity(viewer, trusted))
	return own
}

// ownThreads returns the ids of the threads that are shown under pullgate's own signal.
func (in *input) ownThreads() map[string]bool {
	ids := map[string]bool{}
	for _, entry := range in.own.Entries {
		if entry.Thread != nil {
			ids[entry.Thread.ID] = true
		}
	}
	return ids
}

// ownReview grades our own review's open findings, and whether it finished.
func (in *input) ownReview() Signal {
	var blocking, minor, fixed []Item
	for _, entry := range in.own.Entries {
		found, thread := entry.Finding, entry.Thread
		if thread != nil {
			found.Line = thread.Line
		}
		item := Item{Name: render.Place(found.Path, found.Line), Detail: string(found.Severity) + ": " + render.Clip(found.Claim, 100), URL: found.URL}
		switch {
		case thread != nil && thread.Resolved, thread == nil && (entry.Fixed || entry.Hidden):
		case entry.Fixed && !in.pull.Dialect.Conventions().ResolvesThreads:
			// pullgate may have no way to resolve the thread, and nobody should have to do it by hand.
		case entry.Fixed:
			fixed = append(fixed, item)
		case found.Severity.Blocking():
			blocking = append(blocking, item)
		default:
			minor = append(minor, item)
		}
	}
	var parts []Signal
	address := in.inBrowser(Author, "Address or resolve pullgate's findings")
	if len(blocking) > 0 {
		parts = append(parts, fail("%s", render.Count(len(blocking), "blocking finding")).with(blocking...).next(address))
	}
	if omitted := in.own.Last().Omitted.Blocking; omitted > 0 {
		parts = append(parts, fail("%s that the review had no room to show", render.Count(omitted, "blocking finding")).next(address))
	}
	if len(minor) > 0 {
		parts = append(parts, advise("%s", render.Count(len(minor), "minor finding")).with(minor...).next(address))
	}
	if len(fixed) > 0 {
		parts = append(parts, advise("%s fixed but not resolved", render.Count(len(fixed), "thread")).with(fixed...).next(address))
	}
	if last := in.own.Last(); len(in.own.Reports) > 0 && !last.Complete {
		incomplete := wait("the last review was incomplete").with(Item{Name: "its report", Detail: "on " + pr.Short(last.Head), URL: last.Comment.URL})
		parts = append(parts, incomplete.next(in.inBrowser(Maintainer, "Run pullgate review again")))
	}
	if err := in.botsUnread(); err != nil {
		parts = append(parts, in.unknown(err))
	}
	if len(parts) == 0 {
		parts = append(parts, pass("nothing unresolved"))
	}
	return combine("pullgate", parts)
}
