package review

import (
	"slices"
	"strings"

	"pullgate/internal/finding"
	"pullgate/internal/render"
	"pullgate/internal/review/inspect"
)

// translate keeps the translations of the report's phrases, and adds a note if any is missing.
func (r *run) translate(given map[string]string) {
	const longest = 300
	language := r.Policy.Review.Language
	if inspect.IsEnglish(language) {
		return
	}
	r.result.Translations = map[string]string{}
	missing := false
	for _, phrase := range r.Phrases {
		if translated := strings.TrimSpace(given[phrase]); translated != "" && len(translated) <= longest {
			r.result.Translations[phrase] = r.mask(translated)
		} else {
			missing = true
		}
	}
	if missing {
		r.note("Headings are in English where no model translated them into %q.", language)
	}
}

// finish decides whether the review is complete, makes every list non-nil, and masks secrets.
func (r *run) finish() *Result {
	result := r.result
	var reasons []string
	counts := map[string]int{}
	for _, file := range result.Unread {
		reasons, counts[file.Reason] = append(reasons, file.Reason), counts[file.Reason]+1
	}
	for _, reason := range distinct(reasons) {
		r.gap("%s not read: %s.", render.Count(counts[reason], "file"), strings.TrimSuffix(reason, "."))
	}
	result.Complete = len(result.Gaps) == 0
	// A secret or a linter's result in a skipped file has to be posted, though nothing else was reviewed.
	result.Empty = result.Empty && !slices.ContainsFunc(result.Findings, func(each finding.Finding) bool { return each.Source == finding.Secrets || each.Rule != "" })
	result.Gaps, result.Notes, result.Dropped = distinct(result.Gaps), distinct(result.Notes), distinct(result.Dropped)
	result.Findings, result.Fixed = nonNil(result.Findings), nonNil(result.Fixed)
	result.Criteria, result.Documentation = nonNil(result.Criteria), nonNil(result.Documentation)
	result.Remarks, result.CI = nonNil(result.Remarks), nonNil(result.CI)
	result.Dismissed = nonNil(result.Dismissed)
	r.maskResult()
	return result
}

// maskResult masks secrets in every text that came from a model, an agent or an error.
func (r *run) maskResult() {
	result := r.result
	for _, findings := range [][]finding.Finding{result.Findings, result.Fixed} {
		for i := range findings {
			r.maskAll(&findings[i].Unsettled)
		}
	}
	for i := range result.Dismissed {
		r.maskAll(&result.Dismissed[i].Dismissal.Reason)
	}
	for i := range result.Dropped {
		each := &result.Dropped[i]
		r.maskAll(&each.Path, &each.Quote, &each.Claim, &each.Reason)
	}
	for i := range result.Documentation {
		each := &result.Documentation[i]
		r.maskAll(&each.Subject, &each.Where, &each.Why, &each.Rationale)
	}
	for i := range result.Criteria {
		r.maskAll(&result.Criteria[i].Evidence)
	}
	for i := range result.Unread {
		r.maskAll(&result.Unread[i].Reason)
	}
	for i := range result.Gaps {
		r.maskAll(&result.Gaps[i])
	}
}

func (r *run) maskAll(texts ...*string) {
	for _, text := range texts {
		*text = r.mask(*text)
	}
}

// distinct drops repeats, and is never nil.
func distinct[Item comparable](items []Item) []Item {
	kept, seen := []Item{}, map[Item]bool{}
	for _, item := range items {
		if !seen[item] {
			kept, seen[item] = append(kept, item), true
		}
	}
	return kept
}

// nonNil copies a list into a non-nil one, which JSON encodes as [].
func nonNil[Item any](items []Item) []Item { return append([]Item{}, items...) }
