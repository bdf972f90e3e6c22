package ready

import (
	"cmp"

	"pullgate/internal/policy"
	"pullgate/internal/pr"
	"pullgate/internal/render"
)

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
	var blocking, minor, fixed, dismissed []Item
	doubt := in.botsUnread()
	for _, entry := range in.own.Entries {
		found, thread := entry.Finding, entry.Thread
		if thread != nil {
			found.Line = thread.Line
		}
		item := Item{Name: render.Place(found.Path, found.Line), Detail: string(found.Severity) + ": " + render.Clip(found.Claim, 100) + " (" + found.ID + ")", URL: found.URL}
		switch {
		case entry.Dismissal != nil:
			item.Detail, item.URL = render.Clip(entry.Dismissal.String(), 200), cmp.Or(entry.Dismissal.URL, item.URL)
			dismissed = append(dismissed, item)
		case entry.Doubt != nil:
			doubt = cmp.Or(doubt, entry.Doubt)
		case entry.Fixed && (thread == nil || thread.Resolved):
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
	advice := "Address or resolve pullgate's findings"
	if reviewed := in.own.Last().Head; reviewed != "" && reviewed != in.pull.Head.SHA {
		advice += ", or review again if a commit since " + pr.Short(reviewed) + " fixed them"
	}
	address := in.inBrowser(Author, advice)
	reviewAgain := in.inBrowser(Maintainer, "Run pullgate review again")
	if len(blocking) > 0 {
		parts = append(parts, fail("%s", render.Count(len(blocking), "blocking finding")).with(blocking...).next(address))
	}
	if omitted := in.own.Last().Omitted.Blocking; omitted > 0 {
		parts = append(parts, fail("%s that the review had no room to show", render.Count(omitted, "blocking finding")).next(address))
	}
	if lost := in.own.Lost(); len(lost) > 0 && in.policy.Review.DismissBy == policy.DismissByOthers {
		parts = append(parts, wait("%s edited or deleted", render.Count(len(lost), "blocking finding")).next(reviewAgain))
	}
	if len(minor) > 0 {
		parts = append(parts, advise("%s", render.Count(len(minor), "minor finding")).with(minor...).next(address))
	}
	if len(fixed) > 0 {
		parts = append(parts, advise("%s fixed but not resolved", render.Count(len(fixed), "thread")).with(fixed...).next(address))
	}
	if last := in.own.Last(); len(in.own.Reports) > 0 && !last.Complete {
		incomplete := wait("the last review was incomplete").with(Item{Name: "its report", Detail: "on " + pr.Short(last.Head), URL: last.Comment.URL})
		parts = append(parts, incomplete.next(reviewAgain))
	}
	if doubt != nil {
		parts = append(parts, in.unknown(doubt))
	}
	if len(dismissed) > 0 {
		parts = append(parts, pass("%s dismissed", render.Count(len(dismissed), "finding")).with(dismissed...))
	}
	if len(parts) == 0 {
		parts = append(parts, pass("nothing unresolved"))
	}
	return combine("pullgate", parts)
}
