package screen

import (
	"fmt"
	"slices"
	"strings"
)

// An edit is one harmless difference.
type edit struct {
	kind editKind
	path string
	line int
	what string
}

type editKind int

const (
	spelling editKind = iota + 1
	layout
	// aside is a short comment or a badge that was added or removed.
	aside
)

type edits []edit

func (e edits) has(kind editKind) bool {
	return slices.ContainsFunc(e, func(found edit) bool { return found.kind == kind })
}

func (e edits) only(kind editKind) bool {
	return len(e) > 0 && !slices.ContainsFunc(e, func(found edit) bool { return found.kind != kind })
}

func (e edits) evidence() []string {
	lines := make([]string, len(e))
	for index, found := range e {
		lines[index] = fmt.Sprintf("%s:%d %s", found.path, found.line, found.what)
	}
	return brief(slices.Compact(lines))
}

// harmlessEdits returns all that a change does, or nil if it does anything else.
func harmlessEdits(change Change) edits {
	if !mayBeHarmless(change.Files) {
		return nil
	}
	var all edits
	for _, file := range change.Files {
		versions, known := versionsOf(file, change.Contents)
		if !known {
			return nil
		}
		found := compare(file.Path, versions)
		if len(found) == 0 {
			return nil
		}
		all = append(all, found...)
	}
	return all
}

// A comparison walks the tokens of a file's two versions side by side.
type comparison struct {
	path          string
	before, after []token
	lines         []string // of the later version
	spacing       spacing
	speller       speller
	docstrings    bool
	messages      int
	found         edits
}

func compare(path string, versions Versions) edits {
	lang, known := languageOf(path, versions.After)
	if !known {
		return nil
	}
	before, sureBefore := lex(versions.Before, lang)
	after, sureAfter := lex(versions.After, lang)
	if !sureBefore || !sureAfter {
		return nil
	}
	c := comparison{
		path: path, before: before, after: after, lines: strings.Split(versions.After, "\n"),
		spacing: spacingOf(lang, after), speller: newSpeller(versions, lang, after), docstrings: lang.spacing == indented,
	}
	switch {
	case len(before) < len(after):
		c.after = c.withoutAsides(after, before, "adds")
	case len(before) > len(after):
		c.before = c.withoutAsides(before, after, "removes")
	}
	if len(c.before) != len(c.after) {
		return nil
	}
	for index := range c.after {
		if !c.explainGap(index) || !c.explainText(index) {
			return nil
		}
	}
	return c.found
}

func (c *comparison) note(kind editKind, line int, what string) {
	c.found = append(c.found, edit{kind, c.path, line, what})
}

// withoutAsides drops the short comments and badges that only the longer version has. If there are
// more than a few, they count as documentation and are kept.
func (c *comparison) withoutAsides(longer, shorter []token, verb string) []token {
	const maxAsides = 5
	var kept []token
	gap := ""
	for _, next := range longer {
		isExtra := len(kept) < len(shorter) && shorter[len(kept)].text != next.text && len(c.found) < min(maxAsides, len(longer)-len(shorter))
		switch {
		case isExtra && next.kind == asBadge:
			c.note(aside, next.line, verb+" a badge")
		case isExtra && next.kind == asComment && isRemark(next.text):
			c.note(aside, next.line, verb+" a short comment")
		default:
			next.gap, gap = gap+next.gap, ""
			kept = append(kept, next)
			continue
		}
		gap += next.gap
	}
	return kept
}

func (c *comparison) explainGap(index int) bool {
	was, next := c.before[index].gap, c.after[index]
	if was == next.gap {
		return true
	}
	var previous token
	if index > 0 {
		previous = c.after[index-1]
	}
	if strings.Count(was, "\n") != strings.Count(next.gap, "\n") && (hasDirective(previous) || nearLineDirective(c.lines, next.line)) {
		return false
	}
	if len(c.found) == 0 || c.found[len(c.found)-1].kind != aside {
		c.note(layout, next.line, "changes only white space")
	}
	return c.spacing.allows(previous, next, was)
}

func (c *comparison) explainText(index int) bool {
	was, now := c.before[index], c.after[index]
	switch {
	case was.kind != now.kind:
		return false
	case was.text == now.text:
		return true
	case now.kind == asComment:
		return c.explainProse(commentWords(was.text), commentWords(now.text), now.line, loose)
	case now.kind == asProse:
		return c.explainProse(words(was.text), words(now.text), now.line, loose)
	case now.kind == asString && !testPath().MatchString(c.path) && !configPath().MatchString(c.path):
		return c.isMessage(index) && c.explainProse(messageWords(was.text), messageWords(now.text), now.line, exact)
	}
	return false
}

func (c *comparison) explainProse(was, now []word, line int, mode fidelity) bool {
	corrections, explained := c.speller.corrections(was, now, mode)
	for _, fixed := range corrections {
		c.note(spelling, line+fixed.line, fixed.what)
	}
	if len(corrections) == 0 {
		c.note(layout, line, "changes only white space")
		return explained && mode == loose
	}
	return explained
}
