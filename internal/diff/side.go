package diff

import (
	"slices"
	"strings"
)

// Without returns the hunks' lines but for those of one kind: without [Remove]
// they are what the diff shows of the new file, and without [Add] of the old.
func (f File) Without(op Op) []Line {
	var lines []Line
	for _, hunk := range f.Hunks {
		lines = slices.Grow(lines, len(hunk.Lines))
		for _, line := range hunk.Lines {
			if line.Op != op {
				lines = append(lines, line)
			}
		}
	}
	return lines
}

// Whole numbers every line of the new file, and marks those that were added.
// It reports false if the text is not the one that the hunks lead to.
func (f File) Whole(text string) (lines []Line, agrees bool) {
	for each := range strings.SplitSeq(text, "\n") {
		lines = append(lines, Line{Text: each, New: len(lines) + 1})
	}
	agrees = true
	for _, line := range f.Without(Remove) {
		if line.New < 1 || line.New > len(lines) || strings.TrimSpace(lines[line.New-1].Text) != strings.TrimSpace(line.Text) {
			agrees = false
			continue
		}
		lines[line.New-1] = line
	}
	return lines, agrees
}
