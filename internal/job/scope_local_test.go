package job_test

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"pullgate/internal/diff"
	"pullgate/internal/source"
)

func TestARangeHasOnlyTheBranchsCommitsUnderTheBasesRules(t *testing.T) {
	d := newCheckout(t, texts{"a.go": "one\n", "AGENTS.md": "old\n"})
	head := d.commit(texts{"a.go": "two\n", ".pullgate.yml": "review:\n  max_rounds: 9\n"})
	d.git("switch", "main")
	d.commit(texts{"AGENTS.md": "new\n", ".pullgate.yml": "review:\n  max_rounds: 2\n"})
	d.git("switch", "topic")
	d.write(texts{"a.go": "uncommitted\n"})
	opened := d.want(source.Scope{Base: "main"}, ".pullgate.yml +2 -0", "a.go +1 -1")
	d.wantText(opened.Change.Head, "a.go", "two\n")
	d.wantText(opened.Change.Base, "AGENTS.md", "new\n")
	if opened.Change.Commit != head || opened.Policy.Review.MaxRounds != 2 || opened.Pull != nil {
		t.Errorf("at %s with %d rounds", opened.Change.Commit, opened.Policy.Review.MaxRounds)
	}
}

func TestANamedBaseIsTheTwinThatSharesMost(t *testing.T) {
	for _, ahead := range []string{"refs/remotes/origin/main", "refs/heads/main"} {
		d := newCheckout(t, nil)
		d.git("update-ref", "refs/remotes/origin/main", "main")
		d.git("update-ref", ahead, d.commit(texts{"theirs.go": "x\n"}))
		d.commit(texts{"ours.go": "x\n"})
		d.want(source.Scope{Base: "main"}, "ours.go +1 -0")
	}
}

func TestBadScopes(t *testing.T) {
	d := newCheckout(t, nil)
	d.commit(texts{"a.go": "x\n"})
	d.wantError(source.Scope{Base: "--output=stolen"}, "no branch or commit")
	d.wantError(source.Scope{Base: "main", Staged: true}, "only one")
	d.wantError(source.Scope{Diff: new("hello\n")}, "not a unified diff")
	d.git("update-ref", "refs/heads/--all", "main")
	d.want(source.Scope{Base: "--all"}, "a.go +1 -0")

	origin := d.dir
	d.dir = t.TempDir()
	d.wantError(source.Scope{Base: "main"}, "not in a git checkout")
	d.git("clone", "--depth=1", "--no-single-branch", "file://"+origin, ".")
	d.wantError(source.Scope{Base: "main"}, "--unshallow")
}

func TestNoSettingOrAttributeChangesTheDiffOrRunsAnything(t *testing.T) {
	d := newCheckout(t, texts{"a.go": "one\n"})
	d.commit(texts{".gitattributes": "* binary diff=own\n", "a.go": "two\n", "-x \"ü\"\n:*.go": "x\n"})
	d.write(texts{"b.go": "x\n"})
	d.git("add", "b.go")
	d.write(texts{"a.go": "three\n"})
	marker, program := filepath.Join(d.home, "ran"), filepath.Join(d.home, "post-index-change")
	d.must(os.WriteFile(program, []byte("#!/bin/sh\ntouch "+marker+"\n"), 0o700))
	for key, value := range (texts{
		"diff.external": program, "diff.own.textconv": program, "core.fsmonitor": program, "core.hooksPath": d.home, "core.pager": program,
		"gpg.program": program, "log.showSignature": "true", "diff.noprefix": "true", "color.ui": "always", "core.quotepath": "false", "diff.context": "0", "grep.column": "true",
	}) {
		d.git("config", key, value)
		d.git("config", "--global", key, value)
	}
	t.Setenv("GIT_EXTERNAL_DIFF", program)
	opened := d.want(source.Scope{Base: "main"}, "-x \"ü\"\n:*.go +1 -0", ".gitattributes +1 -0", "a.go +1 -1")
	if found, err := opened.Change.Head.Search(t.Context(), diff.Query{Words: []string{"two"}}); len(found) != 1 || found[0].Text != "two" {
		t.Errorf("found %v: %v", found, err)
	}
	d.want(source.Scope{}, "-x \"ü\"\n:*.go +1 -0", ".gitattributes +1 -0", "a.go +1 -1")
	d.want(source.Scope{Staged: true}, "b.go +1 -0")
	d.want(source.Scope{Worktree: true}, "a.go +1 -1", "b.go +1 -0")
	if _, err := os.Stat(marker); err == nil {
		t.Error("a configured program ran")
	}
}

