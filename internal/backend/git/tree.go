package git

import (
	"context"
	"io/fs"
	"maps"
	"slices"
	"strings"
)

// A Tree is the regular files of a commit or tree: no links and no submodules.
// It is a [diff.Tree], and lasts until its repository is closed.
type Tree struct {
	repo  *Repo
	id    string
	paths []string
	blobs map[string]string
	// links holds the blobs of symbolic links, which only [Repo.ReadFilesAndLinks] shows.
	links map[string]string
}

// Tree lists a commit or tree.
func (r *Repo) Tree(ctx context.Context, id string) (*Tree, error) {
	listing, err := r.git(ctx, "ls-tree", "-r", "-z", "--end-of-options", id)
	if err != nil {
		return nil, err
	}
	tree := &Tree{repo: r, id: id, blobs: map[string]string{}, links: map[string]string{}}
	for _, entry := range records(listing) {
		about, path, _ := strings.Cut(entry, "\t")
		// A crafted tree can hold a name such as "..".
		if mode, blob, _ := strings.Cut(about, " blob "); strings.HasPrefix(mode, "100") && fs.ValidPath(strings.ToValidUTF8(path, "_")) {
			tree.paths, tree.blobs[path] = append(tree.paths, path), blob
		} else if mode == "120000" {
			tree.links[path] = blob
		}
	}
	slices.Sort(tree.paths)
	return tree, nil
}

// EmptyTree returns the id of the tree with no files.
func (r *Repo) EmptyTree(ctx context.Context) (string, error) {
	id, err := r.git(ctx, "mktree")
	return strings.TrimSpace(id), err
}

// Paths implements [diff.Tree].
func (t *Tree) Paths(context.Context) ([]string, error) { return slices.Clone(t.paths), nil }

// Read implements [diff.Tree]. Text that git takes for binary is decoded, as in [Repo.Change].
func (t *Tree) Read(ctx context.Context, path string) (string, error) {
	content, err := t.raw(ctx, path)
	if err != nil {
		return "", err
	}
	text, _ := asText(content)
	return text, nil
}

func (t *Tree) raw(ctx context.Context, path string) (content string, err error) {
	if blob, ok := t.blobs[path]; !ok {
		err = fs.ErrNotExist
	} else if content, err = t.repo.blob(ctx, blob); err == nil {
		return content, nil
	}
	return content, &fs.PathError{Op: "read", Path: path, Err: err}
}

// ReadFiles returns those of the paths that are regular files in a commit or
// tree. A file that the tree names but a partial clone lacks is an error, not absent.
func (r *Repo) ReadFiles(ctx context.Context, id string, paths []string) (map[string][]byte, error) {
	tree, err := r.Tree(ctx, id)
	if err != nil {
		return nil, err
	}
	return tree.readAll(ctx, paths)
}

// ReadFilesAndLinks is [Repo.ReadFiles] as GitHub answers it: a symbolic link
// is not absent, but holds the name of its target.
func (r *Repo) ReadFilesAndLinks(ctx context.Context, id string, paths []string) (map[string][]byte, error) {
	tree, err := r.Tree(ctx, id)
	if err != nil {
		return nil, err
	}
	maps.Copy(tree.blobs, tree.links)
	return tree.readAll(ctx, paths)
}

func (t *Tree) readAll(ctx context.Context, paths []string) (map[string][]byte, error) {
	files := map[string][]byte{}
	for _, path := range paths {
		if _, ok := t.blobs[path]; !ok {
			continue
		}
		content, err := t.raw(ctx, path)
		if err != nil {
			return nil, err
		}
		files[path] = []byte(content)
	}
	return files, nil
}
