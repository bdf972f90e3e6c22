package git

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func (w *fixture) scratch(repo *Repo, commit string) *Scratch {
	w.t.Helper()
	scratch, err := repo.Scratch(commit)
	if err == nil {
		w.t.Cleanup(func() { _ = scratch.Close() })
		err = scratch.Reset(w.t.Context(), commit+"^{tree}")
	}
	if err != nil {
		w.t.Fatal(err)
	}
	return scratch
}

func TestAScratchCloneHasTheCheckoutsSubmodules(t *testing.T) {
	library, w := newFixture(t), newFixture(t)
	library.commit("library")
	w.do("submodule", "add", library.dir, "vendor/library")
	w.do("commit", "--message", "Add a library")
	head, repo := w.do("rev-parse", "HEAD"), w.repo()
	if got := w.scratch(repo, head).EmptySubmodules(); !slices.Equal(got, []string{"vendor/library"}) {
		t.Errorf("empty without the submodule's objects: %q", got)
	}

	if err := repo.BorrowSubmodules(t.Context(), w.Checkout); err != nil {
		t.Fatal(err)
	}
	scratch, inside := w.scratch(repo, head), "vendor/library/"+contested
	if err := scratch.Write(inside, "changed\n"); err != nil {
		t.Fatal(err)
	}
	tree, err := scratch.Record(t.Context())
	if err != nil || tree != w.do("rev-parse", "HEAD^{tree}") {
		t.Fatalf("a submodule's file became part of the tree: %v", err)
	}
	if err := scratch.Reset(t.Context(), tree); err != nil {
		t.Fatal(err)
	}
	if text, err := os.ReadFile(filepath.Join(scratch.Dir(), inside)); string(text) != "library\n" || len(scratch.EmptySubmodules()) > 0 {
		t.Errorf("got %q, %v", text, err)
	}
}

func TestResetUnlocksReadOnlyFolders(t *testing.T) {
	w := newFixture(t)
	w.do("mv", contested, "kept.txt")
	w.do("commit", "--message", "Rename")
	scratch := w.scratch(w.repo(), w.topic)
	left := filepath.Join(scratch.Dir(), "cache")
	if err := errors.Join(scratch.Write("cache/module", ""), os.Chmod(left, 0o500), os.Chmod(scratch.Dir(), 0o500)); err != nil {
		t.Fatal(err)
	}
	if err := scratch.Reset(t.Context(), w.do("rev-parse", "HEAD^{tree}")); err != nil {
		t.Fatal(err)
	}
	if info, _ := os.Stat(scratch.Dir()); info.Mode()&0o200 == 0 {
		t.Error("the clone is still read-only")
	}
	if _, err := os.Stat(left); err == nil {
		t.Error("the read-only folder is still there")
	}
}
