package analyze

import (
	"context"
	"path"
	"slices"
	"strings"

	"pullgate/internal/diff"
	"pullgate/internal/finding"
	"pullgate/internal/rules/filekind"
)

// conflictMarkers reports each unresolved conflict once, on its first added marker.
func conflictMarkers(ctx context.Context, change diff.Change, reviewed []diff.File) []finding.Finding {
	var found []finding.Finding
	for _, file := range reviewed {
		if !slices.ContainsFunc(file.Added(), func(line diff.Line) bool { return markerOf(line.Text) != 0 }) || isConflictFixture(file.Path) {
			continue
		}
		lines := linesAfter(ctx, change, file)
		page := finding.NewFileLines(file.Path, lines)
		// Docs and tests talk about markers, and a row of equals signs underlines a heading.
		needsAll := filekind.IsDoc(file.Path) || filekind.IsTest(file.Path)
		for _, markers := range conflicts(lines, filekind.IsDoc(file.Path)) {
			first := slices.IndexFunc(markers, func(index int) bool { return lines[index].Op == diff.Add })
			whole := len(markers) >= 3 && markerOf(lines[markers[0]].Text) == '<' && markerOf(lines[markers[len(markers)-1]].Text) == '>'
			if first < 0 || needsAll && !whole {
				continue
			}
			found = append(found, page.Place(markers[first], finding.Finding{
				Source: finding.ConflictMarkers, Severity: finding.High, Lens: finding.Correctness,
				Claim:   "A merge conflict marker was left in the file.",
				Failure: "Whatever reads the file meets the marker, and perhaps both sides of the conflict.",
				Fix:     "Resolve the conflict and delete its markers.",
			}))
		}
	}
	return found
}

// conflicts groups the indexes of marker lines by conflict. A divider counts only inside one.
func conflicts(lines []diff.Line, isDoc bool) [][]int {
	var groups [][]int
	open, fenced := false, false
	for i, line := range lines {
		if text := strings.TrimSpace(line.Text); isDoc && !open && (strings.HasPrefix(text, "```") || strings.HasPrefix(text, "~~~")) {
			fenced = !fenced
		}
		switch marker := markerOf(line.Text); {
		case marker == 0 || fenced:
		case marker == '<' || marker == '>' && !open:
			groups, open = append(groups, []int{i}), marker == '<'
		case open:
			groups[len(groups)-1], open = append(groups[len(groups)-1], i), marker != '>'
		}
	}
	return groups
}

// markerOf returns the character that a marker line repeats, or 0.
func markerOf(line string) byte {
	line = strings.TrimRight(line, "\r")
	if line == "=======" {
		return '='
	}
	for _, marker := range []string{"<<<<<<<", ">>>>>>>"} {
		if rest, ok := strings.CutPrefix(line, marker); ok && (rest == "" || rest[0] == ' ') {
			return marker[0]
		}
	}
	return 0
}

// isConflictFixture reports whether a file is meant to contain conflict markers.
func isConflictFixture(file string) bool {
	return slices.Contains([]string{".diff", ".patch", ".rej"}, path.Ext(file)) ||
		filekind.IsTest(file) && strings.Contains(strings.ToLower(file), "conflict")
}
