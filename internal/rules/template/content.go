package template

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"pullgate/internal/rules/links"
	"pullgate/internal/rules/markdown"
)

// boilerplate is what the templates put into a description by themselves.
type boilerplate struct {
	// lines holds the keys of their lines and whole blocks, and their images' URLs.
	lines map[string]bool
	words map[string]bool
}

func newBoilerplate(templates [][]markdown.Block) boilerplate {
	known := boilerplate{lines: map[string]bool{}, words: map[string]bool{}}
	for _, block := range slices.Concat(templates...) {
		for _, line := range append(block.Lines(), block.Text()) {
			key := markdown.Key(withoutBox(links.Strip(line)))
			known.lines[key] = true
			for word := range strings.FieldsSeq(key) {
				known.words[word] = true
			}
		}
		for _, span := range block.Spans {
			if span.Kind == markdown.Image {
				known.lines[span.URL] = true
			}
		}
	}
	return known
}

func (b boilerplate) leavesContent(blocks []markdown.Block) bool {
	return slices.ContainsFunc(blocks, b.isOwn)
}

// isOwn reports whether a block holds anything that the author has to say.
func (b boilerplate) isOwn(block markdown.Block) bool {
	if block.Kind == markdown.Heading && !block.Underlined || block.Bold && strings.HasSuffix(block.Text(), ":") {
		return false
	}
	for _, span := range block.Spans {
		if span.Kind == markdown.Image && !b.lines[span.URL] {
			return true
		}
	}
	return !b.lines[markdown.Key(withoutBox(links.Strip(block.Text())))] &&
		slices.ContainsFunc(block.Lines(), func(line string) bool { return b.isOwnLine(line, block.Kind) })
}

// filler matches the words that introduce a link or stand in for an answer.
var filler = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(close[sd]?|fix(e[sd])?|resolve[sd]?|address(es)?|implements|refs?|references?|relate[sd]|see|also|part|` +
		`issues?|tickets?|thread|links?|this|pr|pull|request|the|to|of|for|and|or|n|a|na|none|no|yes|todo|tbd|wip|x+)$`)
})

func (b boilerplate) isOwnLine(line string, kind markdown.Kind) bool {
	stripped := links.Strip(line)
	key := markdown.Key(withoutBox(stripped))
	if b.lines[key] {
		return false
	}
	hasLink := stripped != line
	if label, rest, _ := strings.Cut(stripped, ":"); hasLink && markdown.Key(rest) == "" && len(strings.Fields(label)) <= 2 && label != stripped {
		return false // A short label for a link, as in "Forum topic: URL".
	}
	// A blank filled with a link, a choice made in a table and an "n/a" after a
	// task leave only the template's words on the line.
	isForm := hasLink || strings.Contains(line, "|") || kind == markdown.Task
	for word := range strings.FieldsSeq(key) {
		if strings.ContainsFunc(word, unicode.IsLetter) && !filler().MatchString(word) && (!isForm || !b.words[word]) {
			return true
		}
	}
	return false
}
