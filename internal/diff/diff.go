// Package diff is a change as files, hunks and numbered lines.
//
// It reads git's diffs, plain unified diffs and the patches of GitHub's files
// API into one shape, and answers the question that GitHub asks of every
// review comment: are these lines part of the diff?
package diff

import (
	"slices"

	"pullgate/internal/pr"
)

// A File is the change to one file.
type File struct {
	// Path is where the file is after the change, or where a deleted file was.
	Path string
	// OldPath is the source of a rename or a copy, and otherwise empty.
	OldPath string
	// Change is what happened to the file. A copy counts as added.
	Change pr.Change
	Binary bool
	// ModeChanged is set when the file stayed and its permissions or type did not.
	ModeChanged bool
	Hunks       []Hunk
	// Unread is set when the patch was withheld, so that having no hunks says nothing.
	Unread bool
	// Decoded is set when the hunks are of text that git and GitHub take for binary, such as UTF-16.
	Decoded bool
}

// A Hunk is a run of changed lines with their context.
type Hunk struct {
	// OldStart and NewStart are the line numbers in the hunk's header.
	OldStart, NewStart int
	// Section is the text after the header, usually the enclosing function.
	Section string
	Lines   []Line
}

// A Line is one line of a hunk.
type Line struct {
	Op Op
	// Text has no marker and no line feed. A file's own carriage return stays.
	Text string
	// Old and New count from 1, and are 0 on the side that lacks the line.
	Old, New int
}

// Op is what a change does to a line.
type Op int

// The things that can happen to a line.
const (
	Context Op = iota
	Add
	Remove
)

// Paths returns the file's path, and its old one if it was moved. A rule about paths must see both.
func (f File) Paths() []string {
	if f.Change != pr.Renamed || f.OldPath == "" {
		return []string{f.Path}
	}
	return []string{f.Path, f.OldPath}
}

// Added returns the lines that the change adds, in order.
func (f File) Added() []Line { return f.lines(Add) }

// Removed returns the lines that the change removes, in order.
func (f File) Removed() []Line { return f.lines(Remove) }

// Counts returns how many lines the change adds and removes.
func (f File) Counts() (added, removed int) {
	var counts [Remove + 1]int
	for _, hunk := range f.Hunks {
		for _, line := range hunk.Lines {
			counts[line.Op]++
		}
	}
	return counts[Add], counts[Remove]
}

// Size returns about how many bytes the file's hunks take in a diff.
func (f File) Size() (size int) {
	for _, hunk := range f.Hunks {
		for _, line := range hunk.Lines {
			size += len("+\n") + len(line.Text)
		}
	}
	return size
}

func (f File) lines(op Op) []Line {
	var lines []Line
	for _, hunk := range f.Hunks {
		for _, line := range hunk.Lines {
			if line.Op == op {
				lines = append(lines, line)
			}
		}
	}
	return lines
}

// Anchorable reports whether a range of the new file's lines, both ends
// included, lies inside one hunk. GitHub refuses a review comment anywhere else.
func (f File) Anchorable(startLine, endLine int) bool {
	return !f.Decoded && 0 < startLine && startLine <= endLine && slices.ContainsFunc(f.Hunks, func(hunk Hunk) bool {
		return hunk.NewStart <= startLine && endLine <= hunk.lastNew()
	})
}

// lastNew is the hunk's last line in the new file, or 0 if it has none there.
func (h Hunk) lastNew() int {
	for _, line := range slices.Backward(h.Lines) {
		if line.Op != Remove {
			return line.New
		}
	}
	return 0
}
