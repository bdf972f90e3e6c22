package post

import (
	"slices"

	"pullgate/internal/finding"
	"pullgate/internal/plan"
	"pullgate/internal/policy"
	"pullgate/internal/review"
	"pullgate/internal/rules/ledger"
)

// changes compares a result with what is already posted.
type changes struct {
	// unposted are the findings that nobody has raised, the most severe first.
	unposted []finding.Finding
	// suggestions, remarks and causes are those that no report has shown.
	suggestions []finding.Suggestion
	remarks     []finding.Remark
	causes      []review.CICause
	// fixedNow and fixed hold the refs of the entries that this review, and any review, found fixed.
	fixedNow map[string]bool
	fixed    []string
	// regraded holds the open findings that any review found worse than they were posted as.
	regraded []ledger.Grade
	// mentioned holds what the reports have named without storing it, the newest first.
	mentioned []string
	// changed says that any of this is news.
	changed bool
}

func (h history) compare(result *review.Result) changes {
	news := changes{fixedNow: map[string]bool{}}
	earlier := h.past.Last().Mentioned.Unpack()
	known := setOf(earlier, func(id string) string { return id })
	mention := func(id string) (isNew bool) {
		if isNew = !known[id]; isNew {
			known[id], news.mentioned = true, append(news.mentioned, id)
		}
		return isNew
	}
	for _, each := range result.Findings {
		switch entry, posted := h.posted(each.ID); {
		case posted && rank(each.Severity) < rank(entry.Finding.Severity):
			news.regraded = append(news.regraded, ledger.Grade{Ref: entry.Ref(), Severity: each.Severity})
		case posted:
		case each.Earlier:
			mention(each.ID)
		default:
			news.unposted = append(news.unposted, each)
		}
	}
	slices.SortStableFunc(news.unposted, func(a, b finding.Finding) int { return rank(a.Severity) - rank(b.Severity) })
	// A suggestion's own id only numbers it, and a model words a remark differently each time.
	news.suggestions = keep(result.Documentation, func(each finding.Suggestion) bool { return mention(plan.Digest(each.Subject, each.Where)) })
	news.causes = keep(result.CI, func(each review.CICause) bool { return mention(plan.Digest(result.Head, each.Job)) })
	news.remarks = keep(result.Remarks, func(each finding.Remark) bool {
		id := plan.Digest(each.Path, each.Quote)
		return mention(id) || slices.Contains(news.mentioned, id) // One review may have two on a line.
	})
	if h.policy.Review.CommentStyle == policy.Summary { // Its comment is edited, which notifies nobody.
		for _, each := range result.Dismissed {
			mention(plan.Digest(each.ID, each.Dismissal.String()))
		}
	}
	news.noteFixed(h, result)
	// Findings that the last report counted and had no room for are not new.
	hasNew := ledger.Omit(news.unposted) != h.past.Last().Omitted && (len(news.unposted) > 0 || result.Complete && result.Judged)
	// A new report stops a deleted finding from being missed for ever.
	replacesLost := result.Complete && result.Judged && len(h.past.Lost()) > 0
	news.changed = hasNew || replacesLost || len(news.mentioned)+len(news.fixedNow)+len(news.regraded) > 0 || h.assessesMore(result)
	superseded := setOf(news.regraded, func(grade ledger.Grade) string { return grade.Ref })
	for _, grade := range h.past.Last().Regraded.Unpack() {
		if !superseded[grade.Ref] && !news.fixedNow[grade.Ref] {
			news.regraded = append(news.regraded, grade)
		}
	}
	news.mentioned = append(news.mentioned, earlier...)
	return news
}

// assessesMore reports whether a result has a verdict on a criterion that the last complete review had none on.
func (h history) assessesMore(result *review.Result) bool {
	before := h.reusable()
	if len(before.Reviewed) == 0 || !result.Complete || !result.Judged {
		return false // Either that review's criteria are not on record, or these would not be.
	}
	return slices.ContainsFunc(result.Criteria, func(now review.Verification) bool {
		return now.Assessed() && !slices.ContainsFunc(before.Criteria, func(then review.Verification) bool { return then.Assessed() && then.IsOf(now.Criterion) })
	})
}

func (news *changes) noteFixed(h history, result *review.Result) {
	gone, returned := setOf(result.Fixed, idOf), setOf(news.unposted, idOf)
	var before []string
	for _, entry := range slices.Backward(h.past.Entries) {
		_, open := h.open[entry.Finding.ID]
		switch ref := entry.Ref(); {
		case entry.Fixed && !returned[ref]:
			before = append(before, ref)
		case !entry.Fixed && open && gone[entry.Finding.ID]:
			news.fixedNow[ref], news.fixed = true, append(news.fixed, ref)
		}
	}
	news.fixed = append(news.fixed, before...)
}

func rank(severity finding.Severity) int {
	switch severity {
	case finding.Critical:
		return 0
	case finding.Minor:
		return 2
	}
	return 1
}

func idOf(each finding.Finding) string { return each.ID }

func isBlockingClaim(each finding.Dropped) bool { return each.Severity.Blocking() }

func setOf[Item any](items []Item, key func(Item) string) map[string]bool {
	set := make(map[string]bool, len(items))
	for _, item := range items {
		set[key(item)] = true
	}
	return set
}

func keep[Item any](items []Item, wanted func(Item) bool) []Item {
	return slices.DeleteFunc(slices.Clone(items), func(item Item) bool { return !wanted(item) })
}
