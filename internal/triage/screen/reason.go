package screen

var (
	boilerplate = pattern(`(?s:<!--.*?-->)|(?m:^\s*(#{1,6} |[-*] \[[ xX]\]|(?i:signed-off-by|co-authored-by):).*$)`)
	// motive matches a reference to a report, or a word that says why.
	motive = pattern(`(?i)#\d|https?://|\b(CVE|GHSA)-|\b(because|since|so|otherwise|fail\w*|br(eak|oke)\w*|crash\w*|bug|error|warning` +
		`|vulnerab\w+|security|lint\w*|ci|requir\w+|need\w*|confus\w+|mislead\w+|wrong|unblock\w*)\b`)
	// restating matches the words that only say again what the diff shows.
	restating = pattern(`(?i)^(an?|the|this|some|of|in|to|from|and|for|up|i|it|pr|just|only|minor|small|no|n|none|latest|code|files?|readme|white|spaces?|whitespace` +
		`|trailing|blank|lines?|style|better|(fix|updat|chang|improv|clean|tid|remov|add|bump|upgrad|renam|reformat|format|indent|comment|badge|version|dependenc|readab)\w*)$`)
	// A character of a script that has no spaces counts as a word.
	anyWord = pattern(`[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]|\pL+`)
)

// statesReason reports whether a description could be explaining its change.
// Whether the reason is a good one is for a person to say.
func statesReason(body string) bool {
	const fewestWords = 3
	body = boilerplate().ReplaceAllString(body, "")
	said := 0
	for _, word := range anyWord().FindAllString(body, -1) {
		if !restating().MatchString(word) {
			said++
		}
	}
	return said >= fewestWords || motive().MatchString(body)
}
