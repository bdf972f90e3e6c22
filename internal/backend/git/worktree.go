package git

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// Top returns the root of the work tree.
func (c *Checkout) Top(ctx context.Context) (string, error) {
	return c.git(ctx, "rev-parse", "--show-toplevel")
}

// Untracked returns a file that is the user's own: one that no commit put
// there, by its name, through a link or as part of a submodule. Any other is
// [fs.ErrNotExist].
func (c *Checkout) Untracked(ctx context.Context, path string) ([]byte, error) {
	top, err := c.Top(ctx)
	if err != nil {
		return nil, fs.ErrNotExist
	}
	// It is opened last: a committed link could lead to a file that never ends.
	if _, err := os.Lstat(filepath.Join(top, path)); err != nil {
		return nil, err
	}
	folder, _, _ := strings.Cut(path, "/")
	tracked, err := c.git(ctx, "-c", "core.fsmonitor=false", "ls-files", "-z", "--full-name", "--", ":(top,icase)"+folder)
	if err != nil {
		return nil, err
	}
	for name := range strings.SplitSeq(strings.ToLower(tracked), "\x00") {
		if strings.HasPrefix(strings.ToLower(path)+"/", name+"/") {
			return nil, fs.ErrNotExist
		}
	}
	return os.ReadFile(filepath.Join(top, path))
}