func TestTextThatGitCallsBinaryIsStillCompared(t *testing.T) {
	utf16 := func(text string) string { return "\xff\xfe" + strings.Join(strings.Split(text, ""), "\x00") + "\x00" }
	d := newCheckout(t, texts{"wide.ps1": utf16("one\r\ntwo\r\n")})
	d.commit(texts{
		"wide.ps1": utf16("one\r\nthree\r\n"), "nul.js": "// \x00\nsteal()\n", "logo.png": "\x89PNG\x00\x00\x01",
		"huge.sql": strings.Repeat("x", diff.MaxFileSize+1),
	})
	opened := d.want(source.Scope{Base: "main"}, "huge.sql unread", "logo.png binary", "nul.js +2 -0", "wide.ps1 +1 -1")
	if _, err := opened.Change.Head.Read(t.Context(), "huge.sql"); !errors.Is(err, diff.ErrTooLarge) {
		t.Errorf("got %v", err)
	}
	d.wantText(opened.Change.Head, "wide.ps1", "one\nthree\n")
	if opened.Change.Files[3].Anchorable(2, 2) {
		t.Error("GitHub shows no line of a binary file")
	}
}

func TestLinksAndSubmodulesAreChangesButNotFiles(t *testing.T) {
	d := newCheckout(t, texts{"dir/a.go": "x\n"})
	d.must(os.Symlink(filepath.Join(d.home, ".gitconfig"), filepath.Join(d.dir, "link")))
	d.git("init", "inner")
	d.git("-C", "inner", "commit", "--allow-empty", "--message", "Inner")
	d.commit(nil)
	opened := d.want(source.Scope{Base: "main"}, "inner +1 -0", "link +1 -0")
	for _, path := range []string{"link", "inner", "dir", "../x"} {
		if _, err := opened.Change.Head.Read(t.Context(), path); !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("%s: %v", path, err)
		}
	}
	d.git("init", "untracked")
	d.git("-C", "inner", "commit", "--allow-empty", "--message", "More")
	d.must(os.RemoveAll(filepath.Join(d.dir, "dir")))
	d.must(os.Symlink(d.home, filepath.Join(d.dir, "dir")))
	d.want(source.Scope{Worktree: true}, "dir +1 -0", "dir/a.go +0 -1", "inner +1 -1")
}

func TestUncommittedWork(t *testing.T) {
	d := emptyCheckout(t)
	d.git("init")
	d.want(source.Scope{Staged: true})
	d.write(texts{"staged.go": "one\n", "later.go": "x\n", ".gitignore": "*.log\n"})
	d.git("add", "staged.go", ".gitignore")
	d.git("add", "--intent-to-add", "later.go")
	d.git("update-index", "--split-index")
	d.write(texts{"staged.go": "one\ntwo\n", "sub/new.go": "x\n", "a.log": "x", "mine": "x", "global": "x", ".git/info/exclude": "mine\n"})
	d.must(os.MkdirAll(filepath.Join(d.home, ".config", "git"), 0o700))
	d.must(os.WriteFile(filepath.Join(d.home, ".config", "git", "ignore"), []byte("global\n"), 0o600))
	d.want(source.Scope{Staged: true}, ".gitignore +1 -0", "staged.go +1 -0")
	d.want(source.Scope{Worktree: true}, ".gitignore +1 -0", "later.go +1 -0", "staged.go +2 -0", "sub/new.go +1 -0")

	d.commit(nil)
	d.must(os.Remove(filepath.Join(d.dir, "later.go")))
	d.write(texts{"later.go/inside.go": "y\n"})
	d.dir = filepath.Join(d.dir, "sub")
	d.want(source.Scope{Staged: true})
	d.want(source.Scope{Worktree: true}, "later.go +0 -1", "later.go/inside.go +1 -0")
}

func TestAConflictedMerge(t *testing.T) {
	d := newCheckout(t, texts{"a.go": "one\n"})
	d.commit(texts{"a.go": "ours\n"})
	d.git("switch", "main")
	d.commit(texts{"a.go": "theirs\n"})
	d.git("read-tree", "-m", "main^", "main", "topic")
	d.write(texts{"a.go": "both\n"})
	d.wantError(source.Scope{Staged: true}, "resolve the conflicts")
	d.want(source.Scope{Worktree: true}, "a.go +1 -1")
}

func TestConvertedCheckoutsDoNotLookChanged(t *testing.T) {
	pointer := fmt.Sprintf("version https://git-lfs.github.com/spec/v1\noid sha256:%x\nsize 5\n", sha256.Sum256([]byte("large")))
	d := newCheckout(t, texts{
		".gitattributes": "*.bin filter=lfs -text\n*.key filter=crypt\n*.go filter=invented\n",
		"same.go":        "a\nb\n", "edited.go": "a\nb\n", "same.bin": pointer, "edited.bin": pointer, "api.key": "cipher\n",
	})
	marker := filepath.Join(d.home, "ran")
	d.git("config", "core.autocrlf", "true")
	d.git("config", "filter.lfs.process", "touch "+marker)
	d.git("config", "filter.crypt.clean", "touch "+marker)
	d.write(texts{"same.go": "a\r\nb\r\n", "edited.go": "a\r\nc\r\n", "same.bin": "large", "edited.bin": "small", "api.key": "plain text\n"})
	opened := d.want(source.Scope{Worktree: true}, "api.key unread", "edited.bin +1 -1", "edited.go +1 -1")
	d.wantText(opened.Change.Head, "api.key", "cipher\n")
	if _, err := os.Stat(marker); err == nil {
		t.Error("a filter ran")
	}
}

