package bots

import (
	"cmp"
	"html"
	"regexp"
	"strings"
	"sync"
	"unicode"
)

// pattern compiles an expression on first use.
func pattern(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}

var (
	// markup matches HTML tags, images, link targets and alert labels. None may
	// hold its own opening character, so no search passes the next one's start.
	markup = pattern(`(?i)</?(?:a|b|blockquote|br|code|details|div|em|h[1-6r]|i|img|li|ol|p|picture|pre|source|span|strong|su[bp]|summary|t(?:able|body|head|[dhr])|ul)(?:\s[^<>]*)?/?>` +
		`|!\[[^\[\]]*\]\([^()]*\)|\]\([^()]*\)|\[![a-z]+\]`)
	link = pattern(`\[([^\[\]]*)\]\([^()]*\)`)
)

// plain returns a line as it reads, without markup or control characters.
func plain(text string) string {
	if strings.ContainsAny(text, "<[") {
		text = markup().ReplaceAllStringFunc(text, func(match string) string {
			if match[0] == ']' {
				return "]()"
			}
			return " "
		})
		text = link().ReplaceAllString(text, "$1")
	}
	text = strings.ReplaceAll(strings.ReplaceAll(text, "**", ""), "`", "")
	return strings.Join(strings.FieldsFunc(html.UnescapeString(text), func(char rune) bool {
		return unicode.IsSpace(char) || unicode.IsControl(char) || unicode.Is(unicode.Bidi_Control, char)
	}), " ")
}

// clip bounds the work spent on a line of which only the start matters.
func clip(text string) string {
	const most = 600
	if len(text) <= most {
		return text
	}
	return strings.ToValidUTF8(text[:most], "")
}

func isWordChar(char rune) bool { return unicode.IsLetter(char) || unicode.IsDigit(char) }

// fromFirstWord drops leading emoji and punctuation.
func fromFirstWord(text string) string {
	return strings.TrimLeftFunc(text, func(char rune) bool { return !isWordChar(char) })
}

// headline returns the first line that says more than a grade, if possible one
// that is neither quoted nor folded away.
func (d document) headline() string {
	fallback, depth := "", 0
	for _, each := range d {
		depth = each.depthAfter(depth)
		inView := depth == 0 && !each.quoted
		if !inView && fallback != "" {
			continue
		}
		headline := each.headline()
		if inView && headline != "" {
			return headline
		}
		fallback = cmp.Or(fallback, headline)
	}
	return fallback
}

func (l line) headline() string {
	const most = 100
	text := withoutLocation(withoutBullet(clip(l.shown)))
	if text == "" || fieldHeader().MatchString(text) && !strings.HasPrefix(text, "**") {
		return ""
	}
	if number := numbered().FindString(text); number != "" {
		text = tags().ReplaceAllString(text[len(number):], "")
	}
	text = strings.TrimPrefix(text, "**Suggestion:**")
	if marker := prefixMarker().FindString(text); marker != "" {
		text = text[len(marker):]
	}
	text = strings.TrimLeft(plain(text), "#:|-–— ")
	if fromFirstWord(text) == "" {
		return ""
	}
	if end := strings.Index(text, ". "); end > most/4 {
		text = text[:end+1]
	}
	if chars := []rune(text); len(chars) > most {
		return strings.TrimSpace(string(chars[:most-1])) + "…"
	}
	return text
}
