package template

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"pullgate/internal/rules/markdown"
)

// A section is a template's heading with what stands under it.
type section struct {
	// heading is empty for what comes before the first one.
	heading string
	// level is 0 for a bold line.
	level int
	items []markdown.Block
	// hints are the keys of its comments and paragraphs.
	hints []string
}

func sectionsOf(template []markdown.Block) []section {
	sections := []section{{}}
	for _, block := range template {
		text := block.Text()
		hasWords := markdown.Key(text) != ""
		if hasWords && isHeading(block) {
			sections = append(sections, section{heading: text, level: block.Level})
		}
		current := &sections[len(sections)-1]
		switch {
		case hasWords && block.Kind == markdown.Task:
			current.items = append(current.items, block)
			continue
		case hasWords && block.Kind == markdown.Paragraph && !block.Bold:
			current.hints = append(current.hints, markdown.Key(text))
		}
		for _, span := range block.Spans {
			if span.Kind == markdown.Comment {
				current.hints = append(current.hints, markdown.Key(span.Text))
			}
		}
	}
	return sections
}

// isHeading takes a bold line for one too, unless it is a sentence.
func isHeading(block markdown.Block) bool {
	text := block.Text()
	return block.Kind == markdown.Heading || block.Bold && strings.TrimRight(text, ".!") == text
}

// The patterns are matched against keys: lower-case words between single spaces.
var (
	// optionalHeading names what many changes have nothing to say about.
	optionalHeading = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`\b(optional|(if|when|where) \w+|screenshots?|screencasts?|recordings?|demo|additional|other|anything else|` +
			`notes?|related|linked|links|references|breaking|template)\b|^(existing |github )?(issues?|tickets?)( s| numbers?)?$`)
	})
	optionalHint = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(optional|if|only if)\b|\b(remove|delete|omit|skip|drop) (this |the )(\w+ )?(section|heading)\b|` +
			`\b(section|this) (is optional|(can|may) be (removed|deleted|omitted))|\b(remove|delete) if\b`)
	})
	choiceHint = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`\b(remove|delete)\b`)
	})
)

// optional reports whether the section may be left out altogether.
func (s section) optional() bool {
	return optionalHeading().MatchString(markdown.Key(s.heading)) || s.hinted(optionalHint())
}

// offersChoices reports whether the template says to delete items.
func (s section) offersChoices() bool { return s.hinted(choiceHint()) }

func (s section) hinted(pattern *regexp.Regexp) bool {
	return slices.ContainsFunc(s.hints, pattern.MatchString)
}
