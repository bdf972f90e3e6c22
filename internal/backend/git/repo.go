package git

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"pullgate/internal/diff"
)

// A Repo is a temporary bare repository in which commits can be read safely.
type Repo struct {
	dir   string
	blobs blobReader
}

// TempRepo returns a store that sees the checkout's objects. The caller closes it.
func (c *Checkout) TempRepo(ctx context.Context) (*Repo, error) {
	dir, err := os.MkdirTemp("", "pullgate-store-")
	if err != nil {
		return nil, err
	}
	store := &Repo{dir: dir}
	if err := store.borrow(ctx, c); err != nil {
		return nil, errors.Join(err, store.Close())
	}
	return store, nil
}

func (s *Repo) borrow(ctx context.Context, from *Checkout) error {
	if _, err := run(ctx, s.dir, unconfigured(), "", "init", "--quiet", "--bare", "--template=", "--object-format="+from.format); err != nil {
		return err
	}
	if err := s.configure(); err != nil {
		return err
	}
	// A shallow clone's history ends where this file says.
	if shallow, err := os.ReadFile(filepath.Join(from.gitDir, "shallow")); err == nil {
		if err := os.WriteFile(filepath.Join(s.dir, "shallow"), shallow, 0o600); err != nil {
			return err
		}
	}
	return os.WriteFile(filepath.Join(s.dir, "objects", "info", "alternates"), []byte(from.objects+"\n"), 0o600)
}

// configure keeps git from reading very large files whole, and attributes from hiding any.
func (s *Repo) configure() error {
	config, err := os.OpenFile(filepath.Join(s.dir, "config"), os.O_APPEND|os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(config, "[core]\n\tbigFileThreshold = %d\n", diff.MaxFileSize)
	return errors.Join(err, config.Close(), os.Mkdir(filepath.Join(s.dir, "info"), 0o700), s.writeAttributes(""))
}

// writeAttributes sets the attributes that outrank those of any tree.
func (s *Repo) writeAttributes(own string) error {
	return os.WriteFile(filepath.Join(s.dir, "info", "attributes"), []byte(own+"\n* !diff\n"), 0o600)
}

// Dir returns the store's folder, a bare repository with no refs.
func (s *Repo) Dir() string { return s.dir }

// Close deletes the store.
func (s *Repo) Close() error {
	s.blobs.close()
	return os.RemoveAll(s.dir)
}

func (s *Repo) env() []string {
	return append(offline(unconfigured()), "GIT_DIR="+s.dir, "XDG_CONFIG_HOME="+s.dir)
}

func (s *Repo) git(ctx context.Context, args ...string) (string, error) {
	return s.gitWithInput(ctx, "", args...)
}

func (s *Repo) gitWithInput(ctx context.Context, input string, args ...string) (string, error) {
	return run(ctx, s.dir, s.env(), input, args...)
}

// Has reports whether the store can read a commit.
func (s *Repo) Has(ctx context.Context, commit string) bool {
	if !isObjectID(commit) {
		return false
	}
	_, err := s.git(ctx, "cat-file", "-e", commit+"^{commit}")
	return err == nil
}

// Conflicts returns the files in which two commits conflict.
func (s *Repo) Conflicts(ctx context.Context, base, head string) ([]string, error) {
	if !isObjectID(base) || !isObjectID(head) {
		return nil, fmt.Errorf("%q and %q are not both commits", base, head)
	}
	out, err := s.git(ctx, "merge-tree", "--write-tree", "--name-only", "--no-messages", "-z", base, head)
	// git exits 1 for conflicts and for a bad commit alike; only a merge prints a tree.
	fields := records(out)
	if len(fields) == 0 || !isObjectID(fields[0]) {
		return nil, fmt.Errorf("the commits could not be merged here: %w", err)
	}
	return fields[1:], nil
}
