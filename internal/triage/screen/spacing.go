package screen

import (
	"slices"
	"strings"
)

// spacing is how much a language's white space means.
type spacing int

const (
	// strict allows only indentation, trailing space and blank lines to change.
	strict spacing = iota
	// document keeps indentation, paragraphs and forced line breaks.
	document
	// indented keeps indentation and line breaks.
	indented
	// goLines and scriptLines keep the line breaks that could end a statement.
	goLines
	scriptLines
	freeForm
)

var lineDirective = pattern(`(?i)disable-(next-)?line|ignore[- ](next|line)|nolint|noqa|nosec|@ts-(ignore|expect)|__LINE__`)

// spacingOf tightens a language's rule for a file with markup in it, whose text
// is lexed as if it were code.
func spacingOf(lang language, tokens []token) spacing {
	if lang.spacing >= goLines && slices.ContainsFunc(tokens, func(t token) bool { return t.kind == asMarkup }) {
		return strict
	}
	return lang.spacing
}

// nearLineDirective reports whether a directive for one line stands on a
// line or next to it.
func nearLineDirective(lines []string, line int) bool {
	return slices.ContainsFunc(lines[min(max(0, line-2), len(lines)):min(line+1, len(lines))], lineDirective().MatchString)
}

// allows reports whether the gap before a token can change from was without
// changing what the file means.
func (s spacing) allows(previous, next token, was string) bool {
	now := next.gap
	sameBreak := strings.Contains(was, "\n") == strings.Contains(now, "\n")
	switch {
	case s == document:
		return paragraphing(was) == paragraphing(now) || next.kind == asEnd
	case previous.text == "" && next.kind != asCode && (s == strict || next.kind == asVerbatim):
		return false // a shebang or an opening tag must come first
	case s <= indented && strings.Contains(was, "\r") != strings.Contains(now, "\r"):
		return false
	case next.kind == asEnd:
		return true
	case s == strict:
		continues := strings.HasSuffix(previous.text, "\n") && was != "" && now != ""
		return sameBreak && (strings.Contains(now, "\n") || continues)
	case touchesQuote(previous, next) && (was == "") != (now == ""):
		return false // a prefix or a suffix belongs to the string that it touches
	case s == indented:
		atStart := previous.text == "" || strings.Contains(now, "\n") || strings.HasPrefix(previous.text, `\`)
		return sameBreak && (!atStart || indentation(was) == indentation(now))
	}
	return sameBreak || s.allowsBreak(previous, next)
}

func (s spacing) allowsBreak(previous, next token) bool {
	switch {
	case previous.kind == asVerbatim || next.kind == asVerbatim:
		return false
	case s == freeForm || slices.Contains([]string{"", "{", "(", "[", ",", ";", "&&", "||", "=", "=>"}, previous.text):
		return true
	}
	return s == scriptLines && slices.Contains([]string{"}", ")", "]", ".", "?.", "&&", "||"}, next.text)
}

func touchesQuote(previous, next token) bool {
	isQuoted := func(t token) bool { return t.kind == asString || t.kind == asVerbatim }
	isWord := func(t token) bool { return isQuoted(t) || t.text == "@" || name().MatchString(t.text) }
	return isQuoted(previous) && isWord(next) || isWord(previous) && isQuoted(next)
}

var name = pattern(`^[\w$]+$`)

func indentation(gap string) string { return gap[strings.LastIndexByte(gap, '\n')+1:] }

// paragraphing reduces a gap in a document to what a reader would see of it.
func paragraphing(gap string) string {
	trailing, _, _ := strings.Cut(gap, "\n")
	switch breaks := strings.Count(gap, "\n"); {
	case breaks == 0:
		return gap
	case breaks > 1:
		return "\n\n" + indentation(gap)
	case strings.Contains(trailing, "  "):
		return "  \n" + indentation(gap)
	}
	return "\n" + indentation(gap)
}
