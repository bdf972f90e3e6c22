package bots

import "strings"

var (
	// numbered matches the start of a finding's title in a numbered list.
	numbered = pattern(`^(?:<details[^<>]*>|<summary>|\s)*\d+\\?\.\s+`)
	// struck matches a title that its bot has crossed out or ticked off.
	struck = pattern(`^(?:<s>|<del>|~~)|[✓✗⊘] ?(?:resolved|dismissed|outdated)`)
	// tags matches the categories after a title.
	tags = pattern(`(?:\s*<code>[^<>]*</code>)*\s*(?:</summary>)?$`)
)

// grouped reads a summary in which one badge grades all the findings below it. A badge
// may head an empty group. It reports whether the summary has that form.
func grouped(said statement) (found []Finding, isGrouped bool) {
	var grade Grade
	folded := false
	for _, each := range said.doc {
		if each.code || each.quoted {
			continue
		}
		text, shown := fromFirstWord(plain(clip(each.prose))), strings.ToLower(clip(each.shown))
		number, isSummary := numbered().FindString(shown), strings.Contains(shown, "<summary>")
		switch badge := badgeGrade(clip(each.prose)); {
		case badge.known() && text == "":
			grade, folded = badge, false
		case strings.HasPrefix(text, "previous review results"):
			return found, isGrouped
		case !grade.known():
		case strings.Contains(text, "no open findings") && number == "":
			grade, isGrouped = Grade{}, true
		case each.isHeading(), strings.HasPrefix(text, "resolved findings"):
			grade = Grade{}
		case number != "" && (isSummary || !folded): // A list inside a folded finding is part of its text.
			if isGrouped, folded = true, isSummary; !struck().MatchString(shown[len(number):]) {
				found = append(found, Finding{URL: said.URL, Grade: grade, Blocking: grade.Blocking(), Headline: each.headline(), Body: each.source})
			}
		}
	}
	return found, isGrouped
}
