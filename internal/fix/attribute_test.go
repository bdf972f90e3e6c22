package fix

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"pullgate/internal/diff"
	"pullgate/internal/finding"
	"pullgate/internal/pr"
)

// edited makes a file from lines that each start with a space, a plus or a minus.
func edited(path string, marked ...string) (file diff.File, before, after string) {
	hunk, old, now := diff.Hunk{OldStart: 1, NewStart: 1}, 0, 0
	for _, text := range marked {
		line := diff.Line{Op: map[byte]diff.Op{'+': diff.Add, '-': diff.Remove}[text[0]], Text: text[1:]}
		if line.Op != diff.Add {
			old++
			line.Old, before = old, before+line.Text+"\n"
		}
		if line.Op != diff.Remove {
			now++
			line.New, after = now, after+line.Text+"\n"
		}
		hunk.Lines = append(hunk.Lines, line)
	}
	return diff.File{Path: path, Change: pr.Modified, Hunks: []diff.Hunk{hunk}}, before, after
}

// anyEdit draws a change in git's order, removals first, whose lines all differ.
func anyEdit(t *rapid.T) (diff.File, string, string) {
	marks := rapid.StringMatching(`( -{0,3}\+{0,3}){1,8}`).Draw(t, "marks")[rapid.IntRange(0, 1).Draw(t, "from"):]
	var marked []string
	for i, mark := range marks {
		marked = append(marked, fmt.Sprintf("%c line %d", mark, i))
	}
	return edited("a.go", marked...)
}

func TestWithoutHunksTakesOutExactlyThosePieces(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		file, before, after := anyEdit(t)
		if got := withoutHunks(before, after, piecesOf(file)); got != before {
			t.Fatalf("without all: %q, want %q", got, before)
		}
		var some []diff.Hunk
		undone := map[diff.Line]bool{}
		for _, whole := range piecesOf(file) {
			for _, piece := range lineByLine(whole) {
				if rapid.Bool().Draw(t, "undo") {
					some = append(some, piece)
					for _, line := range piece.Lines {
						undone[line] = true
					}
				}
			}
		}
		got := withoutHunks(before, after, some)
		for _, line := range file.Hunks[0].Lines {
			if want := line.Op == diff.Context || undone[line] == (line.Op == diff.Remove); strings.Contains(got, line.Text+"\n") != want {
				t.Fatalf("%+v in %q: want %t", line, got, want)
			}
		}
	})
}

func TestWithoutHunksKeepsLineEnds(t *testing.T) {
	file, _, _ := edited("a.go", " a\r", "-b", "+b\r", "+c")
	if got := withoutHunks("a\r\nb", "a\r\nb\r\nc", piecesOf(file)); got != "a\r\nb" {
		t.Errorf("got %q", got)
	}
}

func TestAReplacementMakesTheChange(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		file, before, after := anyEdit(t)
		first, last, code := replacement(file.Hunks[0])
		if first == 0 {
			if before != after && before != "" {
				t.Fatal("no replacement")
			}
			return
		}
		lines := strings.SplitAfter(before, "\n")
		if code != "" {
			code += "\n"
		}
		if got := strings.Join(lines[:first-1], "") + code + strings.Join(lines[last:], ""); got != after {
			t.Fatalf("got %q, want %q", got, after)
		}
	})
}

func TestShare(t *testing.T) {
	far := slices.Repeat([]string{" x"}, 12)
	file := func(path string, marked ...string) diff.File {
		made, _, _ := edited(path, marked...)
		return made
	}
	helper := file("util.go", "-a", "+b")
	for name, test := range map[string]struct {
		// places are the findings, and want their numbers of pieces: "-" for one that is untouched.
		places, want string
		files        []diff.File
	}{
		"one finding has it all":     {"a.go:1", "3", []diff.File{file("a.go", slices.Concat([]string{"-a", "+b"}, far, []string{"+c"})...), helper}},
		"the nearest":                {"a.go:1 a.go:3", "1 -", []diff.File{file("a.go", "-a", "+b", " c", " d")}},
		"adjacent lines":             {"a.go:1 a.go:2", "1 1", []diff.File{file("a.go", "-a", "-b", "+c", "+d")}},
		"one piece for two":          {"a.go:1 a.go:2", "0 0", []diff.File{file("a.go", "-a", "-b", "+c")}},
		"one line for two":           {"a.go:1 a.go:1", "0 0", []diff.File{file("a.go", "-a", "+c")}},
		"a guard":                    {"a.go:1 a.go:3", "1 1", []diff.File{file("a.go", "-a", "+b", " c", "+ guard", " d")}},
		"a helper beside the other":  {"a.go:1 a.go:3", "1 -", []diff.File{file("a.go", "-a", "+b", " c", "+func help()", " d")}},
		"a helper in another file":   {"a.go:1 b.go:1", "1 -", []diff.File{file("a.go", "-a", "+b"), helper}},
		"only another file":          {"a.go:1 b.go:1", "0 0", []diff.File{helper}},
		"far off in the other's":     {"a.go:1 b.go:1", "1 0", []diff.File{file("a.go", "-a", "+b"), file("b.go", append(far, "+c")...)}},
		"far off, and nothing else":  {"a.go:1 b.go:1", "- 1", []diff.File{file("b.go", append(far, "+c")...)}},
		"tests and documents, alone": {"a.go:1", "-", []diff.File{file("a_test.go", "+a"), file("docs/a.md", "+a")}},
	} {
		var items []*Item
		for place := range strings.FieldsSeq(test.places) {
			items = append(items, NewItem(finding.Finding{Path: place[:4], Line: int(place[5] - '0')}))
		}
		var got []string
		attributions := attribute(test.files, items)
		for _, item := range items {
			count := 0
			for _, pieces := range attributions[item].own {
				count += len(pieces)
			}
			got = append(got, map[bool]string{true: fmt.Sprint(count), false: "-"}[attributions[item].changed])
		}
		if strings.Join(got, " ") != test.want {
			t.Errorf("%s: got %s, want %s", name, got, test.want)
		}
	}
}
