package fix

import (
	"slices"
	"strings"

	"pullgate/internal/diff"
)

// piecesOf cuts a file's hunks into runs of changed lines, without context. A
// piece starts where it is on each side: before that line, if it has none there.
func piecesOf(file diff.File) []diff.Hunk {
	var pieces []diff.Hunk
	for _, hunk := range file.Hunks {
		before, after, inRun := max(hunk.OldStart, 1), max(hunk.NewStart, 1), false
		for _, line := range hunk.Lines {
			if line.Op != diff.Context {
				if !inRun {
					pieces = append(pieces, diff.Hunk{OldStart: before, NewStart: after})
				}
				last := &pieces[len(pieces)-1]
				last.Lines = append(last.Lines, line)
			}
			inRun, before, after = line.Op != diff.Context, max(before, line.Old+1), max(after, line.New+1)
		}
	}
	return pieces
}

// lineByLine splits a piece that replaces each line with one line.
func lineByLine(piece diff.Hunk) []diff.Hunk {
	count := len(textOf(piece, diff.Remove))
	if 2*count != len(piece.Lines) {
		return []diff.Hunk{piece}
	}
	pairs := make([]diff.Hunk, count)
	for i := range pairs {
		pairs[i] = diff.Hunk{OldStart: piece.OldStart + i, NewStart: piece.NewStart + i, Lines: []diff.Line{piece.Lines[i], piece.Lines[count+i]}}
	}
	return pairs
}

func textOf(piece diff.Hunk, op diff.Op) []string {
	var text []string
	for _, line := range piece.Lines {
		if line.Op == op {
			text = append(text, line.Text)
		}
	}
	return text
}

// withoutHunks returns the repaired text with the original's lines wherever one
// of the pieces is. It goes by line numbers alone, since their text is masked.
func withoutHunks(original, repaired string, pieces []diff.Hunk) string {
	before, after := strings.SplitAfter(original, "\n"), strings.SplitAfter(repaired, "\n")
	var lines []string
	next := 0
	for _, piece := range slices.SortedFunc(slices.Values(pieces), func(a, b diff.Hunk) int { return a.NewStart - b.NewStart }) {
		lines = append(lines, after[next:piece.NewStart-1]...)
		lines = append(lines, before[piece.OldStart-1:][:len(textOf(piece, diff.Remove))]...)
		next = piece.NewStart - 1 + len(textOf(piece, diff.Add))
	}
	return strings.Join(append(lines, after[next:]...), "")
}
