package diff_test

import (
	"errors"
	"fmt"
	"reflect"
	"runtime"
	"strings"
	"testing"
	"unicode/utf8"

	"pullgate/internal/diff"
	"pullgate/internal/pr"
)

const (
	patch   = "@@ -4,3 +4,3 @@ func total() {\n a\n-b\n+c\n d\n@@ -20 +20,2 @@\n x\n+y\n\\ No newline at end of file"
	gitDiff = "diff --git a/src/cart.go b/src/cart.go\nindex 1111111..2222222 100644\n--- a/src/cart.go\n+++ b/src/cart.go\n" + patch + "\n"
)

var cart = diff.File{Path: "src/cart.go", Change: pr.Modified, Hunks: []diff.Hunk{
	{OldStart: 4, NewStart: 4, Section: "func total() {", Lines: []diff.Line{
		{Text: "a", Old: 4, New: 4}, {Op: diff.Remove, Text: "b", Old: 5}, {Op: diff.Add, Text: "c", New: 5}, {Text: "d", Old: 6, New: 6},
	}},
	{OldStart: 20, NewStart: 20, Lines: []diff.Line{{Text: "x", Old: 20, New: 20}, {Op: diff.Add, Text: "y", New: 21}}},
}}

func TestEveryFormReadsTheSame(t *testing.T) {
	crlf := strings.ReplaceAll(gitDiff, "\n", "\r\n")
	for name, text := range map[string]string{
		"git":            gitDiff,
		"CRLF and a BOM": "\ufeff" + crlf,
		"UTF-16":         "\xff\xfe" + strings.Join(strings.Split(crlf, ""), "\x00") + "\x00",
		"UTF-16, no BOM": strings.Join(strings.Split(gitDiff, ""), "\x00") + "\x00",
		"CR":             strings.ReplaceAll(gitDiff, "\n", "\r"),
		"mixed ends":     strings.Replace(gitDiff, "\n", "\r\n", 7),
		"padded headers": strings.Replace(gitDiff, "\n", " \t\n", 4),
		"two trees":      "--- old/src/cart.go\t2020-01-01\n+++ new/src/cart.go\t2020-01-02\n" + patch,
		"in place":       "--- src/cart.go.orig\n+++ src/cart.go\n" + patch,
		"in a mail":      "Subject: Mend the cart\n\n---\n" + gitDiff + "-- \n2.50.0\n",
	} {
		if files, err := diff.Parse(text); err != nil || !reflect.DeepEqual(files, []diff.File{cart}) {
			t.Errorf("%s: got %+v, %v", name, files, err)
		}
	}
	if hunks, err := diff.ParseHunks(patch); err != nil || !reflect.DeepEqual(hunks, cart.Hunks) {
		t.Errorf("hunks alone: got %+v, %v", hunks, err)
	}
}

func TestHeaders(t *testing.T) {
	for text, want := range map[string]diff.File{
		"a/x b/y\nrename from x\nrename to y":                              {Path: "y", OldPath: "x", Change: pr.Renamed},
		"a/x b/y\ncopy from x\ncopy to y":                                  {Path: "y", OldPath: "x", Change: pr.Added},
		"a/x b/x\ndeleted file mode 100644":                                {Path: "x", Change: pr.Deleted},
		"a/x b/x\nnew file mode 100755":                                    {Path: "x", Change: pr.Added},
		"a/x b/x\nold mode 100644\nnew mode 100755":                        {Path: "x", Change: pr.Modified, ModeChanged: true},
		"a/x b/x\nindex 1111111..2222222\nBinary files a/x and b/x differ": {Path: "x", Change: pr.Modified, Binary: true},
	} {
		if files, err := diff.Parse("diff --git " + text); err != nil || !reflect.DeepEqual(files, []diff.File{want}) {
			t.Errorf("%q: got %+v, %v", text, files, err)
		}
	}
}

func TestAFilesOwnCarriageReturnsStay(t *testing.T) {
	files, err := diff.Parse("--- a/x\n+++ b/x\n@@ -1 +1 @@\n-a\r\n+a\n")
	if err != nil || files[0].Removed()[0].Text != "a\r" || files[0].Added()[0].Text != "a" {
		t.Errorf("got %+v, %v", files, err)
	}
}

func TestANamesOwnSpacesStay(t *testing.T) {
	files, err := diff.Parse("diff --git a/x b/y \nrename from x\nrename to y \nindex 1111111..2222222 100644\n--- a/x\n+++ b/y \t\n@@ -1 +1 @@ f \n-a\n+index 1 \r\n")
	if err != nil || files[0].Path != "y " || files[0].Added()[0].Text != "index 1 \r" {
		t.Errorf("got %+v, %v", files, err)
	}
}

