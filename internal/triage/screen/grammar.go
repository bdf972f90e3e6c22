package screen

import (
	"slices"
	"strings"
)

// fidelity is how much of a text must stay as it is.
type fidelity int

const (
	// exact keeps white space and punctuation, as a program prints them.
	exact fidelity = iota
	loose
)

// A correction is one corrected typo.
type correction struct {
	line int
	what string
}

// corrections lists the typos corrected between two texts. It reports false if
// they differ in any other way. Both end in a word that is not plain.
func (s speller) corrections(was, now []word, mode fidelity) ([]correction, bool) {
	var found []correction
	previous := ""
	for len(was) > 0 && len(now) > 0 {
		taken, given := 1, 1
		// Beside a star, a space decides whether Markdown shows emphasis.
		if (mode == exact || previous == "*" || now[0].text == "*") && was[0].gap != now[0].gap {
			return nil, false
		}
		if was[0].text != now[0].text {
			if taken, given = s.typo(previous, was, now, mode); taken+given == 0 {
				return nil, false
			}
			found = append(found, correction{now[0].line, describe(was[:taken], now[:given])})
		}
		if given > 0 {
			previous = strings.ToLower(now[given-1].text)
		}
		was, now = was[taken:], now[given:]
	}
	return found, len(was) == len(now)
}

// typo returns how many words at the start of each text one correction covers.
func (s speller) typo(previous string, was, now []word, mode fidelity) (taken, given int) {
	if was[0].plain && now[0].plain && s.mends(previous, was[0].text, now[0].text) {
		return 1, 1
	}
	if mode == loose && !isDropped(previous, was, now) && s.mendsProse(previous, was[0], now[0]) {
		return 1, 1
	}
	for _, size := range [][2]int{{2, 2}, {2, 1}, {1, 2}} {
		if taken, given = size[0], size[1]; taken < len(was) && given < len(now) && isRespaced(was[:taken], now[:given]) {
			return taken, given
		}
	}
	switch {
	case len(was) > 1 && was[0].plain && strings.EqualFold(was[0].text, previous), isFiller(previous, was, now, mode):
		return 1, 0
	case isFiller(previous, now, was, mode):
		return 0, 1
	}
	return 0, 0
}

// isDropped reports whether either text is the other with one more word, which
// must not be taken for a word that was swapped.
func isDropped(previous string, was, now []word) bool {
	return isFiller(previous, was, now, loose) && was[1].text == now[0].text ||
		isFiller(previous, now, was, loose) && now[1].text == was[0].text
}

// isFiller reports whether the longer text starts with a small word or a mark
// that the other lacks.
func isFiller(previous string, longer, shorter []word, mode fidelity) bool {
	if len(longer) < 2 {
		return false
	}
	if longer[0].plain {
		isSmall := among("a an the that", longer[0].text) || mode == loose && among("to of is are be it", longer[0].text)
		return isSmall && longer[1].text == shorter[0].text && longer[1].plain
	}
	// A mark on its own, or after a name, may be part of a command.
	followsWord := longer[0].gap == "" && (plainWords().MatchString(previous) || previous == ".")
	return mode == loose && followsWord && (isMark(longer[0].text) || longer[0].text == "-")
}

// isRespaced reports whether a space has moved between the same letters, and
// has not made or unmade a negation, as in "a synchronous".
func isRespaced(was, now []word) bool {
	return !slices.ContainsFunc(slices.Concat(was, now), func(part word) bool {
		return !part.plain || slices.Contains([]string{"a", "in", "no", "not", "now"}, part.text)
	}) && joined(was, "") == joined(now, "")
}

func joined(parts []word, separator string) string {
	texts := make([]string, len(parts))
	for index, part := range parts {
		texts[index] = part.text
	}
	return strings.Join(texts, separator)
}

func describe(was, now []word) string {
	switch {
	case len(was) == 0:
		return `adds "` + now[0].text + `"`
	case len(now) == 0:
		return `removes "` + was[0].text + `"`
	}
	return joined(was, " ") + " → " + joined(now, " ")
}

// isConfusion reports whether two words are a pair that writers mix up.
func isConfusion(was, now string) bool {
	pairs := []string{
		"a an", "an and", "its it's", "than then", "their there", "their they're", "your you're", "to too", "is are",
		"has have", "was were", "do does", "lets let's", "whose who's", "lose loose", "affect effect",
	}
	return slices.Contains(pairs, was+" "+now) || slices.Contains(pairs, now+" "+was)
}

// isAgreement reports whether a verb gains or loses its s after a word that decides it.
func isAgreement(previous, was, now string) bool {
	switch {
	case now == was+"s":
		return slices.Contains([]string{"it", "this", "that", "which"}, previous) && was != "http"
	case was == now+"s":
		return slices.Contains([]string{"doesn't", "don't", "does", "not", "can", "cannot", "will", "must", "should", "they", "we", "you"}, previous)
	}
	return false
}
