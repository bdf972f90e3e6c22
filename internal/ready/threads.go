package ready

import (
	"cmp"

	"pullgate/internal/plan"
	"pullgate/internal/pr"
	"pullgate/internal/render"
	"pullgate/internal/rules/bots"
)

// threads grades the unresolved threads that are not shown under a bot's signal. If the branch rules
// require resolved threads, it counts the bots' too.
func (in *input) threads() Signal {
	threads, err := in.pull.Threads.Get()
	rules, rulesErr := in.pull.Rules()
	var open []Item
	var bySomeBot int
	own := in.ownThreads()
	for _, thread := range threads {
		if thread.Resolved {
			continue
		}
		err = cmp.Or(err, rulesErr)
		if _, isBot := bots.AuthorOf(thread.Opening(), in.policy.Bots); isBot || own[thread.ID] {
			bySomeBot++
		} else {
			open = append(open, threadItem(thread))
		}
	}

	var parts []Signal
	resolve := in.inBrowser(Author, "Answer and resolve the open threads")
	switch all := len(open) + bySomeBot; {
	case rules.ResolveThreads && all > 0:
		parts = append(parts, fail("%s unresolved, and the rules require none", render.Number(all)).with(open...).next(resolve))
	case len(open) > 0:
		parts = append(parts, advise("%s unresolved", render.Number(len(open))).with(open...).next(resolve))
	}
	switch {
	case err != nil:
		parts = append(parts, in.unknown(err))
	case len(parts) == 0 && bySomeBot > 0:
		parts = append(parts, pass("no person's thread is open"))
	case len(parts) == 0:
		parts = append(parts, pass("none unresolved"))
	}
	return combine("Threads", parts)
}

func threadItem(thread pr.Thread) Item {
	opening := thread.Opening()
	detail := "@" + opening.Author.String()
	if thread.Outdated {
		detail += " (outdated)"
	}
	return Item{Name: render.Place(thread.Path, thread.Line), Detail: detail + ": " + render.Clip(plan.Visible(opening.Body), 100), URL: opening.URL}
}
