// Package owners reads CODEOWNERS as the forge does. On GitHub the last
// matching line wins, a line without owners clears ownership, and an invalid
// line is skipped. On Gitea the patterns are regular expressions, and every
// matching line counts. [ParseOwners] reads the plainer OWNERS format into the same [File].
//
// GitHub's patterns are matched folder by folder, behind a plain substring test. One
// regular expression a line would be too slow for a large change in a large
// repository.
package owners

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"pullgate/internal/pr"
	"pullgate/internal/textfile"
)

// maxBytes is the size from which GitHub does not load the file.
const maxBytes = 3 << 20

// Paths lists where a forge looks for the file. The first that exists counts.
func Paths(dialect pr.Dialect) []string { return dialect.Conventions().CodeOwners }

// AllPaths lists where any forge looks for it.
func AllPaths() []string {
	return slices.Concat(Paths(pr.Dialect{}), Paths(pr.Dialect{Name: pr.Forgejo}))
}

// A File is a parsed CODEOWNERS or OWNERS. It is safe for concurrent use.
type File struct {
	rules []*rule
	// additive says that the rules are regular expressions, and that all of them apply.
	additive bool
	// Skipped lists the lines that the forge ignores, each with the reason.
	Skipped []string
}

type rule struct {
	pattern pattern
	// expression and negated replace pattern in an additive file.
	expression *regexp.Regexp
	negated    bool

	owners []string
	line   int
}

// Parse reads decoded text.
func Parse(text string, dialect pr.Dialect) *File {
	if dialect.Conventions().RegexOwners {
		return parseRegex(text)
	}
	file := &File{}
	if len(text) >= maxBytes {
		file.Skipped = []string{"all of it: GitHub reads no file of 3 MiB or more"}
		return file
	}
	for index, line := range strings.Split(text, "\n") {
		words := splitLine(line)
		if len(words) == 0 {
			continue
		}
		pattern, ok := compile(words[0])
		switch bad := slices.IndexFunc(words[1:], isNoOwner); {
		case !ok:
			file.skip(index+1, words[0], "is a pattern that GitHub does not support")
		case bad >= 0:
			file.skip(index+1, words[1+bad], "is no @user, @org/team or email address")
		case textfile.Unquote(words[0]) != words[0]:
			file.skip(index+1, words[0], "has quotes, which GitHub takes as part of the name")
		default:
			file.rules = append(file.rules, &rule{pattern: pattern, owners: words[1:], line: index + 1})
		}
	}
	return file
}

func (f *File) skip(line int, word, why string) {
	f.Skipped = append(f.Skipped, fmt.Sprintf("line %d: %.60q %s", line, word, why))
}

// Match returns the owners of a path as they are written, and the line that
// decided. The line is 0 if none matches.
func (f *File) Match(path string) (owners []string, line int) {
	path = strings.TrimPrefix(path, "/")
	if f.additive {
		return f.matchAll(path)
	}
	names := strings.Split(path, "/")
	for _, rule := range slices.Backward(f.rules) {
		if strings.Contains(path, rule.pattern.literal) && rule.pattern.matches(names) {
			return append(owners, rule.owners...), rule.line
		}
	}
	return nil, 0
}

// Names returns every owner once, as first written.
func (f *File) Names() []string {
	var names []string
	seen := map[string]bool{}
	for _, rule := range f.rules {
		for _, name := range rule.owners {
			if key := strings.ToLower(name); !seen[key] {
				seen[key], names = true, append(names, name)
			}
		}
	}
	return names
}

// splitLine returns the pattern, in which a space can be escaped, and the
// words between it and any comment.
func splitLine(line string) []string {
	line = strings.TrimSpace(line)
	end := 0
	for end < len(line) && line[end] != ' ' && line[end] != '\t' {
		if line[end] == '\\' && end+1 < len(line) {
			end++
		}
		end++
	}
	if end == 0 || line[0] == '#' {
		return nil
	}
	owners, _, _ := strings.Cut(line[end:], "#")
	return append([]string{line[:end]}, strings.Fields(owners)...)
}

// isNoOwner reports whether a word is none of @user, @org/team and an email address.
func isNoOwner(word string) bool {
	mailbox, rest, found := strings.Cut(word, "@")
	switch {
	case !found:
		return true
	case mailbox != "":
		return !isName(rest) || !strings.Contains(rest, ".")
	}
	account, team, isTeam := strings.Cut(rest, "/")
	return !isName(account) || isTeam && !isName(team)
}

func isName(text string) bool {
	const allowed = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-"
	return text != "" && strings.Trim(text, allowed) == ""
}
