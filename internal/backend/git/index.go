package git

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// This file makes trees of uncommitted work. It works on a copy of the user's
// index, whose record of each file's size and time saves reading the unchanged ones.

// Staged writes the checkout's index as a tree, and returns its id.
func (r *Repo) Staged(ctx context.Context, from *Checkout) (string, error) {
	if err := r.copyIndex(ctx, from); err != nil {
		return "", err
	}
	return r.writeTree(ctx)
}

// Worktree writes the checkout's files as a tree, with those that are neither
// tracked nor ignored. It withholds the changed files that the user's git would
// pass through a filter: they may be the plain text of encrypted ones.
func (r *Repo) Worktree(ctx context.Context, from *Checkout) (id string, withheld []string, err error) {
	work, err := r.attach(ctx, from)
	if err != nil {
		return "", nil, err
	}
	changed, err := work.git(ctx, "", "ls-files", "-z", "--modified", "--others", "--exclude-standard")
	if err != nil {
		return "", nil, err
	}
	attributes, err := work.git(ctx, changed, "check-attr", "-z", "--stdin", "filter")
	if err != nil {
		return "", nil, err
	}
	var plain []string
	for record := range slices.Chunk(strings.Split(attributes, "\x00"), 3) {
		if len(record) < 3 || strings.HasSuffix(record[0], "/") {
			continue // The end, or another repository inside this one.
		}
		path, filter := record[0], record[2]
		switch {
		case !work.filters(path, filter):
			plain = append(plain, path)
		case filter != "lfs":
			withheld = append(withheld, path)
		default:
			if err := work.addPointer(ctx, path); err != nil {
				return "", nil, err
			}
		}
	}
	if err := work.add(ctx, plain); err != nil {
		return "", nil, err
	}
	id, err = r.writeTree(ctx)
	return id, slices.Compact(withheld), err
}

func (r *Repo) writeTree(ctx context.Context) (string, error) {
	id, err := r.git(ctx, "write-tree", "--missing-ok")
	if err != nil && strings.Contains(err.Error(), "unmerged") {
		return "", errors.New("the index has unmerged files: resolve the conflicts first")
	}
	return strings.TrimSpace(id), err
}

func (r *Repo) copyIndex(ctx context.Context, from *Checkout) error {
	// In a hook, git names a temporary index through the environment.
	out, err := from.git(ctx, "rev-parse", "--path-format=absolute", "--git-path", "index", "--git-dir")
	if err != nil {
		return err
	}
	index, gitDir, _ := strings.Cut(out, "\n")
	err = copyFile(index, filepath.Join(r.dir, "index"))
	parts, _ := fs.Glob(os.DirFS(gitDir), "sharedindex.*")
	for _, part := range parts {
		err = errors.Join(err, copyFile(filepath.Join(gitDir, part), filepath.Join(r.dir, part)))
	}
	return err
}

// copyFile copies a file if it exists, with its time: git trusts no entry that is as new as its index.
func copyFile(from, to string) error {
	info, err := os.Stat(from)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	data, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	return cmp.Or(os.WriteFile(to, data, 0o600), os.Chtimes(to, info.ModTime(), info.ModTime()))
}

// A workTree is the user's files, seen from a repository.
type workTree struct {
	repo     *Repo
	top      string
	env      []string
	settings map[string]string
}

// attach carries over only the settings that say how files were checked out and which are ignored.
func (r *Repo) attach(ctx context.Context, from *Checkout) (*workTree, error) {
	top, err := from.Top(ctx)
	if err != nil {
		return nil, err
	}
	listing, err := from.git(ctx, "config", "-z", "--list")
	if err != nil {
		return nil, err
	}
	work := &workTree{repo: r, top: top, settings: parseSettings(listing)}
	home := filepath.Join(cmp.Or(os.Getenv("XDG_CONFIG_HOME"), "~/.config"), "git")
	carried := map[string]string{
		"core.untrackedcache": "false", "core.safecrlf": "false",
		"core.excludesfile": filepath.Join(home, "ignore"), "core.attributesfile": filepath.Join(home, "attributes"),
	}
	for _, key := range []string{"autocrlf", "eol", "filemode", "symlinks", "ignorecase", "precomposeunicode", "excludesfile", "attributesfile"} {
		if value, ok := work.settings["core."+key]; ok {
			carried["core."+key] = value
		}
	}
	work.env = append(configured(r.env(), carried), "GIT_WORK_TREE="+top)
	own, _ := os.ReadFile(filepath.Join(from.gitDir, "info", "attributes"))
	return work, errors.Join(r.copyIndex(ctx, from), r.writeAttributes(string(own)),
		copyFile(filepath.Join(from.gitDir, "info", "exclude"), filepath.Join(r.dir, "info", "exclude")))
}

func (w *workTree) git(ctx context.Context, input string, args ...string) (string, error) {
	return run(ctx, w.top, w.env, input, args...)
}

// filters reports whether the user's git would run a filter on a file.
func (w *workTree) filters(path, filter string) bool {
	return w.settings["filter."+filter+".clean"]+w.settings["filter."+filter+".process"] != "" && w.mode(path).IsRegular()
}

// mode returns a file's mode. One that is gone, or that lies behind a link, is irregular.
func (w *workTree) mode(path string) fs.FileMode {
	info, err := os.Lstat(filepath.Join(w.top, path))
	if parent := filepath.Dir(path); err != nil || parent != "." && !w.mode(parent).IsDir() {
		return fs.ModeIrregular
	}
	return info.Mode()
}

// add brings paths up to date. `git add` would start git in each submodule, with its own settings.
func (w *workTree) add(ctx context.Context, paths []string) error {
	var gone, present strings.Builder
	// In this order a file is gone before a folder takes its name.
	for _, path := range slices.Compact(slices.Sorted(slices.Values(paths))) {
		if w.mode(path).Type()&^(fs.ModeDir|fs.ModeSymlink) != 0 {
			gone.WriteString(path + "\x00")
		} else {
			present.WriteString(path + "\x00")
		}
	}
	if _, err := w.git(ctx, gone.String(), "update-index", "--force-remove", "-z", "--stdin"); err != nil {
		return err
	}
	_, err := w.git(ctx, present.String(), "update-index", "--add", "--remove", "--replace", "-z", "--stdin")
	return err
}

// addPointer adds what Git LFS would: a pointer to the file's content.
func (w *workTree) addPointer(ctx context.Context, path string) error {
	const version = "version https://git-lfs.github.com/spec/v1\n"
	file, err := os.Open(filepath.Join(w.top, path))
	if err != nil {
		return err
	}
	start, sum := make([]byte, len(version)), sha256.New()
	_, _ = file.ReadAt(start, 0) // A shorter file is no pointer.
	size, err := io.Copy(sum, file)
	if err := errors.Join(err, file.Close()); err != nil {
		return err
	}
	if size == 0 || string(start) == version {
		return w.add(ctx, []string{path})
	}
	blob, err := w.repo.write(ctx, fmt.Sprintf("%soid sha256:%x\nsize %d\n", version, sum.Sum(nil), size))
	if err != nil {
		return err
	}
	mode := "100644"
	if w.mode(path)&0o100 != 0 && w.settings["core.filemode"] != "false" {
		mode = "100755"
	}
	_, err = w.git(ctx, mode+" "+blob+"\t"+path+"\x00", "update-index", "-z", "--index-info")
	return err
}
