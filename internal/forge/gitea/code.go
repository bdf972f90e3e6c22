package gitea

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"

	"pullgate/internal/diff"
	"pullgate/internal/forge"
	"pullgate/internal/pr"
	"pullgate/internal/textfile"
)

// An entry is what lies at a path. The zero entry is nothing.
type entry struct {
	// Type is file, dir, symlink or submodule.
	Type    string
	Size    int
	Content []byte
}

// lookUp reads what lies at each path. It uses the contents route, because the
// raw route falls back on the default branch when it does not know the revision.
func (c *Client) lookUp(ctx context.Context, repo pr.Repo, revision string, paths []string) ([]entry, error) {
	if len(paths) == 0 {
		return nil, nil
	}
	if revision == "HEAD" && len(paths) > fewPaths {
		return c.lookUpMany(ctx, repo, paths)
	}
	return c.lookUpEach(ctx, repo, revision, paths)
}

// fewPaths is the most paths that are asked for without looking at the root folder first.
const fewPaths = 3

// lookUpMany lists the default branch's root, and asks only for the paths that can exist.
// Most of the places for a policy or a template are then ruled out by one request.
func (c *Client) lookUpMany(ctx context.Context, repo pr.Repo, paths []string) ([]entry, error) {
	type named struct{ Name string }
	root, err := get[struct {
		Entries []named `json:"dir_contents"`
	}](ctx, c, repoPath(repo, "/contents-ext"))
	if err == nil && len(root.Entries) > 0 { // Only Gitea 1.25 and later have this route.
		paths = mapped(paths, func(path string) string {
			if top, _, _ := strings.Cut(path, "/"); !slices.Contains(root.Entries, named{top}) {
				return ""
			}
			return path
		})
	}
	return c.lookUpEach(ctx, repo, "HEAD", paths)
}

// lookUpEach sends one request for each valid path.
func (c *Client) lookUpEach(ctx context.Context, repo pr.Repo, revision string, paths []string) (entries []entry, err error) {
	query := ""
	if revision != "HEAD" {
		query = "?ref=" + url.QueryEscape(revision)
	}
	// A 404 means that a file is absent only if the revision exists.
	err = together(func() error { return c.requireRevision(ctx, repo, revision) }, func() (err error) {
		entries, err = each(paths, func(path string) (found entry, err error) {
			if !fs.ValidPath(path) {
				return entry{}, nil
			}
			switch reply, err := get[json.RawMessage](ctx, c, repoPath(repo, "/contents/%s%s", escapePath(path), query)); {
			case notFound(err):
				return entry{}, nil
			case err != nil:
				return entry{}, fmt.Errorf("%s: %w", path, err)
			case bytes.HasPrefix(reply, []byte("[")):
				return entry{Type: "dir"}, nil
			case json.Unmarshal(reply, &found) != nil || found.Type == "":
				return entry{}, c.notAPI(http.StatusOK, "JSON that is not a file")
			}
			return found, nil
		})
		return err
	})
	return entries, err
}

func (c *Client) requireRevision(ctx context.Context, repo pr.Repo, revision string) error {
	if revision == "HEAD" {
		_, err := c.readRepo(ctx, repo)
		return err
	}
	_, err := c.revisions.get(repo.String()+"@"+revision, func() (struct{}, error) {
		return get[struct{}](ctx, c, repoPath(repo, "/git/commits/%s?files=false&stat=false&verification=false", url.PathEscape(revision)))
	})
	if notFound(err) {
		_, err = c.readRepo(ctx, repo)
		return cmp.Or(err, fmt.Errorf("%s has %w %q", repo, forge.ErrNoRevision, revision))
	}
	return err
}

// whole reports whether Gitea sent all of a file. It withholds those above a limit, 10 MiB by default.
func (e entry) whole() bool { return len(e.Content) == e.Size }

// ReadFiles implements [forge.Forge].
func (c *Client) ReadFiles(ctx context.Context, repo pr.Repo, revision string, paths []string) (map[string][]byte, error) {
	entries, err := c.lookUp(ctx, repo, revision, paths)
	if err != nil {
		return nil, err
	}
	files := map[string][]byte{}
	for i, found := range entries {
		switch {
		case found.Type != "file":
		case !found.whole():
			return nil, fmt.Errorf("%s is too large for %s's API", paths[i], c.name)
		default:
			files[paths[i]] = append([]byte{}, found.Content...)
		}
	}
	return files, nil
}

// readOwnerFiles reads files of the owner's shared repository, which need not exist.
func (c *Client) readOwnerFiles(ctx context.Context, repo pr.Repo, paths []string) (map[string][]byte, error) {
	files, err := c.ReadFiles(ctx, forge.OwnerRepo(repo), "HEAD", paths)
	if errors.Is(err, forge.ErrNoRepo) {
		return nil, nil
	}
	return files, err
}

