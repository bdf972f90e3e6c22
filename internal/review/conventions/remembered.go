package conventions

import (
	"slices"
	"strings"

	"pullgate/internal/diff"
)

// RulesFile holds the rules that a team has asked pullgate to remember. It is Markdown.
// A heading that starts with a code span limits the text below it, up to the next heading
// of its level or a higher one, to the globs in its code spans:
//
//   - Money is always integer cents.
//
//     ## `src/billing/**`
//
//   - Every charge has an idempotency key.
const RulesFile = ".pullgate/rules.md"

const rulesIntro = "# Review rules\n\nA heading in backticks limits the rules under it to the files that match.\n"

// A section is a run of lines of the rules file that cover the same files.
type section struct {
	globs []string
	lines []string
}

// sections splits the rules file. The first section covers every file, and may be empty.
func sections(text string) []section {
	all := []section{{}}
	scopeLevel, fenced := 0, false
	for line := range strings.Lines(text) {
		if trimmed := strings.TrimSpace(line); strings.HasPrefix(trimmed, "```") || strings.HasPrefix(trimmed, "~~~") {
			fenced = !fenced
		}
		switch level, globs := heading(line); {
		case fenced || level == 0:
		case len(globs) > 0:
			all, scopeLevel = append(all, section{globs: globs}), level
		case level <= scopeLevel:
			all, scopeLevel = append(all, section{}), 0
		}
		all[len(all)-1].lines = append(all[len(all)-1].lines, line)
	}
	return all
}

// heading returns a heading's level and globs. The level is 0 for any other line.
func heading(line string) (level int, globs []string) {
	title := strings.TrimLeft(line, "#")
	if !strings.HasPrefix(title, " ") {
		return 0, nil
	}
	if parts := strings.Split(strings.TrimSpace(title), "`"); parts[0] == "" {
		for i := 1; i < len(parts)-1; i += 2 {
			globs = append(globs, strings.Fields(parts[i])...)
		}
	}
	return len(line) - len(title), globs
}

// Remembered returns the rules of a [RulesFile] that cover any of some files.
func Remembered(text string, files []diff.File) []Rule {
	var r reader
	r.files, r.seen = files, map[string]bool{}
	for _, each := range sections(strings.TrimPrefix(strings.ReplaceAll(strings.TrimPrefix(text, "\ufeff"), "\r\n", "\n"), rulesIntro)) {
		r.keep(Rule{Source: RulesFile, Text: strings.TrimSpace(strings.Join(each.lines, "")), Globs: anchored("", each.globs)})
	}
	return r.rules
}

// RuleLines returns what a person would add to the rules file for one rule. The glob may be "".
func RuleLines(rule, glob string) string {
	if glob == "" {
		return "- " + rule + "\n"
	}
	return "## `" + glob + "`\n\n- " + rule + "\n"
}

// WithRule returns the rules file with a one-line rule added, or unchanged if it has that rule.
func WithRule(text, rule, glob string) string {
	if strings.Contains(text, "\r\n") {
		plain := strings.ReplaceAll(text, "\r\n", "\n")
		if added := WithRule(plain, rule, glob); added != plain {
			return strings.ReplaceAll(added, "\n", "\r\n")
		}
		return text
	}
	all := sections(text)
	fits := func(each section) bool { return slices.Equal(each.globs, strings.Fields(glob)) }
	isRule := func(line string) bool { return strings.EqualFold(strings.TrimSpace(line), "- "+rule) }
	if slices.ContainsFunc(all, func(each section) bool { return fits(each) && slices.ContainsFunc(each.lines, isRule) }) {
		return text
	}
	var parts []string
	added := false
	for i, each := range all {
		part := strings.TrimRight(strings.Join(each.lines, ""), " \t\n")
		if i == 0 && part == "" {
			part = strings.TrimSpace(rulesIntro)
		}
		if !added && fits(each) {
			if lastLine := part[strings.LastIndexByte(part, '\n')+1:]; !strings.HasPrefix(lastLine, "- ") {
				part += "\n"
			}
			part, added = part+"\n- "+rule, true
		}
		parts = append(parts, part+"\n")
	}
	if !added {
		parts = append(parts, RuleLines(rule, glob))
	}
	return strings.Join(parts, "\n")
}
