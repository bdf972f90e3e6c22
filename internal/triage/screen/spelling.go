package screen

import (
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/agnivade/levenshtein"
	"github.com/golangci/misspell"
	"github.com/trustelem/zxcvbn/frequency"
)

// A dictionary is the well-known misspellings, and the common words and names.
// Edit distance alone cannot tell "consle" and "console" from "cart" and "card".
type dictionary struct {
	corrections map[string]string
	real        map[string]bool
}

var english = sync.OnceValue(func() dictionary {
	known := dictionary{make(map[string]string, len(misspell.DictMain)/2), make(map[string]bool, 1<<17)}
	for _, list := range frequency.FrequencyLists {
		for _, word := range list {
			known.real[word] = true
		}
	}
	for pair := range slices.Chunk(misspell.DictMain, 2) {
		known.corrections[pair[0]], known.real[pair[1]] = pair[1], true
	}
	return known
})

// has allows for the regular endings, which the dictionary lists unevenly.
func (d dictionary) has(word string) bool {
	const shortestStem = 4
	return d.real[word] || slices.ContainsFunc([]string{"s", "ed", "er", "ers", "ing", "ly"}, func(ending string) bool {
		stem, found := strings.CutSuffix(word, ending)
		return found && len(stem) >= shortestStem && (d.real[stem] || ending != "s" && d.real[stem+"e"])
	})
}

// A speller tells a corrected word from a different one. It also consults the file: a word that is
// still used after the change was not a typo.
type speller struct {
	before, after func() map[string]bool
	// names are the words of the file's code.
	names func() map[string]bool
	sigil string
}

func newSpeller(versions Versions, lang language, tokens []token) speller {
	return speller{vocabulary(versions.Before), vocabulary(versions.After), namesIn(tokens), lang.sigil}
}

func namesIn(tokens []token) func() map[string]bool {
	return sync.OnceValue(func() map[string]bool {
		names := map[string]bool{}
		for _, next := range tokens {
			if next.kind == asCode {
				names[next.text] = true
			}
		}
		return names
	})
}

func vocabulary(text string) func() map[string]bool {
	return sync.OnceValue(func() map[string]bool {
		used := map[string]bool{}
		for word := range strings.FieldsFuncSeq(strings.ToLower(text), func(char rune) bool { return !unicode.IsLetter(char) }) {
			used[word] = true
		}
		return used
	})
}

func (s speller) mends(previous, was, now string) bool {
	const longestWord = 30
	was, now = strings.ToLower(was), strings.ToLower(now)
	meant, isMisspelt := english().corrections[was]
	switch {
	case was == now || max(len(was), len(now)) > longestWord:
		return false
	case meant == now || isConfusion(was, now) || isAgreement(previous, was, now):
		return true
	case strings.HasSuffix(now, "n't") && was == strings.ReplaceAll(now, "'", ""):
		return true
	case isMisspelt:
		return levenshtein.ComputeDistance(was, now) == 1
	case s.after()[was] || !english().has(now) && !s.before()[now]:
		return false
	}
	return isTransposed(was, now) && !english().real[was] || isOneLetterOff(was, now) && !english().has(was)
}

// isTransposed reports whether two neighbouring letters have changed places.
func isTransposed(was, now string) bool {
	const shortest = 5
	if len(was) != len(now) || len(was) < shortest {
		return false
	}
	at := 0
	for was[at] == now[at] {
		at++
	}
	return at+1 < len(was) && was[at] == now[at+1] && was[at+1] == now[at] && was[at+2:] == now[at+2:]
}

// isOneLetterOff leaves out what the dictionary's gaps would make dangerous:
// short words, which are often jargon, the ends of all but long ones, and a
// letter that makes a word negative (async) or changes its number or tense.
func isOneLetterOff(was, now string) bool {
	const shortest, long = 5, 7
	if len(now) < shortest || was[1:] == now || now[1:] == was || levenshtein.ComputeDistance(was, now) != 1 {
		return false
	}
	keepsEnds := was[0] == now[0] && was[len(was)-1] == now[len(now)-1]
	return (keepsEnds || len(now) >= long) && strings.TrimRight(was, "sdr") != strings.TrimRight(now, "sdr")
}
