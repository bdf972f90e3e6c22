package review

import (
	"fmt"
	"slices"
	"strings"

	"pullgate/internal/finding"
)

// addSuggestions keeps as many documentation suggestions as the policy allows. A rationale
// that is not a quotation is replaced by "not stated".
func (r *run) addSuggestions(suggestions []finding.Suggestion) {
	config := r.Policy.Review.Documentation
	for _, each := range suggestions {
		kept := r.result.Documentation
		if !config.Enabled || len(kept) >= config.MaxSuggestions {
			return
		}
		if strings.TrimSpace(each.Subject) == "" ||
			slices.ContainsFunc(kept, func(other finding.Suggestion) bool { return strings.EqualFold(other.Subject, each.Subject) }) {
			continue
		}
		if each.ID = fmt.Sprintf("D%d", len(kept)+1); !r.isQuotation(r.mask(each.Rationale)) {
			each.Rationale = finding.NotStated
		}
		r.result.Documentation = append(r.result.Documentation, each)
	}
}

// isQuotation reports whether the change, its description or an issue has these
// words in this order. Punctuation is forgiven, so a comment may span lines.
func (r *run) isQuotation(text string) bool {
	const shortest = 8 // bytes: anything shorter occurs by chance
	plain := func(text string) string { return strings.Join(words(text), " ") }
	quotation := plain(text)
	sources := []string{r.change.Title, r.change.Description}
	for _, criterion := range r.change.Criteria {
		sources = append(sources, criterion.Text)
	}
	for _, file := range r.change.Files {
		for _, hunk := range file.Hunks {
			var lines strings.Builder
			for _, line := range hunk.Lines {
				lines.WriteString(line.Text + "\n")
			}
			sources = append(sources, lines.String())
		}
	}
	return len(quotation) >= shortest && slices.ContainsFunc(sources, func(source string) bool { return strings.Contains(plain(source), quotation) })
}
