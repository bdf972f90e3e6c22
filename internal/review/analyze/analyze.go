// Package analyze finds the defects that need no model, and hides secrets from one.
//
// [Mask] comes first, and everything after it sees only the masked change.
// [Run] then applies the other analysers. Nothing verifies their findings, so
// each stays silent where it is unsure.
package analyze

import (
	"context"
	"slices"
	"strings"

	"pullgate/internal/diff"
	"pullgate/internal/finding"
	"pullgate/internal/policy"
)

// Run looks in the reviewed files for conflict markers, skipped tests and
// destructive migrations, and in the docs for what they removed. With an error
// it still returns what it found.
func Run(ctx context.Context, masked diff.Change, reviewed []diff.File, config policy.Review) ([]finding.Finding, error) {
	found := slices.Concat(
		conflictMarkers(ctx, masked, reviewed),
		skippedTests(ctx, masked, reviewed),
		destructiveMigrations(ctx, masked, reviewed))
	err := ctx.Err()
	if err == nil && config.Documentation.Enabled {
		var stale []finding.Finding
		stale, err = staleDocs(ctx, masked, reviewed, config)
		found = append(found, stale...)
	}
	return finding.Merge(found), err
}

// linesAfter returns the whole new file. If that cannot be read, it returns the lines in the hunks.
func linesAfter(ctx context.Context, change diff.Change, file diff.File) []diff.Line {
	if change.Head != nil {
		if text, err := change.Head.Read(ctx, file.Path); err == nil {
			if lines, agrees := file.Whole(text); agrees {
				return lines
			}
		}
	}
	return file.Without(diff.Remove)
}

func joined(lines []diff.Line) string {
	texts := make([]string, len(lines))
	for i, line := range lines {
		texts[i] = line.Text
	}
	return strings.Join(texts, "\n")
}

// lineStarts holds the offset of each line of a text.
type lineStarts []int

func startsOf(text string) lineStarts {
	starts := lineStarts{0}
	for line := range strings.Lines(text) {
		if strings.HasSuffix(line, "\n") {
			starts = append(starts, starts[len(starts)-1]+len(line))
		}
	}
	return starts
}

// indexAt returns the index of the line that holds an offset.
func (s lineStarts) indexAt(offset int) int {
	next, _ := slices.BinarySearch(s, offset+1)
	return next - 1
}