// Folders implements [forge.Forge].
func (c *Client) Folders(ctx context.Context, repo pr.Repo, revision string, paths []string) (map[string]bool, error) {
	entries, err := c.lookUp(ctx, repo, revision, paths)
	if err != nil {
		return nil, err
	}
	folders := map[string]bool{}
	for i, found := range entries {
		folders[paths[i]] = found.Type == "dir"
	}
	return folders, nil
}

// readTemplates returns the template that a new pull request starts from: the
// first Markdown file among those that Forgejo and Gitea look for.
func (c *Client) readTemplates(ctx context.Context, repo pr.Repo) ([]string, error) {
	var paths []string
	for _, folder := range []string{"", ".forgejo/", ".gitea/", ".github/"} {
		paths = append(paths, folder+"PULL_REQUEST_TEMPLATE.md", folder+"pull_request_template.md")
	}
	files, err := c.ReadFiles(ctx, repo, "HEAD", paths)
	for _, path := range paths {
		if data, ok := files[path]; ok {
			text, err := textfile.Decode(data)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", path, err)
			}
			return []string{withoutFrontMatter(text)}, nil
		}
	}
	return nil, err
}

// withoutFrontMatter drops the YAML header, which Gitea keeps out of the description.
func withoutFrontMatter(text string) string {
	if rest, ok := strings.CutPrefix(strings.ReplaceAll(text, "\r\n", "\n"), "---\n"); ok {
		if _, body, ok := strings.Cut(rest, "\n---\n"); ok {
			return body
		}
	}
	return text
}

// Patches implements [forge.Forge]. The route cannot be pinned to a commit, so
// its answer is compared with the snapshot's files, and the head is read again.
func (c *Client) Patches(ctx context.Context, pull *pr.Snapshot) ([]diff.File, error) {
	listed, err := pull.Files.Get()
	if err != nil {
		return nil, err
	}
	_, text, err := c.send(ctx, http.MethodGet, repoPath(pull.Repo, "/pulls/%d.diff", pull.Number), nil)
	if err != nil {
		return nil, err
	}
	files, err := diff.Parse(string(text))
	if err != nil {
		return nil, err
	}
	now, err := c.ReadBasics(ctx, pull.Ref())
	if err != nil {
		return nil, err
	}
	got := slices.Compact(slices.Sorted(slices.Values(mapped(files, func(file diff.File) string { return file.Path }))))
	want := slices.Compact(slices.Sorted(slices.Values(mapped(listed, func(file pr.File) string { return file.Path }))))
	if now.Head != pull.Head.SHA || !slices.Equal(got, want) {
		return nil, errors.New("the pull request changed while it was being read")
	}
	return files, nil
}

// A tree asks for each file when it is first needed.
type tree struct {
	client *Client
	repo   pr.Repo
	commit string

	mutex sync.Mutex
	// asked holds the paths that were looked up, with the error of reading each.
	asked map[string]error
	texts diff.MemoryTree
}

// Tree implements [forge.Forge].
func (c *Client) Tree(repo pr.Repo, commit string) forge.Tree {
	return &tree{client: c, repo: repo, commit: commit, asked: map[string]error{}, texts: diff.MemoryTree{}}
}

// Paths implements [diff.Tree], for the files that have been read.
func (t *tree) Paths(context.Context) ([]string, error) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	return slices.Sorted(maps.Keys(t.texts)), diff.ErrPartialTree
}

// Search implements [diff.Tree], for the files that have been read.
func (t *tree) Search(ctx context.Context, query diff.Query) ([]diff.Match, error) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	matches, err := t.texts.Search(ctx, query)
	return matches, cmp.Or(err, diff.ErrPartialTree)
}

// Read implements [diff.Tree].
func (t *tree) Read(ctx context.Context, path string) (string, error) {
	err := t.Prefetch(ctx, []string{path})
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if err = cmp.Or(err, t.asked[path]); err != nil {
		return "", &fs.PathError{Op: "read", Path: path, Err: err}
	}
	return t.texts[path], nil
}

// Prefetch implements [forge.Tree].
func (t *tree) Prefetch(ctx context.Context, paths []string) error {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	paths = slices.DeleteFunc(slices.Clone(paths), func(path string) bool {
		_, asked := t.asked[path]
		return asked
	})
	entries, err := t.client.lookUp(ctx, t.repo, t.commit, paths)
	if err != nil {
		return err
	}
	for i, found := range entries {
		switch path := paths[i]; {
		case found.Type != "file":
			t.asked[path] = fs.ErrNotExist
		case found.Size > diff.MaxFileSize:
			t.asked[path] = diff.ErrTooLarge
		case !found.whole():
			t.asked[path] = fmt.Errorf("it is too large for %s's API, so %w", t.client.name, diff.ErrPartialTree)
		default:
			t.asked[path], t.texts[path] = nil, string(found.Content)
		}
	}
	return nil
}
