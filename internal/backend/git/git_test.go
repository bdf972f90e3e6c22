package git

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// A workspace is a repository whose branches main and topic conflict in one file.
type workshop struct {
	*Checkout
	t           *testing.T
	main, topic string
}

const contested = "two wörds.txt"

func newWorkshop(t *testing.T, initOptions ...string) *workshop {
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	w := &workshop{t: t, Checkout: &Checkout{dir: t.TempDir()}}
	w.do(append([]string{"init", "--initial-branch=main"}, initOptions...)...)
	w.do("config", "user.name", "Maya")
	w.do("config", "user.email", "maya@example.com")
	w.commit("first")
	w.do("branch", "topic")
	w.main = w.commit("ours")
	w.do("switch", "topic")
	w.topic = w.commit("theirs")
	w.open(w.dir)
	return w
}

func (w *workshop) open(dir string) {
	w.t.Helper()
	var err error
	if w.Checkout, err = Open(w.t.Context(), dir); err != nil {
		w.t.Fatal(err)
	}
}

func (w *workshop) do(args ...string) string {
	w.t.Helper()
	out, err := run(w.t.Context(), w.dir, append(unconfigured(), "GIT_ALLOW_PROTOCOL=file"), "", args...)
	if err != nil {
		w.t.Fatal(err)
	}
	return strings.TrimSpace(out)
}

func (w *workshop) commit(text string) string {
	if err := os.WriteFile(filepath.Join(w.dir, contested), []byte(text+"\n"), 0o600); err != nil {
		w.t.Fatal(err)
	}
	w.do("add", ".")
	w.do("commit", "--message", text)
	return w.do("rev-parse", "HEAD")
}

func (w *workshop) repo() *Repo {
	repo, err := w.TempRepo(w.t.Context())
	if err != nil {
		w.t.Fatal(err)
	}
	w.t.Cleanup(func() {
		if err := repo.Close(); err != nil {
			w.t.Error(err)
		}
	})
	return repo
}

func (w *workshop) wantConflict() {
	w.t.Helper()
	before := w.do("count-objects")
	if files, err := w.repo().Conflicts(w.t.Context(), w.main, w.topic); err != nil || !slices.Equal(files, []string{contested}) {
		w.t.Errorf("conflicts in %q: %v", files, err)
	}
	if after := w.do("count-objects"); after != before {
		w.t.Errorf("the checkout went from %s to %s", before, after)
	}
}

func TestConflictsInEachKindOfCheckout(t *testing.T) {
	t.Run("plain", func(t *testing.T) { newWorkshop(t).wantConflict() })
	t.Run("SHA-256", func(t *testing.T) { newWorkshop(t, "--object-format=sha256").wantConflict() })
	t.Run("linked work tree", func(t *testing.T) {
		w, linked := newWorkshop(t), t.TempDir()
		w.do("worktree", "add", linked, "main")
		w.open(linked)
		w.wantConflict()
	})
	t.Run("with a merge driver in the environment", func(t *testing.T) {
		w := newWorkshop(t)
		t.Setenv("GIT_CONFIG_PARAMETERS", "'merge.default=agree' 'merge.agree.driver=true'")
		w.wantConflict()
	})
}

func TestAMergeThatCannotBeMadeIsNotCalledClean(t *testing.T) {
	w, shallow := newWorkshop(t), t.TempDir()
	w.do("clone", "--depth=1", "--no-single-branch", "file://"+filepath.ToSlash(w.dir), shallow)
	w.open(shallow)
	repo, absent := w.repo(), strings.Repeat("a", 40)
	for _, base := range []string{w.main, absent, "--help", "main"} {
		if files, err := repo.Conflicts(t.Context(), base, w.topic); err == nil {
			t.Errorf("%s: no error, and conflicts in %q", base, files)
		}
		if has := repo.Has(t.Context(), base); has != (base == w.main) {
			t.Errorf("Has(%s) = %t", base, has)
		}
	}
}

func TestUnpushed(t *testing.T) {
	w := newWorkshop(t)
	w.do("update-ref", "refs/remotes/origin/main", w.main)
	w.do("merge", "--strategy=ours", "--no-edit", "main")
	if count, err := w.Unpushed(t.Context(), "topic", w.topic); count != 1 || err != nil {
		t.Errorf("%d commits, want only the merge: %v", count, err)
	}
	for _, branch := range []string{"absent", "topic..main", "topic^", "--all"} {
		if count, err := w.Unpushed(t.Context(), branch, w.topic); err == nil {
			t.Errorf("%s: no error, and %d commits", branch, count)
		}
	}
}

func TestCurrentBranchAndRemotes(t *testing.T) {
	w := newWorkshop(t)
	w.do("remote", "add", "fork", "git@github.com:zoe/shop.git")
	w.do("config", "remote.fork.gh-resolved", "acme/shop")
	w.do("config", "remote.pushDefault", "fork")
	w.do("config", "branch.topic.merge", "refs/pull/7/head")
	if branch, err := w.CurrentBranch(t.Context()); branch != (Branch{Name: "topic", Upstream: "refs/pull/7/head", PushRemote: "fork"}) {
		t.Errorf("got %+v: %v", branch, err)
	}
	if remotes, err := w.Remotes(t.Context()); !slices.Equal(remotes, []Remote{{"fork", "git@github.com:zoe/shop.git", "acme/shop"}}) {
		t.Errorf("got %+v: %v", remotes, err)
	}
}

func TestOpenOutsideACheckout(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("GIT_CEILING_DIRECTORIES", filepath.Dir(dir))
	if _, err := Open(t.Context(), dir); !errors.Is(err, ErrNoCheckout) {
		t.Errorf("got %v", err)
	}
}
