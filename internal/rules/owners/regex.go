package owners

import (
	"regexp"
	"slices"
	"strings"
)

// parseRegex reads Gitea's CODEOWNERS. A pattern is a regular expression for
// the whole path, and "!" before it selects the paths that it does not match.
// Every matching line adds its owners.
func parseRegex(text string) *File {
	file := &File{additive: true}
	for index, line := range strings.Split(text, "\n") {
		words := splitRegexLine(line)
		if len(words) == 0 {
			continue
		}
		source, negated := strings.CutPrefix(words[0], "!")
		// Paths have no leading slash, and newer servers ignore one in a pattern.
		expression, err := regexp.Compile("^" + strings.TrimPrefix(source, "/") + "$")
		switch {
		case err != nil:
			file.skip(index+1, words[0], "is not a regular expression")
		case len(words) == 1:
			file.skip(index+1, words[0], "has no owner")
		default:
			owners := words[1:]
			for i, name := range owners {
				owners[i] = "@" + strings.TrimPrefix(name, "@")
			}
			file.rules = append(file.rules, &rule{expression: expression, negated: negated, owners: owners, line: index + 1})
		}
	}
	return file
}

// splitRegexLine returns the words before any comment. A backslash escapes the
// next character and is itself dropped, so a literal dot is written `\\.`.
func splitRegexLine(line string) []string {
	var words []string
	var word strings.Builder
	escaped := false
	for _, char := range strings.TrimSpace(line) {
		if char == '#' && !escaped {
			break
		}
		switch {
		case escaped || !strings.ContainsRune("\\ \t", char):
			word.WriteRune(char)
		case char != '\\':
			words = append(words, word.String())
			word.Reset()
		}
		escaped = char == '\\' && !escaped
	}
	return slices.DeleteFunc(append(words, word.String()), func(word string) bool { return word == "" })
}

// matchAll returns the owners of all the lines that match, and the last of those lines.
func (f *File) matchAll(path string) (owners []string, line int) {
	for _, rule := range f.rules {
		if rule.expression.MatchString(path) == rule.negated {
			continue
		}
		line = rule.line
		for _, name := range rule.owners {
			if !slices.ContainsFunc(owners, func(other string) bool { return strings.EqualFold(other, name) }) {
				owners = append(owners, name)
			}
		}
	}
	return owners, line
}
