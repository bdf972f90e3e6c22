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

// TempRepo returns a temporary repository that can read the checkout's objects. The caller
// closes it.
func (c *Checkout) TempRepo(ctx context.Context) (*Repo, error) {
	dir, err := os.MkdirTemp("", "pullgate-store-")
	if err != nil {
		return nil, err
	}
	repo := &Repo{dir: dir}
	if err := repo.init(ctx, c); err != nil {
		return nil, errors.Join(err, repo.Close())
	}
	return repo, nil
}

func (r *Repo) init(ctx context.Context, from *Checkout) error {
	if _, err := run(ctx, r.dir, unconfigured(), "", "init", "--quiet", "--bare", "--template=", "--object-format="+from.format); err != nil {
		return err
	}
	if err := r.configure(); err != nil {
		return err
	}
	// A shallow clone's history ends where this file says.
	if shallow, err := os.ReadFile(filepath.Join(from.gitDir, "shallow")); err == nil {
		if err := os.WriteFile(filepath.Join(r.dir, "shallow"), shallow, 0o600); err != nil {
			return err
		}
	}
	return os.WriteFile(filepath.Join(r.dir, "objects", "info", "alternates"), []byte(from.objects+"\n"), 0o600)
}

// configure stops git from loading very large files whole, and stops attributes from marking a
// file as binary.
func (r *Repo) configure() error {
	config, err := os.OpenFile(filepath.Join(r.dir, "config"), os.O_APPEND|os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(config, "[core]\n\tbigFileThreshold = %d\n", diff.MaxFileSize)
	return errors.Join(err, config.Close(), os.Mkdir(filepath.Join(r.dir, "info"), 0o700), r.writeAttributes(""))
}

// writeAttributes sets the attributes that outrank those of any tree.
func (r *Repo) writeAttributes(own string) error {
	return os.WriteFile(filepath.Join(r.dir, "info", "attributes"), []byte(own+"\n* !diff\n"), 0o600)
}

// Dir returns the repository's folder, a bare repository with no refs.
func (r *Repo) Dir() string { return r.dir }

// Close deletes the repository.
func (r *Repo) Close() error {
	r.blobs.close()
	return os.RemoveAll(r.dir)
}

func (r *Repo) env() []string {
	return append(offline(unconfigured()), "GIT_DIR="+r.dir, "XDG_CONFIG_HOME="+r.dir)
}

func (r *Repo) git(ctx context.Context, args ...string) (string, error) {
	return r.gitWithInput(ctx, "", args...)
}

func (r *Repo) gitWithInput(ctx context.Context, input string, args ...string) (string, error) {
	return run(ctx, r.dir, r.env(), input, args...)
}

// Has reports whether the repository can read a commit.
func (r *Repo) Has(ctx context.Context, commit string) bool {
	if !isObjectID(commit) {
		return false
	}
	_, err := r.git(ctx, "cat-file", "-e", commit+"^{commit}")
	return err == nil
}

// Conflicts returns the files in which two commits conflict.
func (r *Repo) Conflicts(ctx context.Context, base, head string) ([]string, error) {
	if !isObjectID(base) || !isObjectID(head) {
		return nil, fmt.Errorf("%q and %q are not both commits", base, head)
	}
	out, err := r.git(ctx, "merge-tree", "--write-tree", "--name-only", "--no-messages", "-z", base, head)
	// git exits 1 for conflicts and for a bad commit alike; only a merge prints a tree.
	fields := records(out)
	if len(fields) == 0 || !isObjectID(fields[0]) {
		return nil, fmt.Errorf("the commits could not be merged here: %w", err)
	}
	return fields[1:], nil
}
