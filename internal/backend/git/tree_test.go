package git

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pullgate/internal/diff"
)

// treeOf writes files into a new store, without a work tree.
func treeOf(t testing.TB, files diff.MemoryTree) *Tree {
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	repo, err := (&Checkout{objects: t.TempDir(), format: "sha1"}).TempRepo(t.Context())
	must(err)
	t.Cleanup(func() { must(repo.Close()) })
	var stream strings.Builder
	stream.WriteString("commit refs/heads/main\ncommitter Maya <maya@example.com> 0 +0000\ndata 0\nM 120000 inline link\ndata 5\ntotal\n")
	for path, text := range files {
		fmt.Fprintf(&stream, "M 100644 inline %q\ndata %d\n%s\n", path, len(text), text)
	}
	_, err = repo.gitWithInput(t.Context(), stream.String(), "fast-import")
	must(err)
	tree, err := repo.Tree(t.Context(), "main")
	must(err)
	return tree
}

func TestATreeSearchesAsOneInMemoryDoes(t *testing.T) {
	files := diff.MemoryTree{
		"a.go": "total(x)\nsubtotal\nTotal é\r\n\ttotals, src/a.go\n-v $x", "a/b: c\n.md": "see total.\n\xff total\n", "a-b": "x_total 12\n", "logo.png": "\x00\x01total\n",
	}
	tree := treeOf(t, files)
	for _, query := range []diff.Query{
		{Words: []string{"total"}}, {Words: []string{"total", "totals", "é", "src/a.go", "-v", "$x"}}, {Words: []string{"absent"}}, {Words: []string{"a\nb", "12"}},
		{Words: []string{"total"}, Limit: 2}, {Words: []string{"total"}, Limit: 1, In: func(path string) bool { return path != "a.go" }},
		{Pattern: `(?i)^total`}, {Pattern: `\d+`}, {Pattern: `sub|x_|\(x\)`}, {Pattern: `(sub)?total\b`}, {Pattern: `\pL\r$`}, {Pattern: `(?:to)+tal|\$`},
	} {
		want, _ := files.Search(t.Context(), query)
		if got, err := tree.Search(t.Context(), query); err != nil || !slices.Equal(got, want) {
			t.Errorf("%+v: got %+v, want %+v: %v", query, got, want, err)
		}
	}
	if _, err := tree.Search(t.Context(), diff.Query{Pattern: `(?<=a)b`}); err == nil {
		t.Error("an expression that is not Go's was taken")
	}
}

func TestABlobThatIsLackingIsNotAbsent(t *testing.T) {
	tree := treeOf(t, diff.MemoryTree{"a.go": "total\n", "b.go": "total()\n"})
	blob := tree.blobs["a.go"]
	if err := os.Remove(filepath.Join(tree.repo.dir, "objects", blob[:2], blob[2:])); err != nil {
		t.Fatal(err)
	}
	_, readErr := tree.Read(t.Context(), "a.go")
	_, filesErr := tree.repo.ReadFiles(t.Context(), tree.id, []string{"a.go"})
	_, searchErr := tree.Search(t.Context(), diff.Query{Words: []string{"total"}})
	for _, err := range []error{readErr, filesErr, searchErr} {
		if !errors.Is(err, diff.ErrPartialTree) {
			t.Errorf("got %v", err)
		}
	}
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := tree.Read(ended, "b.go"); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	if text, err := tree.Read(t.Context(), "b.go"); text != "total()\n" {
		t.Errorf("got %q: %v", text, err)
	}
}

func BenchmarkSearch300WordsIn5000Files(b *testing.B) {
	files := diff.MemoryTree{}
	for i := range 5000 {
		files[fmt.Sprintf("pkg%d/file%d.go", i/50, i)] = fmt.Sprintf("func helper%d() {}\n", i) + strings.Repeat("\tresult, err := compute(context, options)\n", 200)
	}
	var words []string
	for i := range 300 {
		words = append(words, fmt.Sprint([]string{"helper", "resolve", "computed"}[i%3], i*7))
	}
	tree := treeOf(b, files)
	for b.Loop() {
		if found, err := tree.Search(b.Context(), diff.Query{Words: words}); len(found) != 100 {
			b.Fatalf("%d matches: %v", len(found), err)
		}
	}
}