func TestADiffPastTheLimitIsRefused(t *testing.T) {
	if _, err := diff.Parse(string(make([]byte, diff.MaxSize+1))); err == nil || !strings.Contains(err.Error(), "limit of 256 MiB") {
		t.Errorf("got %v", err)
	}
}

func FuzzParse(f *testing.F) {
	f.Add(gitDiff)
	f.Add("--- x\n+++ x\n@@ -0,0 +0 @@\n+")
	f.Add("--- x\n+++ y/\n@@ -0,0 +1 @@\n+")
	f.Add("--- a/x\n+++ b/x\n@@ -0,0 +1 @@\n+a\n-- \n")
	f.Add("diff --git a/x b/y\nrename from x\nrename to y\n")
	f.Fuzz(func(t *testing.T, text string) {
		files, err := diff.Parse(text)
		if err != nil {
			return
		}
		for _, file := range files {
			if file.Path == "" {
				t.Errorf("a file has no name: %+v", file)
			}
			for _, line := range file.Added() {
				if line.New < 1 || !file.Anchorable(line.New, line.New) {
					t.Errorf("no comment could stand on %+v", line)
				}
			}
		}
		diff.Apply(t.Context(), files, diff.MemoryTree{"x": "a\nb\n"})
		if !strings.ContainsAny(text, "\r\x00\ufeff") && utf8.ValidString(text) && strings.Contains(text, "\n@@ -") && len(files) > 0 {
			if saved, err := diff.Parse("\ufeff" + strings.ReplaceAll(text, "\n", "\r\n")); err != nil || !reflect.DeepEqual(saved, files) {
				t.Errorf("saved on Windows it is %+v, %v; want %+v", saved, err, files)
			}
		}
	})
}

func TestBadInputIsNamed(t *testing.T) {
	for text, want := range map[string]string{
		"Dear all,":                                   "not a unified diff",
		"diff --cc x\n@@@ -1 -1 +1 @@@\n":             "line 1 starts the combined diff",
		"\x1b[1mdiff --git a/x b/x\x1b[m\n":           "line 1 has colour codes",
		"--- a/x\n+++ b/x\n@@ -1 +1 @@\n-a\n+b\n\n+c": "line 7: the hunk has more lines than its header on line 3",
		"--- a/x\n+++ b/x\n@@ -1,5 +1 @@\n-a":         "miscounts lines",
	} {
		if _, err := diff.Parse(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
	for _, text := range []string{"Dear all,", "@@ -1,5 +1 @@\n-a", "@@ -1 +1 @@\n-a\n+b\n+c"} {
		if _, err := diff.ParseHunks(text); err == nil || !strings.Contains(err.Error(), "malformed patch") {
			t.Errorf("%q: got %v", text, err)
		}
	}
}

func TestAnchorable(t *testing.T) {
	for lines, want := range map[[2]int]bool{
		{4, 6}: true, {5, 5}: true, {21, 21}: true,
		{3, 4}: false, {6, 7}: false, {6, 20}: false, {6, 5}: false, {0, 0}: false, {22, 22}: false,
	} {
		if got := cart.Anchorable(lines[0], lines[1]); got != want {
			t.Errorf("lines %v: got %t", lines, got)
		}
	}
}

func TestTooManyShortLinesAreRefused(t *testing.T) {
	if _, err := diff.Parse(strings.Repeat("+\n", 8_000_001)); !errors.Is(err, diff.ErrDiffTooLarge) {
		t.Errorf("got %v", err)
	}
}

func TestAnErrorInALaterFileHasItsOwnLineNumber(t *testing.T) {
	const first = "diff --git a/a b/a\n--- a/a\n+++ b/a\n@@ -1 +1 @@\n-x\n+y\n"
	_, err := diff.Parse(first + "diff --git a/b b/b\n--- a/b\n+++ b/b\n@@ -1 +1 @@\n?x\n+y\n")
	if err == nil || !strings.Contains(err.Error(), "line 11") {
		t.Errorf("got %v", err)
	}
}

// BenchmarkParse reports the memory that a parsed diff keeps beside its text, for each byte of that text.
func BenchmarkParse(b *testing.B) {
	const lines = 10_000
	file := fmt.Sprintf("diff --git a/a b/a\nnew file mode 100644\n--- /dev/null\n+++ b/a\n@@ -0,0 +1,%d @@\n", lines) +
		strings.Repeat("+export const value12345 = compute(12345, 'a');\n", lines)
	text := strings.Repeat(file, 20)
	live := func() float64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return float64(stats.HeapAlloc)
	}
	before := live()
	var files []diff.File
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		var err error
		if files, err = diff.Parse(text); err != nil {
			b.Fatal(err)
		}
	}
	b.ReportMetric((live()-before)/float64(len(text)), "kept/byte")
	runtime.KeepAlive(files)
}
