package screen_test

import (
	"strings"

	"pullgate/internal/diff"
	"pullgate/internal/policy"
	"pullgate/internal/pr"
	"pullgate/internal/triage/screen"
)

var everything = policy.Screen{
	TypoOnly: true, LowValue: true,
	NewComponents: policy.NewComponents{Paths: []string{"plugins/*/**/*.plugin.ts", "themes/*.css"}, WaiverLabel: "agreed"},
}

// edited builds a change to one file from text that marks each edit as «old→new».
func edited(path, marked string) screen.Change {
	var versions screen.Versions
	for marked != "" {
		same, rest, _ := strings.Cut(marked, "«")
		edit, rest, _ := strings.Cut(rest, "»")
		was, now, _ := strings.Cut(edit, "→")
		versions.Before, versions.After, marked = versions.Before+same+was, versions.After+same+now, rest
	}
	return screen.Change{Files: []diff.File{rewritten(path, versions)}, Contents: map[string]screen.Versions{path: versions}}
}

// rewritten is a patch that replaces every line.
func rewritten(path string, versions screen.Versions) diff.File {
	hunk := diff.Hunk{OldStart: 1, NewStart: 1}
	for index, text := range strings.Split(versions.Before, "\n") {
		hunk.Lines = append(hunk.Lines, diff.Line{Op: diff.Remove, Text: text, Old: index + 1})
	}
	for index, text := range strings.Split(versions.After, "\n") {
		hunk.Lines = append(hunk.Lines, diff.Line{Op: diff.Add, Text: text, New: index + 1})
	}
	return diff.File{Path: path, Change: pr.Modified, Hunks: []diff.Hunk{hunk}}
}
