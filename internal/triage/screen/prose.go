package screen

import (
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// mendsProse knows the typos that count only in comments and documents, which
// no program reads. None of them touches a word that the file's code uses as a
// name, unless it is a small word, which a keyword often is.
func (s speller) mendsProse(previous string, was, now word) bool {
	lowerWas, lowerNow := strings.ToLower(was.text), strings.ToLower(now.text)
	switch {
	case !was.plain && !now.plain && isAlike(was.text, now.text):
		return was.gap == now.gap && (!isMark(was.text) || plainWords().MatchString(previous))
	case now.plain && s.sigil != "" && was.text == s.sigil+now.text:
		return true
	case was.plain && now.plain && (isAlike(lowerWas, lowerNow) || isScrambledSmallWord(lowerWas, lowerNow)):
		return true
	case s.names()[was.text] || s.names()[now.text]:
		return false
	case mendsProductName(was.text, now.text):
		return true
	case !was.plain || !now.plain:
		return false
	case lowerWas == lowerNow:
		startsSentence := strings.Trim(previous, "/*#.!?") == ""
		return was.text == lowerWas && (startsSentence && english().has(lowerNow) || now.text == "I")
	}
	return isInflection(previous, lowerWas, lowerNow)
}

// among reports whether a word is in a list that is separated by spaces.
func among(list, word string) bool {
	return slices.Contains(strings.Fields(list), word)
}

func isMark(text string) bool { return among(", . ; :", text) }

// isAlike reports whether one word can be put for another without stating
// anything new. Words of direction, order, amount or logic never can.
func isAlike(was, now string) bool {
	groups := []string{
		", . ; :",
		// Small words that do the same work, or that the fingers confuse.
		"a an the", "and the", "it that", "that which who", "this these", "that those", "it its", "it is", "in into",
		"be been", "form from", "of for", "you your", "the then", "the they",
		// Words that sound or look the same.
		"weather whether", "were where", "witch which", "principal principle", "preform perform", "manger manager",
		"recent resent", "constrains constraints", "trough through", "choose chose", "advice advise",
		// Doxygen's synonyms. The forms with @ are not synonyms to every type checker.
		`\return \returns`, `\throw \throws`, `\remark \remarks`,
	}
	return was != now && slices.ContainsFunc(groups, func(group string) bool { return among(group, was) && among(group, now) })
}

// isScrambledSmallWord reports whether a small word had its letters out of
// order. It leaves out those, such as "on", that spell another word that way.
func isScrambledSmallWord(was, now string) bool {
	letters := func(word string) string { return string(slices.Sorted(slices.Values([]rune(word)))) }
	return was != now && among("to of is it in be by the and for with that this", now) && letters(was) == letters(now) &&
		!among("dna dan fro hits", was)
}

// mendsProductName reports whether a well-known name was mistyped. Names one
// letter from another, such as OpenAPI or MySQL, only have their case corrected.
func mendsProductName(was, now string) bool {
	if among("macOS GitHub GitLab JavaScript PowerShell PostgreSQL Kubernetes", now) {
		return compound().MatchString(was) && levenshtein.ComputeDistance(strings.ToLower(was), strings.ToLower(now)) <= 1
	}
	return among("TypeScript OpenAPI MySQL GraphQL OAuth iOS", now) && strings.EqualFold(was, now)
}

// isInflection reports whether a word takes the ending that the one before it calls for.
func isInflection(previous, was, now string) bool {
	switch {
	case among("is are was were be been being has have", previous):
		return hasEnding(now, was, "ed")
	case among("by for of without when while before after", previous):
		return hasEnding(now, was, "ing")
	case among("to can cannot will must should may", previous):
		return hasEnding(was, now, "ed") || hasEnding(was, now, "ing")
	case among("these those several many multiple both", previous):
		return hasEnding(now, was, "s")
	case among("a an each every another", previous):
		return hasEnding(was, now, "s")
	}
	return false
}

func hasEnding(inflected, stem, ending string) bool {
	const shortestStem = 3
	if len(stem) < shortestStem || !english().real[stem] || stem == "http" {
		return false
	}
	return inflected == stem+ending || ending != "s" && inflected == strings.TrimSuffix(stem, "e")+ending
}
