package finding

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// Same reports whether two findings, of different runs, are one defect: the
// same code under any lens with a like complaint, or the very same complaint
// about other code in the file.
func Same(a, b Finding) bool {
	if a.Rule != "" && b.Rule != "" && (a.Source != b.Source || a.Rule != b.Rule) {
		return false
	}
	idA, idB := parseID(a.ID), parseID(b.ID)
	if a.ID != "" && a.ID == b.ID && a.Severity.Blocking() == b.Severity.Blocking() {
		return true
	}
	if a.Path != b.Path {
		return false
	}
	quoteA, quoteB := stripSpace(a.Quote), stripSpace(b.Quote)
	sameLines := a.ID != "" && idA.code == idB.code
	sameCode := sameLines || quoteA != "" && quoteB != "" && (strings.Contains(quoteA, quoteB) || strings.Contains(quoteB, quoteA))
	current := a.Relocated || b.Relocated
	switch {
	case !sameCode && (!current || !overlap(a, b)):
		// An analyser says the same of every line, so its wording shows nothing.
		return !isAnalysed(a) && !isAnalysed(b) && compare(a, b).sameClaim()
	case current && !overlap(a, b), !current && sameLines && idA.site != "" && idB.site != "" && idA.site != idB.site:
		return false
	case idA.wording != "" || idB.wording != "":
		return compare(a, b).duplicate()
	}
	return sameLines && a.Lens == b.Lens && a.Severity == b.Severity || compare(a, b).related()
}

// Merge joins the findings of one run that say the same of the same lines, and
// sorts them. Of duplicates the most severe stays. No two results share an id.
func Merge(findings []Finding) []Finding {
	// Only so many earlier findings on a line are compared, which keeps the time
	// linear. At worst, a duplicate stays.
	const mostOnLine = 20
	sorted := slices.Clone(findings)
	Sort(sorted)
	type place struct {
		path string
		line int
	}
	merged := make([]Finding, 0, len(sorted))
	onLine := map[place][]int{}
	for _, each := range sorted {
		var near []int
		for line := each.Line; line <= each.LastLine(); line++ {
			here := onLine[place{each.Path, line}]
			near = append(near, here[max(len(here)-mostOnLine, 0):]...)
		}
		slices.Sort(near)
		near = slices.Compact(near)
		if i := slices.IndexFunc(near, func(i int) bool { return duplicates(merged[i], each) }); i >= 0 {
			merged[near[i]] = join(merged[near[i]], each)
			continue
		}
		for line := each.Line; line <= each.LastLine(); line++ {
			onLine[place{each.Path, line}] = append(onLine[place{each.Path, line}], len(merged))
		}
		merged = append(merged, each)
	}
	disambiguate(merged)
	return merged
}

// duplicates judges findings that share a line.
func duplicates(a, b Finding) bool {
	if a.Removed != b.Removed {
		return false
	}
	if a.Rule != "" && b.Rule != "" {
		// The rest of a linter's finding is boilerplate, which would make any two look alike.
		return a.Source == b.Source && a.Rule == b.Rule && a.Claim == b.Claim
	}
	if isAnalysed(a) != isAnalysed(b) {
		// A model that sees what an analyser saw has its own words for it.
		return a.Lens == b.Lens && a.Lens != Correctness && a.Rule+b.Rule == "" || compare(a, b).related()
	}
	return compare(a, b).duplicate()
}

func join(kept, other Finding) Finding {
	if isAnalysed(other) && !isAnalysed(kept) && other.Severity == kept.Severity {
		kept, other = other, kept
	}
	if other.Earlier && !kept.Earlier {
		kept.ID, kept.Earlier, kept.URL = other.ID, true, other.URL
	}
	return kept
}

// disambiguate gives each new finding that shares an id a suffix made from its claim. None
// keeps the plain id, because a later run could not tell which finding it meant.
func disambiguate(findings []Finding) {
	uses := map[string]int{}
	for _, each := range findings {
		uses[each.ID]++
	}
	for i, each := range findings {
		if uses[each.ID] < 2 || each.Earlier {
			continue
		}
		own := parseID(each.ID)
		for attempt := 0; uses[own.String()] > 0; attempt++ {
			// The digits grow in the unlikely case that they run out.
			own.wording = digest(wordingDigits+attempt/100, each.Claim, strconv.Itoa(attempt))
		}
		findings[i].ID = own.String()
		uses[own.String()]++
	}
}

