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
type fixture struct {
	*Checkout
	t           *testing.T
	main, topic string
}

const contested = "two wörds.txt"

func newFixture(t *testing.T, initOptions ...string) *fixture {
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	w := &fixture{t: t, Checkout: &Checkout{dir: t.TempDir()}}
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

func (w *fixture) open(dir string) {
	w.t.Helper()
	var err error
	if w.Checkout, err = Open(w.t.Context(), dir); err != nil {
		w.t.Fatal(err)
	}
}

func (w *fixture) do(args ...string) string {
	w.t.Helper()
	out, err := run(w.t.Context(), w.dir, append(unconfigured(), "GIT_ALLOW_PROTOCOL=file"), "", args...)
	if err != nil {
		w.t.Fatal(err)
	}
	return strings.TrimSpace(out)
}

func (w *fixture) commit(text string) string {
	if err := os.WriteFile(filepath.Join(w.dir, contested), []byte(text+"\n"), 0o600); err != nil {
		w.t.Fatal(err)
	}
	w.do("add", ".")
	w.do("commit", "--message", text)
	return w.do("rev-parse", "HEAD")
}

func (w *fixture) repo() *Repo {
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

func (w *fixture) wantConflict() {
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
	t.Run("plain", func(t *testing.T) { newFixture(t).wantConflict() })
	t.Run("SHA-256", func(t *testing.T) { newFixture(t, "--object-format=sha256").wantConflict() })
	t.Run("linked work tree", func(t *testing.T) {
		w, linked := newFixture(t), t.TempDir()
		w.do("worktree", "add", linked, "main")
		w.open(linked)
		w.wantConflict()
	})
	t.Run("with a merge driver in the environment", func(t *testing.T) {
		w := newFixture(t)
		t.Setenv("GIT_CONFIG_PARAMETERS", "'merge.default=agree' 'merge.agree.driver=true'")
		w.wantConflict()
	})
}

func TestAMergeThatCannotBeMadeIsNotCalledClean(t *testing.T) {
	w, shallow := newFixture(t), t.TempDir()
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
	w := newFixture(t)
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
	w := newFixture(t)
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

func TestGitIsStoppedWhenItsOutputPassesTheLimit(t *testing.T) {
	w := newFixture(t)
	w.commit(strings.Repeat("a line\n", 10_000))
	if out, err := runWithin(t.Context(), 1000, w.dir, unconfigured(), "", "show"); !errors.Is(err, errTooMuchOutput) || out != "" {
		t.Errorf("got %d bytes, %v", len(out), err)
	}
}

func TestForeignCommits(t *testing.T) {
	project, fork := newFixture(t), newFixture(t)
	fork.do("fetch", project.dir, "main")
	fork.do("reset", "--hard", "FETCH_HEAD")
	fork.commit("from a stranger")
	project.do("fetch", fork.dir, "topic:refs/pull/7/head")
	for name, test := range map[string]struct {
		commands []string
		foreign  bool
	}{
		"own commit":         {[]string{"switch -c mine", "commit --allow-empty -m mine", "fetch"}, false},
		"a colleague's":      {[]string{"fetch origin topic:theirs", "switch theirs"}, false},
		"pushed to own fork": {[]string{"commit --allow-empty -m mine", "remote add me FORK", "push me HEAD:mine", "fetch me"}, false},
		"the pull ref":       {[]string{"fetch origin pull/7/head:pr", "switch pr", "fetch"}, true},
		"FETCH_HEAD":         {[]string{"fetch origin pull/7/head", "checkout FETCH_HEAD", "fetch"}, true},
		"another remote":     {[]string{"remote add other FORK", "fetch other", "switch -c pr other/topic", "fetch origin"}, true},
		"pulled by URL":      {[]string{"pull FORK topic", "commit --allow-empty -m mine", "fetch"}, true},
	} {
		t.Run(name, func(t *testing.T) {
			w := &fixture{t: t, Checkout: &Checkout{dir: t.TempDir()}}
			w.do("clone", "--branch=main", "-c", "user.name=Maya", "-c", "user.email=maya@example.com", project.dir, ".")
			for _, command := range test.commands {
				w.do(strings.Fields(strings.ReplaceAll(command, "FORK", fork.dir))...)
			}
			if got, err := w.HasForeignCommits(t.Context(), project.main, w.do("rev-parse", "HEAD")); got != test.foreign || err != nil {
				t.Errorf("got %t, %v", got, err)
			}
		})
	}
}

func TestOnlyADamagedCacheIsEmptied(t *testing.T) {
	w := newFixture(t)
	cache, err := OpenCache(t.Context(), filepath.Join(t.TempDir(), "git"))
	if err != nil {
		t.Fatal(err)
	}
	w.do("--git-dir", cache.dir, "fetch", "--keep", w.dir, "topic:refs/pull/7/head")
	if emptied, err := cache.Repair(t.Context()); emptied || err != nil {
		t.Fatalf("a sound cache: %t, %v", emptied, err)
	}
	pattern := filepath.Join(cache.objects, "pack", "*.pack")
	packs, _ := filepath.Glob(pattern)
	if err := errors.Join(os.Chmod(packs[0], 0o600), os.Truncate(packs[0], 100)); err != nil {
		t.Fatal(err)
	}
	emptied, err := cache.Repair(t.Context())
	if packs, _ = filepath.Glob(pattern); !emptied || err != nil || len(packs) > 0 || !cache.exists() {
		t.Errorf("a damaged cache: %t, %v, %q", emptied, err, packs)
	}
}