func TestAnEditAsNewAsTheIndexIsSeen(t *testing.T) {
	d, moment := newCheckout(t, nil), time.Now().Add(-time.Hour)
	d.git("config", "core.trustctime", "false")
	backdate := func(name string) { d.must(os.Chtimes(filepath.Join(d.dir, name), moment, moment)) }
	d.write(texts{"a.go": "one\n"})
	backdate("a.go")
	d.commit(nil)
	d.write(texts{"a.go": "two\n"})
	backdate("a.go")
	backdate(".git/index")
	d.want(source.Scope{Worktree: true}, "a.go +1 -1")
}

func TestTheBaseIsNeverGuessed(t *testing.T) {
	const release = "review:\n  base_branch: release\n"
	forget := func(d *checkout) { d.git("reflog", "expire", "--expire=all", "--all") }
	for name, test := range map[string]struct {
		onMain, onTopic texts
		arrange         func(*checkout)
		want            string
		offered         []string
	}{
		"the only other branch": {arrange: forget, want: "main"},
		"twins are one": {want: "main", arrange: func(d *checkout) {
			d.git("update-ref", "refs/remotes/origin/main", "main")
			d.git("update-ref", "refs/remotes/origin/topic", "topic")
			forget(d)
		}},
		"the reflog names it": {want: "release", arrange: func(d *checkout) {
			d.git("branch", "release", "main")
			d.git("switch", "--create", "next", "release")
		}},
		"two hold the fork point": {offered: []string{"main", "release"}, arrange: func(d *checkout) { d.git("branch", "release", "main") }},
		"a copy is no parent": {offered: []string{"backup", "main"}, arrange: func(d *checkout) {
			d.git("branch", "backup")
			forget(d)
		}},
		"the policy names it": {onMain: texts{".pullgate.yml": release}, want: "release", arrange: func(d *checkout) { d.git("branch", "release", "main") }},
		"the branch's own policy does not": {onTopic: texts{".pullgate.yml": release}, offered: []string{"main", "release"},
			arrange: func(d *checkout) { d.git("branch", "release", "main") }},
		"a detached head": {want: "main", arrange: func(d *checkout) {
			d.git("switch", "--detach")
			d.git("branch", "-D", "topic")
		}},
	} {
		t.Run(name, func(t *testing.T) {
			d := newCheckout(t, test.onMain)
			d.commit(test.onTopic)
			test.arrange(d)
			if test.offered != nil {
				d.wantError(source.Scope{}, append(test.offered, "--base")...)
			}
			var offered []string
			_, err := d.try(source.Scope{AskBase: func(candidates []string) (string, error) {
				offered = candidates
				return "main", nil
			}})
			if err != nil || !slices.Equal(offered, test.offered) || test.want != "" && !strings.Contains(d.told.String(), "comparing with "+test.want) {
				t.Errorf("offered %q and said %s: %v", offered, &d.told, err)
			}
		})
	}
}

func TestADiffUsesTheCheckoutOnlyWhereItFits(t *testing.T) {
	const patch = "--- a/a.go\n+++ b/a.go\n@@ -2,1 +2,2 @@\n two\n+three\n--- /dev/null\n+++ b/new.go\n@@ -0,0 +1 @@\n+new\n"
	for name, test := range map[string]struct {
		has  string
		fits bool
	}{"old side": {"one\ntwo\n", true}, "new side": {"one\ntwo\nthree\n", true}, "neither": {"else\n", false}, "no checkout": {}} {
		t.Run(name, func(t *testing.T) {
			d := emptyCheckout(t)
			if test.has != "" {
				d = newCheckout(t, texts{"a.go": test.has, "caller.go": "three\n"})
			}
			opened := d.want(source.Scope{Diff: new(patch)}, "a.go +1 -0", "new.go +1 -0")
			head := opened.Change.Head
			d.wantText(head, "new.go", "new\n")
			found, searchErr := head.Search(t.Context(), diff.Query{Words: []string{"three"}})
			if test.fits {
				d.wantText(head, "a.go", "one\ntwo\nthree\n")
				if len(found) != 2 || searchErr != nil || opened.Notes != nil {
					t.Errorf("found %v, noted %q: %v", found, opened.Notes, searchErr)
				}
			} else if _, err := head.Read(t.Context(), "a.go"); !errors.Is(err, diff.ErrPartialTree) || !errors.Is(searchErr, diff.ErrPartialTree) || len(found) > 0 {
				t.Errorf("found %v: %v, %v", found, err, searchErr)
			}
		})
	}
}
