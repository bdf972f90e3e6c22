package bots

import (
	"slices"

	"pullgate/internal/policy"
)

const findingNouns = `(?:issues?|problems?|bugs?|concerns?|findings?|comments?|suggestions?|alerts?|blockers?|feedback)`

var (
	// result matches the outcome of a review, as any bot might word it.
	result = pattern(`\b(?:no|\d+|one|two|three|any) (?:\pL+ ){0,2}` + findingNouns + `\b|` +
		`\b(?:lgtm|looks? (?:good|fine|correct)|all (?:good|clear|fixed|addressed|resolved)|nothing to (?:flag|report|add)|quality gate)\b|` +
		`\b(?:review|analysis|scan) (?:is )?(?:completed?|finished|passed|approved|summary)\b|` +
		`\bfiles? reviewed\b|(?:^|\b(?:i|i['’]ve|have|has|last) )reviewed\b|^(?:fine|done|approved|passed|success|walkthrough)\PL*$`)
	// checkTitle matches a check's title that only names it, such as "Acme Review".
	checkTitle = pattern(`^(?:(?:\S+ ){0,2}review)?$`)
)

// statesResult reports whether a text says how a review came out. That is evidence of
// a review, which the mere absence of a known notice is not.
func (d document) statesResult(bot policy.Bot) bool {
	return d.mentions(bot.Reviewed) || d.mentions(bot.Findings) || slices.ContainsFunc(d, func(each line) bool {
		return !each.code && !each.quoted && (each.grade().known() || result().MatchString(fromFirstWord(plain(clip(each.prose)))))
	})
}
