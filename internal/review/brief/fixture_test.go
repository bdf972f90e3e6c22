package brief

import (
	"fmt"
	"strings"
	"testing"

	"pullgate/internal/diff"
	"pullgate/internal/policy"
	"pullgate/internal/pr"
)

// edit is the change that replaces one line of a text, which is given as it is afterwards.
func edit(path, after string, line int, was string) diff.File {
	return diff.File{Path: path, Change: pr.Modified, Hunks: []diff.Hunk{{OldStart: line, NewStart: line, Lines: []diff.Line{
		{Op: diff.Remove, Text: was, Old: line},
		{Op: diff.Add, Text: strings.Split(after, "\n")[line-1], New: line},
	}}}}
}

func added(path, text string) diff.File {
	hunk := diff.Hunk{NewStart: 1}
	for i, line := range strings.Split(strings.TrimSuffix(text, "\n"), "\n") {
		hunk.Lines = append(hunk.Lines, diff.Line{Op: diff.Add, Text: line, New: i + 1})
	}
	return diff.File{Path: path, Change: pr.Added, Hunks: []diff.Hunk{hunk}}
}

func filler(name string, lines int) string {
	var text strings.Builder
	for i := range lines {
		fmt.Fprintf(&text, "register(%q, %d, withDefaults());\n", name, i+1)
	}
	return text.String()
}

func build(t testing.TB, change diff.Change) Brief {
	t.Helper()
	if change.Base == nil {
		change.Base = diff.MemoryTree{}
	}
	brief, err := Build(t.Context(), change, change.Files, policy.Default())
	if err != nil {
		t.Fatal(err)
	}
	return brief
}

func (b Brief) all() string {
	texts := []string{b.Shared}
	for _, bundle := range b.Bundles {
		texts = append(texts, bundle.Text)
	}
	return strings.Join(texts, "")
}

func wantCount(t *testing.T, text string, count int, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if got := strings.Count(text, part); got != count {
			t.Errorf("%q occurs %d times, want %d, in:\n%s", part, got, count, Clip(text, 4000))
		}
	}
}
