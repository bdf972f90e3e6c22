package github

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"pullgate/internal/diff"
	"pullgate/internal/forge"
	"pullgate/internal/pr"
)

const linkMode = 0o120000

// A Tree is a [diff.Tree] that asks GitHub for files as they are needed. It
// lists a file's folder first, because only there does a link differ from a file.
type Tree struct {
	client *Client
	repo   pr.Repo
	commit string

	mutex  sync.Mutex
	listed map[string]bool
	sizes  map[string]int // of the regular files in the listed folders
	texts  diff.MemoryTree
}

// Tree returns the files of a commit. It sends no request.
func (c *Client) Tree(repo pr.Repo, commit string) forge.Tree {
	return &Tree{client: c, repo: repo, commit: commit, listed: map[string]bool{}, sizes: map[string]int{}, texts: diff.MemoryTree{}}
}

// Paths implements [diff.Tree], for the folders that have been looked into.
func (t *Tree) Paths(context.Context) ([]string, error) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	return slices.Sorted(maps.Keys(t.sizes)), diff.ErrPartialTree
}

// Search implements [diff.Tree], for the files that have been read.
func (t *Tree) Search(ctx context.Context, query diff.Query) ([]diff.Match, error) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	matches, err := t.texts.Search(ctx, query)
	return matches, cmp.Or(err, diff.ErrPartialTree)
}

// Read implements [diff.Tree].
func (t *Tree) Read(ctx context.Context, name string) (string, error) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if err := t.fetch(ctx, []string{name}); err != nil {
		return "", &fs.PathError{Op: "read", Path: name, Err: err}
	}
	if t.sizes[name] > diff.MaxFileSize {
		return "", &fs.PathError{Op: "read", Path: name, Err: diff.ErrTooLarge}
	}
	return t.texts.Read(ctx, name)
}

// Prefetch reads those of the paths that are files, in two requests for each hundred.
func (t *Tree) Prefetch(ctx context.Context, paths []string) error {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	return t.fetch(ctx, paths)
}

func (t *Tree) fetch(ctx context.Context, paths []string) error {
	const batchSize = 100
	paths = slices.DeleteFunc(slices.Clone(paths), func(name string) bool { return !fs.ValidPath(name) })
	folders := map[string]bool{}
	for _, name := range paths {
		if folder, _ := path.Split(name); !t.listed[folder] {
			folders[folder] = true
		}
	}
	for batch := range slices.Chunk(slices.Sorted(maps.Keys(folders)), batchSize) {
		if err := t.list(ctx, batch); err != nil {
			return err
		}
	}
	paths = slices.DeleteFunc(paths, func(name string) bool {
		size, regular := t.sizes[name]
		_, read := t.texts[name]
		return !regular || read || size > diff.MaxFileSize
	})
	for batch := range slices.Chunk(paths, batchSize) {
		files, err := t.client.ReadFiles(ctx, t.repo, t.commit, batch)
		if err != nil {
			return err
		}
		for _, name := range batch {
			content, ok := files[name]
			if !ok {
				return errNoValue
			}
			t.texts[name] = string(content)
		}
	}
	return nil
}

// list reads folders, each named with its final slash. One that is null with
// no error does not exist, provided that the commit does.
func (t *Tree) list(ctx context.Context, folders []string) error {
	var query strings.Builder
	query.WriteString("query Folders($owner: String!, $name: String!) { repository(owner: $owner, name: $name) {\n")
	fmt.Fprintf(&query, "commit: object(expression: %s) { __typename }\n", literal(t.commit))
	for i, folder := range folders {
		fmt.Fprintf(&query, "%s: object(expression: %s) { __typename ... on Tree { entries { name type mode size } } }\n",
			fileAlias(i), literal(t.commit+":"+strings.TrimSuffix(folder, "/")))
	}
	var data struct {
		Repository map[string]*struct {
			Entries []struct {
				Name, Type string
				Mode, Size int
			}
		}
	}
	problems, err := t.client.post(ctx, retryRead, query.String()+"} }", repoVariables(t.repo), &data)
	if len(problems) > 0 {
		return explain(t.repo, problems[0])
	} else if err != nil {
		return err
	}
	for i, folder := range folders {
		found, answered := data.Repository[fileAlias(i)]
		if !answered || data.Repository["commit"] == nil {
			return errNoValue
		}
		if t.listed[folder] = true; found == nil {
			continue
		}
		for _, entry := range found.Entries {
			if entry.Type == "blob" && entry.Mode != linkMode {
				t.sizes[folder+entry.Name] = entry.Size
			}
		}
	}
	return nil
}
