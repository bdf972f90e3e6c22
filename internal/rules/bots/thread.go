package bots

import (
	"slices"
	"strings"

	"pullgate/internal/policy"
	"pullgate/internal/pr"
)

// addressed matches "✅ Addressed in …" anywhere, and without the tick only as
// a sentence of its own that names a commit.
var addressed = pattern(`✅[\s*_]*(?:addressed|resolved) in\b|(?:^|[.!] )(?:@\S+ )?[*_]*addressed in (?:commits? |\[|` + codeSpan + `|[0-9a-f]{7})`)

// threadFinding returns what a bot's thread says, unless it is settled. An
// outdated thread is not: the line moved, and the fault may have moved with it.
func threadFinding(thread pr.Thread, bot policy.Bot) (finding Finding, open bool) {
	if thread.Resolved {
		return Finding{}, false
	}
	opening := thread.Opening()
	doc := read(opening.Body)
	if unedited(opening, bot) && saysAddressed(doc, bot) {
		return Finding{}, false
	}
	for _, reply := range thread.Comments[1:] {
		byBot := reply.Author.Is(opening.Author) || ownsAccount(bot, reply.Author)
		if byBot && unedited(reply, bot) && saysAddressed(read(reply.Body), bot) {
			return Finding{}, false
		}
	}
	grade := gradeOf(opening, doc)
	if first := slices.IndexFunc(doc, func(each line) bool { return each.shown != "" }); !grade.known() && first >= 0 && !doc[first].quoted {
		grade = doc[first].dotGrade()
	}
	return Finding{
		Path:     thread.Path,
		Line:     thread.Line,
		URL:      opening.URL,
		ThreadID: thread.ID,
		Grade:    grade,
		Blocking: grade.Blocking() || !grade.known() && wording{}.blocks(doc),
		Headline: doc.headline(),
		Body:     opening.Body,
	}, true
}

func saysAddressed(doc document, bot policy.Bot) bool {
	phrases := lowered(bot.Addressed)
	return slices.ContainsFunc(doc, func(each line) bool {
		if each.quoted {
			return false
		}
		mayMatch := strings.Contains(each.prose, "addressed in") || strings.Contains(each.prose, "resolved in")
		return each.mentions(phrases) || mayMatch && addressed().MatchString(quotation().ReplaceAllString(each.prose, `""`))
	})
}
