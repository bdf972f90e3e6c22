package finding

import (
	"regexp"
	"strings"
	"sync"
)

// Masked stands in for a secret's value. It is the same text everywhere, so
// that a quotation of a masked line is found like any other.
const Masked = "[secret masked]"

// A quoteForm is one interpretation of a quotation.
type quoteForm struct {
	text string
	// removed says that it was marked as removed code, and line is the number that stood before it.
	removed bool
	line    int
	// partial says that some of its lines were left out.
	partial bool
}

// The line numbers and diff markers that models copy with code. Each captures a marker, a number and a marker.
var linePrefixes = sync.OnceValue(func() []*regexp.Regexp {
	return []*regexp.Regexp{
		regexp.MustCompile(`^(?:[ \t]*([+-]))?()()`),
		regexp.MustCompile(`^[ \t]*([+-]?)[ \t]*L?(\d+)(?:[ \t]*[|:│→][ \t]?([+-]?)|[ \t]*([+-])|[ \t]|$)|^[ \t]*\|?[ \t]*([+-])(?:[ \t]*\|)?`),
		regexp.MustCompile(`^[ \t]*([+-]?)[ \t]*\d+[ \t]+(\d+)[ \t]*[|:│]?[ \t]?([+-]?)`),
	}
})

// quoteForms lists the ways to take a quotation, the most literal first.
func quoteForms(quote string) []quoteForm {
	all := []quoteForm{{text: quote}}
	quote = unfenced(quote)
	for _, prefix := range linePrefixes() {
		all = append(all, stripPrefix(quote, prefix))
	}
	return all
}

// stripPrefix takes a prefix off each line. Of a piece of a diff that has both sides, it keeps the new.
func stripPrefix(quote string, prefix *regexp.Regexp) quoteForm {
	var read quoteForm
	var all, kept []string
	adds := false
	for line := range strings.SplitSeq(quote, "\n") {
		marker := ""
		if groups := prefix.FindStringSubmatch(line); groups != nil {
			line, marker = line[len(groups[0]):], groups[1]+strings.Join(groups[3:], "")
			if read.line == 0 {
				read.line = parseLine(groups[2])
			}
		}
		all, adds = append(all, line), adds || strings.HasPrefix(marker, "+")
		if !strings.HasPrefix(marker, "-") {
			kept = append(kept, line)
		}
	}
	if removes := len(kept) < len(all); removes && !adds {
		read.text, read.removed = strings.Join(all, "\n"), true
	} else {
		read.text, read.partial = strings.Join(kept, "\n"), removes
	}
	return read
}

// fit returns a replacement as it would stand in place of lines that start with
// an indent, or nil if it cannot: applying a mask would destroy the value.
func fit(replacement, quote, indent string) *string {
	if strings.Contains(replacement, Masked) {
		return nil
	}
	replacement = strings.ReplaceAll(replacement, "\r\n", "\n")
	if strings.HasPrefix(replacement, "```") && !strings.Contains(quote, "```") {
		replacement = unfenced(replacement)
	}
	lines := strings.Split(strings.Trim(replacement, "\n"), "\n")
	quoted := indentOf(strings.TrimLeft(quote, "\r\n"))
	if !strings.HasSuffix(indent, quoted) {
		quoted = "" // what a prefix left behind says nothing
	}
	if indentOf(lines[0]) == quoted {
		dropped, trimmed := strings.TrimSuffix(indent, quoted), onlyFirstTrimmed(lines, indent)
		for i, line := range lines {
			if line != "" && (i == 0 || !trimmed) {
				lines[i] = dropped + line
			}
		}
	}
	return new(strings.Join(lines, "\n"))
}

// onlyFirstTrimmed reports whether the lines after the first are already where they belong.
func onlyFirstTrimmed(lines []string, indent string) bool {
	first := strings.TrimSpace(lines[0])
	opensBlock := strings.TrimRight(first, ":{([") != first
	for _, line := range lines[1:] {
		if line == "" {
			continue
		}
		if !strings.HasPrefix(line, indent) || opensBlock && indentOf(line) == indent {
			return false
		}
		opensBlock = false
	}
	return true
}

// unfenced returns what is inside a code fence or a pair of backticks, or else the text.
func unfenced(text string) string {
	trimmed := strings.TrimSpace(text)
	if len(trimmed) < 3 || trimmed[0] != '`' || trimmed[len(trimmed)-1] != '`' {
		return text
	}
	if _, body, ok := strings.Cut(trimmed, "\n"); ok && strings.HasPrefix(trimmed, "```") {
		return strings.TrimRight(body, "`")
	}
	return strings.Trim(trimmed, "`")
}
