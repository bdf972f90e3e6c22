package screen

import (
	"strings"
	"unicode/utf8"
)

// A word is a piece of prose. Only a plain one may change: the rest are names,
// numbers, addresses, placeholders and markup.
type word struct {
	gap, text string
	plain     bool
	line      int // from the start of its token
}

var (
	// chunk takes code spans, link targets, placeholders and tags whole.
	chunk      = pattern("``[^`]+``|`[^`]*`?|\\]\\([^)]*\\)?|\\]\\[[^\\]]*|\\$?\\{[^}]*\\}*|<code>[^<]*</code>|<[^>]*>?|\\]|[^\\s`{<\\]]+")
	plainWords = pattern(`^[A-Za-z][a-z]*(['’][a-z]+)?$`)
	compound   = pattern(`^[A-Za-z]+(['’][a-z]+)?(-[A-Za-z]+)*$`)
)

// words splits text into words and punctuation marks.
func words(text string) []word {
	var found []word
	end, line := 0, 0
	for _, span := range chunk().FindAllStringIndex(text, -1) {
		gap, piece := text[end:span[0]], text[span[0]:span[1]]
		line += strings.Count(gap, "\n")
		for _, part := range split(piece) {
			part.gap, part.line, gap = gap, line, ""
			found = append(found, part)
		}
		end, line = span[1], line+strings.Count(piece, "\n")
	}
	return append(found, word{gap: text[end:], line: line})
}

// split takes the punctuation off a piece that is a word, and leaves any other
// whole. A word alone in quotes is a name.
func split(piece string) []word {
	opened := strings.TrimLeft(piece, `("'‘“*[`)
	if strings.HasPrefix(piece, "![") {
		opened = piece[2:]
	}
	core := strings.TrimRight(opened, `.,;:!?)"'’”*`)
	lead, trail := piece[:len(piece)-len(opened)], opened[len(core):]
	isQuoted := strings.ContainsAny(lead, `"'‘“`) && strings.ContainsAny(trail, `"'’”`)
	var parts []word
	if isQuoted || !compound().MatchString(core) {
		parts = append(parts, word{text: lead + core})
	} else {
		if lead != "" {
			parts = append(parts, word{text: lead})
		}
		for index, part := range strings.Split(core, "-") {
			if index > 0 {
				parts = append(parts, word{text: "-"})
			}
			parts = append(parts, word{text: part, plain: plainWords().MatchString(part)})
		}
	}
	for trail != "" {
		_, size := utf8.DecodeRuneInString(trail)
		parts, trail = append(parts, word{text: trail[:size]}), trail[size:]
	}
	return parts
}

// messageWords splits a string literal, whose quotes and escapes must stay.
func messageWords(literal string) []word {
	opening := len(literal) - len(strings.TrimLeft(literal, "fF$"))
	inner := strings.Trim(literal[opening:], literal[opening:opening+1])
	quotes := word{text: strings.Replace(literal, inner, "", 1)}
	if strings.Contains(inner, ">>>") {
		return []word{{text: literal}} // it is run as a test
	}
	return append(words(strings.ReplaceAll(inner, `\n`, `<\n>`)), quotes)
}
