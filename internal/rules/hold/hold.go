// Package hold recognises the labels and titles by which people say "do not merge this yet".
package hold

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"pullgate/internal/pr"
)

// Labels returns those of the labels that match one of the names, in any spelling.
func Labels(labels pr.Labels, names []string) []string {
	return slices.DeleteFunc(slices.Clone(labels), func(label string) bool {
		return !slices.ContainsFunc(names, func(name string) bool { return labelMatches(name, label) })
	})
}

var emojiName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(^|\s):[\w+-]+:`) })

func labelMatches(name, label string) bool {
	pattern := squeeze(name)
	if pattern == "" { // The name is all emoji or punctuation.
		return name == label
	}
	plain := emojiName().ReplaceAllString(label, " ")
	parts := strings.FieldsFunc(plain, func(r rune) bool { return strings.ContainsRune("/:|()[]", r) })
	return slices.ContainsFunc(append(parts, plain, label), func(part string) bool {
		matched, _ := path.Match(pattern, strings.ReplaceAll(squeeze(part), "*", "")) // A squeezed pattern is always valid.
		return matched
	})
}

// squeeze keeps only letters, digits and stars, in lower case.
func squeeze(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || r == '*' {
			return unicode.ToLower(r)
		}
		return -1
	}, text)
}

// quotation matches code and quoted text, such as the title that a revert names.
var quotation = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("`[^`]*`|\"[^\"]*\"") })

// token matches a word, or one sign between words.
var token = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[\pL\pN]+(?:['’]\pL+)?|[^\s\pZ_-]`) })

// InTitle returns the first of the marks that a title has, or "".
func InTitle(title string, marks []string) string {
	words := token().FindAllString(quotation().ReplaceAllString(title, `"`), -1)
	for _, mark := range marks {
		wanted := token().FindAllString(mark, -1)
		for at := 0; len(wanted) > 0 && at+len(wanted) <= len(words); at++ {
			if slices.EqualFunc(words[at:at+len(wanted)], wanted, sameWord) && !inSentence(words, at, at+len(wanted)) {
				return mark
			}
		}
	}
	return ""
}

func sameWord(a, b string) bool { return a == b || squeeze(a) != "" && squeeze(a) == squeeze(b) }

// inSentence reports whether a phrase only describes the change, as in "fix: do not merge empty cells".
func inSentence(words []string, from, to int) bool {
	phrase := strings.Join(words[from:to], " ")
	if to-from == 1 || from == 0 || to == len(words) || phrase == strings.ToUpper(phrase) {
		return false
	}
	next := squeeze(words[to])
	return next != "" && !slices.Contains([]string{"yet", "this", "it", "me", "now", "please", "until", "before", "pr"}, next)
}
