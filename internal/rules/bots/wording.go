package bots

import (
	"slices"
	"strings"
	"unicode/utf8"
)

const (
	stopSign = "🛑"
	// reach is how far to either side of a word its meaning is looked for.
	reach = 60
	// findingNoun is what "blocking" describes when it is a verdict.
	findingNoun = `(?:issues?|problems?|bugs?|concerns?|findings?|comments?|items?|defects?|errors?|changes?)`
	// filler may stand between a word and its denial.
	filler = `(?:` + findingNoun + `|a|an|any|the|is|are|be|was|were|or|of|these|them|this|it|that|here|new|other|further|remaining|longer|` +
		`really|necessarily|strictly|considered|critical|major|merge|release|blocking|must|fix|see|find|found|identified|detected)`
)

var (
	quotation = pattern(`"[^"]*"|“[^“”]*”|https?://\S+`)
	// deniedBefore matches what precedes the word in "non-blocking" or "no critical or blocking issues".
	deniedBefore = pattern(`(?:(?:^|[^\pL\pN])(?:no|non|not|none|never|nothing|neither|nor|without|zero|0)|n['’]t)(?:[\s*_/\p{Pd}]+` + filler + `)*[\s*_/\p{Pd}]+$`)
	// deniedAfter matches what follows the word in "Blocking issues: none".
	deniedAfter   = pattern(`^[^\pL\pN.]*(?:` + filler + `[^\pL\pN.]+)*(?:none|no|0|n/a|false)(?:[ -]` + filler + `)*[ *_]*(?:[.,;](?:\s|$)|[)|\n]|$)`)
	countBefore   = pattern(`\b(?:\d+|one|two|three) $`)
	verdictBefore = pattern(`^[^\pL]*$|[(\[]$|\bthis is $`)
	verdictAfter  = pattern(`^(?:\s*[:)\]]|[^\pL]*(?:\n|$)| ` + findingNoun + `\b| (?:the )?merge)`)
)

// wording decides whether text with no grade says that it blocks the merge.
type wording struct {
	// summary text describes the change, where "blocking" is as likely to be
	// said of I/O: the word counts only as a verdict.
	summary bool
	// tally text may count findings that have threads: "2 blocking issues".
	tally bool
}

// blocks reports whether any line does.
func (w wording) blocks(doc document) bool {
	for index := range doc {
		if w.blocksAt(doc, index) {
			return true
		}
	}
	return false
}

func (w wording) blocksAt(doc document, index int) bool {
	terms := []string{stopSign, "blocking", "must fix", "must-fix"}
	text := doc[index].prose
	if doc[index].quoted || !slices.ContainsFunc(terms, func(term string) bool { return strings.Contains(text, term) }) {
		return false
	}
	text = plain(text)
	if strings.ContainsAny(text, `"“/`) {
		text = quotation().ReplaceAllString(text, codeSpan)
	}
	end := len(text)
	if index+1 < len(doc) {
		// The denial of a heading is on the next line.
		text += "\n" + plain(clip(doc[index+1].prose))
	}
	for _, term := range terms {
		for from := 0; ; {
			offset := strings.Index(text[from:end], term)
			if offset < 0 {
				break
			}
			start := from + offset
			from = start + len(term)
			if w.asserts(text[max(0, start-reach):start], term, text[from:min(len(text), from+reach)]) {
				return true
			}
		}
	}
	return false
}

// asserts reports whether a term is a claim, given the words before and after it.
func (w wording) asserts(before, term, after string) bool {
	previous, _ := utf8.DecodeLastRuneInString(strings.TrimSuffix(before, "_"))
	next, _ := utf8.DecodeRuneInString(strings.TrimPrefix(after, "_"))
	switch {
	case term != stopSign && (isWordChar(previous) || isWordChar(next)):
		return false
	case deniedBefore().MatchString(before), deniedAfter().MatchString(after):
		return false
	case w.tally && countBefore().MatchString(before):
		return false
	case w.summary && term == "blocking":
		describesFinding := strings.HasPrefix(after, " ") && fromFirstWord(strings.SplitN(after, "\n", 2)[0]) != ""
		return verdictAfter().MatchString(after) && (describesFinding || verdictBefore().MatchString(before))
	}
	return true
}
