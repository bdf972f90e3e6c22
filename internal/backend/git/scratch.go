package git

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// ErrNotPlain is a change to a scratch clone that is not to its plain files.
var ErrNotPlain = errors.New("not a plain file")

// A Scratch is a temporary clone in which code may be changed and run. It has a
// .git for the tools that expect one, but pullgate never uses that: its own git
// runs from the repository, so nothing planted there takes effect.
type Scratch struct {
	repo *Repo
	// parent is the commit that the clone's history continues; "" if there is none.
	parent string
	temp   string
	// tree, ignored and settings are as the last Reset left them.
	tree     string
	ignored  []string
	settings map[string]string
	// emptySubmodules are those whose commits the repository lacks.
	emptySubmodules []string
}

// Scratch makes an empty scratch clone. The caller closes it.
func (r *Repo) Scratch(parent string) (*Scratch, error) {
	// Files must come out and go back in byte for byte.
	if err := r.writeAttributes("* -text -ident -filter !eol !working-tree-encoding"); err != nil {
		return nil, err
	}
	temp, err := os.MkdirTemp("", "pullgate-fix-")
	return &Scratch{repo: r, parent: parent, temp: temp}, err
}

// Dir returns the clone's folder.
func (s *Scratch) Dir() string { return filepath.Join(s.temp, "clone") }

// Close deletes the clone, with whatever was made in it.
func (s *Scratch) Close() error { return errors.Join(s.makeWritable(), os.RemoveAll(s.temp)) }

// makeWritable unlocks the folders that a check left read-only, as Go's module cache does.
func (s *Scratch) makeWritable() error {
	return filepath.WalkDir(s.temp, func(path string, entry fs.DirEntry, _ error) error {
		if entry == nil || !entry.IsDir() {
			return nil
		}
		if info, err := entry.Info(); err == nil && info.Mode()&0o700 != 0o700 {
			return os.Chmod(path, info.Mode()|0o700)
		}
		return nil
	})
}

func (s *Scratch) index() string { return filepath.Join(s.temp, "index") }

func (s *Scratch) git(ctx context.Context, args ...string) (string, error) {
	return s.gitIn(ctx, s.Dir(), s.index(), args...)
}

func (s *Scratch) gitIn(ctx context.Context, dir, index string, args ...string) (string, error) {
	return run(ctx, dir, append(s.repo.env(), "GIT_WORK_TREE="+dir, "GIT_INDEX_FILE="+index), "", args...)
}

// checkOut makes a folder's files those of a tree, apart from ignored ones.
func (s *Scratch) checkOut(ctx context.Context, dir, index, tree string) error {
	for _, args := range [][]string{{"read-tree", "--reset", "-u", "--end-of-options", tree}, {"clean", "-ffdq"}} {
		if _, err := s.gitIn(ctx, dir, index, args...); err != nil {
			return err
		}
	}
	return s.checkOutSubmodules(ctx, dir, tree)
}

// Reset makes the clone's files those of a tree. Ignored files stay, so that
// what a check installed or built is there for the next.
func (s *Scratch) Reset(ctx context.Context, tree string) (err error) {
	if err := errors.Join(s.makeWritable(), os.RemoveAll(filepath.Join(s.Dir(), ".git")), os.MkdirAll(s.Dir(), 0o700)); err != nil {
		return err
	}
	s.emptySubmodules = nil
	if err := s.checkOut(ctx, s.Dir(), s.index(), tree); err != nil {
		return err
	}
	if s.ignored, err = s.listIgnored(ctx); err != nil {
		return err
	}
	err = s.makeRepository(ctx, tree)
	s.tree, s.settings = tree, s.readSettings()
	return err
}

