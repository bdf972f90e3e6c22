package brief

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"pullgate/internal/diff"
	"pullgate/internal/pr"
)

const (
	// wholeSize is the most unchanged text with which a file is still shown whole.
	wholeSize = 20_000
	// rowSize is where a changed line is wrapped, so that any file can be split.
	rowSize = 4_000
)

// A view is a changed file as the reviewer sees it: the new text, with the
// removed lines in their places.
type view struct {
	file diff.File
	rows []diff.Line
	// complete says that the rows are all of the file, and not only its hunks.
	complete bool
	// visible says which rows are shown.
	visible []bool
}

func newView(ctx context.Context, file diff.File, head diff.Tree) *view {
	v := &view{file: file, complete: file.Change == pr.Added && file.OldPath == "" || file.Change == pr.Deleted || len(file.Hunks) == 0}
	if !v.complete {
		// The hunks will do when the file cannot be read, or is not the one that they lead to.
		if text, err := head.Read(ctx, file.Path); err == nil {
			v.rows, v.complete = interleave(file, text)
		}
	}
	if v.rows == nil {
		for _, hunk := range file.Hunks {
			v.rows = append(v.rows, hunk.Lines...)
		}
	}
	return v
}

// interleave fills in the lines between a file's hunks.
func interleave(file diff.File, text string) ([]diff.Line, bool) {
	if _, fits := file.Before(text); !fits {
		return nil, false
	}
	lines := strings.Split(text, "\n")
	rows, next := make([]diff.Line, 0, len(lines)), 1
	fillTo := func(last int) {
		for ; next <= last; next++ {
			rows = append(rows, diff.Line{Text: lines[next-1], New: next})
		}
	}
	for _, hunk := range file.Hunks {
		if first := slices.IndexFunc(hunk.Lines, func(line diff.Line) bool { return line.Op != diff.Remove }); first >= 0 {
			fillTo(hunk.Lines[first].New - 1)
		} else {
			// A hunk with no new lines names the line before it.
			fillTo(hunk.NewStart)
		}
		for _, line := range hunk.Lines {
			rows, next = append(rows, line), max(next, line.New+1)
		}
	}
	if lines[len(lines)-1] == "" {
		lines = lines[:len(lines)-1]
	}
	fillTo(len(lines))
	return rows, true
}

// fit shows as much around the changes as the budget allows, and returns what that costs.
func (v *view) fit(budget int) (cost int) {
	const generous, modest, least = 40, 15, 6
	if cost = v.show(len(v.rows)); cost <= min(budget, wholeSize) {
		return cost
	}
	for _, reach := range []int{generous, modest} {
		if cost = v.show(reach); cost <= min(budget, wholeSize) {
			return cost
		}
	}
	return v.show(least)
}

// show makes visible the rows within reach of a change, and returns the size of the unchanged ones.
func (v *view) show(reach int) (size int) {
	v.visible = make([]bool, len(v.rows))
	next := 0
	for i, row := range v.rows {
		if row.Op == diff.Context {
			continue
		}
		for next = max(next, i-reach); next <= min(i+reach, len(v.rows)-1); next++ {
			v.visible[next] = true
			if v.rows[next].Op == diff.Context {
				size += min(len(v.rows[next].Text), contextLineSize) + len("1234  \n")
			}
		}
	}
	return size
}

func (v *view) whole() bool { return v.complete && !slices.Contains(v.visible, false) }

// visibleLines returns the numbers of the new file's lines that are shown.
func (v *view) visibleLines() map[int]bool {
	numbers := map[int]bool{}
	for i, row := range v.rows {
		if v.visible[i] {
			numbers[row.New] = true
		}
	}
	return numbers
}

// pieces returns the file as the reviewer reads it, in parts that each fit in a bundle.
func (v *view) pieces() []string {
	if len(v.rows) == 0 {
		return []string{fmt.Sprintf("### %q: %s; no line changed\n\n", v.file.Path, describe(v.file))}
	}
	extent := "the changes with the code around them"
	if v.whole() {
		extent = "the whole file"
	}
	parts := split(v.numbered(), bundleSize-rowSize)
	for i, part := range parts {
		heading := fmt.Sprintf("### %q: %s; %s", v.file.Path, describe(v.file), extent)
		if len(parts) > 1 {
			heading += fmt.Sprintf(", part %d of %d", i+1, len(parts))
		}
		parts[i] = heading + "\n" + Fence("code", part) + "\n"
	}
	return parts
}

// numbered writes the visible rows with their numbers and marks, and a line for each gap.
func (v *view) numbered() string {
	var text strings.Builder
	width, last := 1, 0
	for _, row := range v.rows {
		width = max(width, digits(row.New))
	}
	gap := func() { fmt.Fprintf(&text, "%*s  [lines not shown]\n", width, "") }
	for i, row := range v.rows {
		if !v.visible[i] {
			if i == 0 || v.visible[i-1] {
				gap()
			}
			continue
		}
		if !v.complete && row.New > last+1 && (i == 0 || v.visible[i-1]) {
			gap()
		}
		last = cmp.Or(row.New, last)
		writeRow(&text, row, width)
	}
	return text.String()
}

func writeRow(text *strings.Builder, row diff.Line, width int) {
	line := strings.TrimSuffix(row.Text, "\r")
	switch row.Op {
	case diff.Context:
		fmt.Fprintf(text, "%*d  %s\n", width, row.New, Clip(line, contextLineSize))
		return
	case diff.Add:
		fmt.Fprintf(text, "%*d+ ", width, row.New)
	case diff.Remove:
		fmt.Fprintf(text, "%*s- ", width, "")
	}
	for len(line) > rowSize {
		end := boundary(line, rowSize)
		fmt.Fprintf(text, "%s\n%*s\\ ", line[:end], width, "")
		line = line[end:]
	}
	text.WriteString(line + "\n")
}

// split divides a text between lines into parts of about equal length, none longer than size.
func split(text string, size int) []string {
	var parts []string
	for len(text) > size {
		share := min(size, len(text)/(len(text)/size+1)+2*rowSize)
		end := strings.LastIndexByte(text[:share], '\n') + 1
		parts, text = append(parts, text[:end]), text[end:]
	}
	return append(parts, text)
}

// describe says in a few words what happened to a file.
func describe(file diff.File) string {
	words := cmp.Or(strings.ToLower(string(file.Change)), "modified")
	if file.OldPath != "" {
		words += fmt.Sprintf(" from %q", file.OldPath)
	}
	if file.ModeChanged {
		words += ", with a new mode"
	}
	return words
}
