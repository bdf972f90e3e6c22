// Package template compares a pull request's description with the project's
// templates.
//
// Both are read as their readers see them and compared by their words, so line
// endings, ticks, markup and comments make no difference. Two questions are
// kept apart: whether the author wrote anything of their own, and whether the
// template's structure is still there.
package template

import (
	"slices"
	"strings"

	"pullgate/internal/rules/markdown"
)

// Result is how a description meets a template. The zero Result is a pass.
type Result struct {
	// Missing holds the text of the headings and checklist items that are gone.
	Missing []string
	// Empty is set when the author wrote nothing of their own or, in an exact
	// comparison, nothing in the opening section.
	Empty bool
}

// HasContent reports whether a description says anything beyond comments,
// headings, links to issues and the templates' own text.
func HasContent(body string, templates []string) bool {
	return newBoilerplate(parseAll(templates)).leavesContent(markdown.Parse(body))
}

// Compare holds a description to the template that it fits best.
//
// An exact comparison wants every second-level heading and every checklist
// item. Otherwise optional sections may go, and a checklist may be cut down to
// the items that apply.
func Compare(body string, templates []string, exact bool) Result {
	blocks, parsed := markdown.Parse(body), parseAll(templates)
	written := newIndex(blocks)
	var best fit
	for position, template := range parsed {
		next := fit{sections: sectionsOf(template)}
		if exact {
			next.measureExactly(written)
		} else {
			next.measureTolerantly(written)
		}
		if position == 0 || next.score() > best.score() {
			best = next
		}
	}
	if exact {
		blocks = opening(blocks, best.sections)
	}
	return Result{Missing: best.missing, Empty: !newBoilerplate(parsed).leavesContent(blocks)}
}

func parseAll(templates []string) [][]markdown.Block {
	parsed := make([][]markdown.Block, len(templates))
	for position, template := range templates {
		parsed[position] = markdown.Parse(template)
	}
	return parsed
}

// A fit is how much of one template a description has kept.
type fit struct {
	sections []section
	kept     int
	missing  []string
}

func (f *fit) score() int { return f.kept - len(f.missing) }

func (f *fit) record(text string, present bool) {
	if present {
		f.kept++
	} else if !slices.Contains(f.missing, text) {
		f.missing = append(f.missing, text)
	}
}

func (f *fit) measureExactly(written index) {
	for _, section := range f.sections {
		if section.level == 2 {
			f.record(section.heading, written.headings[markdown.Key(section.heading)])
		}
		for _, item := range section.items {
			f.record(item.Text(), written.hasItem(item))
		}
	}
}

func (f *fit) measureTolerantly(written index) {
	for _, section := range f.sections {
		key := markdown.Key(section.heading)
		hasItems := slices.ContainsFunc(section.items, written.hasItem)
		present := written.headings[key] || written.labels[key] || hasItems
		if section.heading != "" {
			if present || !section.optional() {
				f.record(section.heading, present)
			}
			if !present {
				continue
			}
		}
		if !hasItems && !section.optional() && !section.offersChoices() {
			for _, item := range section.items {
				f.record(item.Text(), false)
			}
		}
	}
}

// opening returns the part of a description that must say what the change is:
// from the template's first heading to the end of its first section that asks
// for prose. It returns all if there is no such section.
func opening(blocks []markdown.Block, sections []section) []markdown.Block {
	sections = slices.DeleteFunc(slices.Clone(sections), func(s section) bool { return s.level != 1 && s.level != 2 })
	first := slices.IndexFunc(sections, func(s section) bool { return len(s.items) == 0 && !s.optional() })
	early := map[string]bool{}
	for position, section := range sections {
		early[markdown.Key(section.heading)] = position <= first
	}
	var part []markdown.Block
	inside := false
	for _, block := range blocks {
		if block.Kind == markdown.Heading {
			if isEarly, known := early[markdown.Key(block.Text())]; known {
				inside = isEarly
			}
		}
		if inside {
			part = append(part, block)
		}
	}
	if part == nil {
		return blocks
	}
	return part
}

// An index holds the keys of what a description contains.
type index struct {
	headings map[string]bool
	// labels are the lines, up to any colon, that could stand in for a heading.
	labels map[string]bool
	// items are sorted.
	items []string
}

func newIndex(blocks []markdown.Block) index {
	written := index{headings: map[string]bool{}, labels: map[string]bool{}}
	for _, block := range blocks {
		switch block.Kind {
		case markdown.Heading:
			written.headings[markdown.Key(block.Text())] = true
		case markdown.Item, markdown.Task:
			written.items = append(written.items, itemKey(block))
		case markdown.Paragraph:
		}
		if isCode(block) {
			continue
		}
		for _, line := range block.Lines() {
			label, _, _ := strings.Cut(line, ":")
			written.labels[markdown.Key(label)] = true
		}
	}
	delete(written.labels, "")
	slices.Sort(written.items)
	return written
}

// hasItem lets the author add a remark after an item's text.
func (i index) hasItem(item markdown.Block) bool {
	key := itemKey(item)
	position, _ := slices.BinarySearch(i.items, key)
	return position < len(i.items) && strings.HasPrefix(i.items[position], key)
}

// itemKey ends in a space, so that only whole words make a prefix.
func itemKey(item markdown.Block) string { return markdown.Key(withoutBox(item.Text())) + " " }

func isCode(block markdown.Block) bool {
	return len(block.Spans) == 1 && block.Spans[0].Kind == markdown.Code
}

// withoutBox drops a box that GitHub does not draw, such as "[x ]" or "[✓]".
func withoutBox(text string) string {
	const longest = len("~~[ ✔️ ")
	box, rest, closed := strings.Cut(text, "]")
	if closed && len(box) <= longest && strings.HasPrefix(strings.TrimLeft(box, "~"), "[") && len(markdown.Key(box)) <= 1 {
		return rest
	}
	return text
}