func (s *Scratch) listIgnored(ctx context.Context) ([]string, error) {
	out, err := s.git(ctx, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
	return records(out), err
}

func (s *Scratch) makeRepository(ctx context.Context, tree string) error {
	commit, err := s.repo.Commit(ctx, tree, s.parent, "The code to repair", Author{Name: "pullgate", Email: "pullgate@localhost"})
	if err != nil {
		return err
	}
	format := map[int]string{40: "sha1", 64: "sha256"}[len(commit)]
	if _, err := run(ctx, s.Dir(), unconfigured(), "", "init", "--quiet", "--template=", "--object-format="+format); err != nil {
		return err
	}
	// An agent that commits needs a name, which the user may have set only in their own checkout.
	config, configErr := os.ReadFile(filepath.Join(s.Dir(), ".git", "config"))
	config = append(config, "[user]\nname = pullgate\nemail = pullgate@localhost\n[commit]\ngpgSign = false\n"...)
	index, err := os.ReadFile(s.index())
	if err = errors.Join(err, configErr); err != nil {
		return err
	}
	files := map[string][]byte{"HEAD": []byte(commit + "\n"), "index": index, "config": config, "objects/info/alternates": []byte(filepath.Join(s.repo.dir, "objects") + "\n")}
	if shallow, err := os.ReadFile(filepath.Join(s.repo.dir, "shallow")); err == nil {
		files["shallow"] = shallow
	}
	for name, content := range files {
		err = errors.Join(err, os.WriteFile(filepath.Join(s.Dir(), ".git", name), content, 0o600))
	}
	return err
}

// readSettings returns the files in .git, except those that ordinary git commands change.
func (s *Scratch) readSettings() map[string]string {
	settings, root := map[string]string{}, os.DirFS(filepath.Join(s.Dir(), ".git"))
	_ = fs.WalkDir(root, ".", func(path string, entry fs.DirEntry, err error) error { // An error shows as a difference.
		ordinary := slices.Contains([]string{"objects", "refs", "logs", "index", "packed-refs", "COMMIT_EDITMSG", "AUTO_MERGE"}, path) || strings.HasSuffix(path, "HEAD")
		switch {
		case err != nil:
			return err
		case ordinary && entry.IsDir():
			return fs.SkipDir
		case !ordinary && !entry.IsDir():
			content, _ := fs.ReadFile(root, path)
			settings[path] = string(content)
		}
		return nil
	})
	return settings
}

// Record returns the tree of the clone's files as they are now. It deletes
// ignored files that are new, since no patch would carry them.
func (s *Scratch) Record(ctx context.Context) (string, error) {
	if err := s.makeWritable(); err != nil {
		return "", err
	}
	if !maps.Equal(s.settings, s.readSettings()) {
		return "", fmt.Errorf("it changed .git, which is %w", ErrNotPlain)
	}
	if err := s.dropNewIgnored(ctx); err != nil {
		return "", err
	}
	if _, err := s.git(ctx, "add", "--all"); err != nil {
		return "", fmt.Errorf("it left something that is %w (%w)", ErrNotPlain, err)
	}
	out, err := s.git(ctx, "write-tree")
	tree := strings.TrimSpace(out)
	if err == nil {
		out, err = s.repo.git(ctx, "diff-tree", "-r", "-z", "--no-renames", s.tree, tree)
	}
	for pair := range slices.Chunk(records(out), 2) {
		// Each entry starts with the old and the new mode.
		if modes := pair[0][:min(len(pair[0]), len(":100644 100644"))]; strings.Contains(modes, "120000") || strings.Contains(modes, "160000") {
			return "", fmt.Errorf("it changed %s, which is a link or a submodule and %w", pair[len(pair)-1], ErrNotPlain)
		}
	}
	return tree, err
}

func (s *Scratch) dropNewIgnored(ctx context.Context) error {
	ignored, err := s.listIgnored(ctx)
	for _, path := range ignored {
		if _, known := slices.BinarySearch(s.ignored, path); !known {
			err = errors.Join(err, s.inRoot(func(root *os.Root) error { return root.RemoveAll(strings.TrimSuffix(path, "/")) }))
		}
	}
	return err
}

// Write replaces or creates a file. No path or link leads it out of the clone.
func (s *Scratch) Write(path, text string) error {
	return s.inRoot(func(root *os.Root) error {
		if info, err := root.Lstat(path); err == nil && !info.Mode().IsRegular() {
			return fmt.Errorf("%s is %w", path, ErrNotPlain)
		}
		return errors.Join(root.MkdirAll(filepath.Dir(path), 0o755), root.WriteFile(path, []byte(text), 0o644))
	})
}

// Remove deletes a file.
func (s *Scratch) Remove(path string) error {
	return s.inRoot(func(root *os.Root) error { return root.Remove(path) })
}

func (s *Scratch) inRoot(do func(*os.Root) error) error {
	root, err := os.OpenRoot(s.Dir())
	if err != nil {
		return err
	}
	defer root.Close()
	return do(root)
}

// WithoutRepoEnv returns an environment without the variables that would point git,
// run in a scratch clone, at the user's own repository, as they do inside a hook.
func WithoutRepoEnv(env []string) []string {
	return slices.DeleteFunc(env, func(variable string) bool {
		return hasAnyPrefix(variable, "GIT_DIR=", "GIT_WORK_TREE=", "GIT_INDEX_FILE=", "GIT_COMMON_DIR=", "GIT_OBJECT_DIRECTORY=", "GIT_PREFIX=", "PWD=", "OLDPWD=")
	})
}
