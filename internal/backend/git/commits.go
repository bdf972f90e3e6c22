package git

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"strings"

	"pullgate/internal/diff"
)

// Commit resolves a branch, tag or commit that the user named. A branch that
// exists only on origin is found there.
func (c *Checkout) Commit(ctx context.Context, name string) (string, error) {
	for _, revision := range []string{name, "refs/remotes/origin/" + name} {
		if id, err := c.git(ctx, "rev-parse", "--verify", "--quiet", "--end-of-options", revision+"^{commit}"); err == nil && isObjectID(id) {
			return id, nil
		}
	}
	return "", fmt.Errorf("this checkout has no branch or commit called %q", name)
}

// MergeBase returns the commit at which head forked from base.
func (r *Repo) MergeBase(ctx context.Context, base, head string) (string, error) {
	out, err := r.git(ctx, "merge-base", "--end-of-options", base, head)
	if err != nil {
		return "", fmt.Errorf("the two commits share no history here; a shallow clone needs `git fetch --unshallow` (%w)", err)
	}
	return strings.TrimSpace(out), nil
}

// Diff returns the patch from one commit or tree to another.
func (r *Repo) Diff(ctx context.Context, from, to string) (string, error) {
	patch, err := r.git(ctx, "diff-tree", "-r", "--patch", "--find-renames", "--no-ext-diff", "--no-textconv", "--end-of-options", from, to)
	if errors.Is(err, errTooMuchOutput) {
		return "", diff.ErrDiffTooLarge
	}
	return patch, err
}

// Paths lists the files of a commit or tree.
func (r *Repo) Paths(ctx context.Context, tree string) ([]string, error) {
	out, err := r.git(ctx, "ls-tree", "-r", "-z", "--name-only", "--end-of-options", tree)
	return records(out), err
}

// Head returns the commit that is checked out, or "" before the first.
func (c *Checkout) Head(ctx context.Context) (string, error) {
	id, err := c.git(ctx, "rev-parse", "--verify", "--quiet", "HEAD")
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.ExitCode() == 1 {
		return "", nil
	}
	return id, err
}
