package git

import (
	"context"
	"fmt"
	"strconv"
	"strings"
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
func (s *Store) MergeBase(ctx context.Context, base, head string) (string, error) {
	out, err := s.git(ctx, "merge-base", "--end-of-options", base, head)
	if err != nil {
		return "", fmt.Errorf("the two commits share no history here; a shallow clone needs `git fetch --unshallow` (%w)", err)
	}
	return strings.TrimSpace(out), nil
}

// Diff returns the patch from one commit or tree to another.
func (s *Store) Diff(ctx context.Context, from, to string) (string, error) {
	return s.git(ctx, "diff-tree", "-r", "--patch", "--find-renames", "--no-ext-diff", "--no-textconv", "--end-of-options", from, to)
}

// Paths lists the files of a commit or tree.
func (s *Store) Paths(ctx context.Context, tree string) ([]string, error) {
	out, err := s.git(ctx, "ls-tree", "-r", "-z", "--name-only", "--end-of-options", tree)
	return strings.FieldsFunc(out, func(r rune) bool { return r == 0 }), err
}

// ReadFiles returns those of the paths that are files in a commit or tree. A
// file that the tree names but a partial clone lacks is an error, not absent.
func (s *Store) ReadFiles(ctx context.Context, tree string, paths []string) (map[string][]byte, error) {
	listing, err := s.git(ctx, "ls-tree", "-r", "-z", "--end-of-options", tree)
	if err != nil {
		return nil, err
	}
	blobs := map[string]string{}
	for entry := range strings.SplitSeq(listing, "\x00") {
		about, path, _ := strings.Cut(entry, "\t")
		if _, id, ok := strings.Cut(about, " blob "); ok {
			blobs[path] = id
		}
	}
	var found, ids []string
	for _, path := range paths {
		if id, ok := blobs[path]; ok {
			found, ids = append(found, path), append(ids, id+"\n")
		}
	}
	out, err := s.gitWithInput(ctx, strings.Join(ids, ""), "cat-file", "--batch")
	if err != nil {
		return nil, err
	}
	files := make(map[string][]byte, len(found))
	for _, path := range found {
		header, rest, _ := strings.Cut(out, "\n")
		size, err := strconv.Atoi(header[strings.LastIndexByte(header, ' ')+1:])
		if err != nil || size >= len(rest) {
			return nil, fmt.Errorf("this checkout lacks the content of %s", path)
		}
		files[path], out = []byte(rest[:size]), rest[size+1:]
	}
	return files, nil
}
