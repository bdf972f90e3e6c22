package testcode

import (
	"path"
	"regexp"
	"strings"
	"sync"

	"pullgate/internal/diff"
	"pullgate/internal/rules/codetext"
)

// OnlyRewords reports whether a change to a test adds nothing but comments and spacing, so that it tests nothing new.
func OnlyRewords(file diff.File) bool {
	if file.Unread || file.Binary || !HoldsTests(file.Path) {
		return false
	}
	switch path.Ext(file.Path) {
	case ".snap", ".golden", ".txtar", ".txt", ".md", ".json": // Every character of an expected output counts.
		return false
	}
	for _, hunk := range file.Hunks {
		before, after := codeOf(file.Path, hunk, diff.Add), codeOf(file.Path, hunk, diff.Remove)
		if strings.Join(before, "") != strings.Join(after, "") && !isSubsequence(after, before) {
			return false
		}
	}
	return true
}

var (
	docstring = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?s):\s*\n\s*""".*?"""|^\s*""".*?"""`) })
	// starred matches the inside of a block comment, whose opening the hunk may not show.
	starred = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?m)^\s*\*(?:[ /].*)?$`) })
)

// codeOf returns the lines of one side of a hunk, without comments, spaces and empty lines.
func codeOf(file string, hunk diff.Hunk, without diff.Op) (lines []string) {
	var side strings.Builder
	for _, line := range hunk.Lines {
		if line.Op != without {
			side.WriteString(line.Text + "\n")
		}
	}
	text := side.String()
	if path.Ext(file) == ".py" {
		text = docstring().ReplaceAllString(text, ":")
	}
	for line := range strings.Lines(starred().ReplaceAllString(codetext.Of(file, text).Uncommented, "")) {
		if code := strings.Join(strings.Fields(line), ""); code != "" && code != ":" {
			lines = append(lines, code)
		}
	}
	return lines
}

// isSubsequence reports whether part is whole with some lines taken out.
func isSubsequence(part, whole []string) bool {
	for _, line := range whole {
		if len(part) > 0 && part[0] == line {
			part = part[1:]
		}
	}
	return len(part) == 0
}