// Sort puts the most severe findings first, and then goes by file and line.
func Sort(findings []Finding) {
	rank := func(each Finding) int {
		return prefer(each.Severity == Critical, !each.Severity.Blocking())
	}
	slices.SortStableFunc(findings, func(a, b Finding) int {
		return cmp.Or(rank(a)-rank(b), cmp.Compare(a.Path, b.Path), cmp.Compare(a.Line, b.Line))
	})
}

func overlap(a, b Finding) bool {
	return a.Removed == b.Removed && a.Line <= b.LastLine() && b.Line <= a.LastLine()
}

// isAnalysed reports whether a rule made the finding, and not a model or an agent.
func isAnalysed(found Finding) bool {
	return found.Rule != "" || slices.Contains([]string{Secrets, ConflictMarkers, SkippedTests, Migrations, StaleDocs}, found.Source)
}

// The analysers' names, as a finding's Source.
const (
	Secrets         = "secrets"
	ConflictMarkers = "conflict-markers"
	SkippedTests    = "skipped-tests"
	Migrations      = "migrations"
	StaleDocs       = "stale-docs"
)

// A similarity is how much of their wording two findings share, from 0 to 1.
type similarity struct {
	claim, reasoning float64
	// shared counts the words that the claims have in common.
	shared int
}

// duplicate is strict, since a wrong merge loses a defect; related is what rewording leaves.
func (l similarity) duplicate() bool {
	return l.claim >= 0.8 || l.claim > 0 && l.claim+l.reasoning >= 1
}
func (l similarity) related() bool {
	return l.claim >= 0.6 || l.claim > 0 && l.claim+l.reasoning >= 0.6
}

// sameClaim needs several shared words, as a claim of a word or two says too little.
func (l similarity) sameClaim() bool { return l.claim >= 0.8 && l.shared >= 3 }

func compare(a, b Finding) similarity {
	var result similarity
	result.claim, result.shared = dice(a.Claim, b.Claim)
	result.reasoning, _ = dice(a.Failure+" "+a.Fix, b.Failure+" "+b.Fix)
	if a.Claim == b.Claim {
		result.claim = 1
	}
	return result
}

func dice(a, b string) (share float64, shared int) {
	stemsA, stemsB := stems(a), stems(b)
	for stem := range stemsA {
		if stemsB[stem] {
			shared++
		}
	}
	return 2 * float64(shared) / float64(max(1, len(stemsA)+len(stemsB))), shared
}

// stems returns the words that carry meaning, with plain ones cut short so that
// their forms agree. In scripts without spaces each character is a word.
func stems(text string) map[string]bool {
	const stemLength = 6
	found := map[string]bool{}
	for _, word := range strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' }) {
		letters := []rune(strings.ToLower(word))
		switch {
		case isFiller(string(letters)):
		case slices.ContainsFunc(letters, func(r rune) bool { return unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana) }):
			for _, letter := range letters {
				found[string(letter)] = true
			}
		case strings.ContainsFunc(word[1:], func(r rune) bool { return unicode.IsUpper(r) || unicode.IsDigit(r) || r == '_' }):
			found[word] = true
		default:
			found[strings.TrimSuffix(string(letters[:min(len(letters), stemLength)]), "s")] = true
		}
	}
	return found
}

func isFiller(word string) bool {
	switch word {
	case "a", "an", "the", "this", "that", "it", "its", "is", "are", "was", "be", "has", "have", "do", "does", "can", "will", "may",
		"of", "to", "in", "on", "at", "by", "for", "from", "with", "as", "and", "or", "but", "so", "if", "when", "which", "than",
		"not", "no", "never", "here", "now", "should", "s", "code", "line", "defect", "bug", "problem", "issue":
		return true
	}
	return false
}
