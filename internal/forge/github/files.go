package github

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"pullgate/internal/pr"
)

// ReadFiles returns those of the paths that are files at a revision.
func (c *Client) ReadFiles(ctx context.Context, repo pr.Repo, revision string, paths []string) (map[string][]byte, error) {
	files := newFileSet(revision, paths)
	c.lookUp(ctx, repo, files, &fileSet{})
	return files.contents(ctx, c, repo)
}

// Folders says for each path whether it is a folder at a revision.
func (c *Client) Folders(ctx context.Context, repo pr.Repo, revision string, paths []string) (map[string]bool, error) {
	if len(paths) == 0 {
		return nil, nil
	}
	files := newFileSet(revision, paths)
	c.lookUp(ctx, repo, files, &fileSet{})
	if files.blobs == nil {
		return nil, cmp.Or(files.fault, errNoValue)
	}
	return files.folders, nil
}

// lookUp asks for files alone: a repository's, and those of its owner's shared repository.
func (c *Client) lookUp(ctx context.Context, repo pr.Repo, files, ownerFiles *fileSet) {
	reply := &reply{}
	reply.problems, files.fault = c.post(ctx, retryRead, buildRequest(nil, files.unread(), ownerFiles.unread()).String(), repoVariables(repo), reply)
	ownerFiles.fault = files.fault
	ownerFiles.takeFromOwner(reply)
	if reply.Repository != nil {
		files.decode(reply)
	} else if len(reply.problems) > 0 {
		files.fault = explain(repo, reply.problems[0])
	}
}

// A fileSet is files at one revision that ride along with a request.
type fileSet struct {
	revision string
	paths    []string
	// blobs is nil until a reply has answered for every path.
	blobs   map[string]*wireBlob
	folders map[string]bool
	// fault is the latest reason why one did not.
	fault error
}

type wireBlob struct {
	Typename              string `json:"__typename"`
	OID                   string
	Text                  *string
	ByteSize              int
	IsBinary, IsTruncated bool
}

// isWhole reports whether the text is the file's content, byte for byte.
func (b *wireBlob) isWhole() bool {
	return b.Text != nil && !b.IsBinary && !b.IsTruncated && len(*b.Text) == b.ByteSize
}

func newFileSet(revision string, paths []string) *fileSet {
	return &fileSet{revision: revision, paths: paths, folders: map[string]bool{}}
}

// unread returns the expressions that the next request should ask for.
func (f *fileSet) unread() []string {
	if f.blobs != nil {
		return nil
	}
	expressions := make([]string, len(f.paths))
	for i, path := range f.paths {
		expressions[i] = f.revision + ":" + path
	}
	return expressions
}

// decode takes a file for absent only if its object is null with no error.
func (f *fileSet) decode(reply *reply) {
	if f.blobs != nil {
		return
	}
	blobs := map[string]*wireBlob{}
	for i, path := range f.paths {
		var blob *wireBlob
		err := reply.field(fileAlias(i), &blob)
		if _, answered := reply.Repository[fileAlias(i)]; !answered {
			err = errNoValue
		}
		for _, problem := range reply.problems {
			if fields := problem.fields(); slices.Contains(fields, fileAlias(i)) || len(fields) == 0 && blob == nil {
				err = problem
			}
		}
		if err != nil {
			f.fault = fmt.Errorf("%s: %w", path, err)
			return
		}
		f.folders[path] = blob != nil && blob.Typename == "Tree"
		if blob != nil && blob.Typename == "Blob" {
			blobs[path] = blob
		}
	}
	f.blobs = blobs
}

// takeFromOwner decodes the files of the owner's shared repository, and takes its errors out of the reply.
// Most owners have no such repository, which is no error: it has no files.
func (f *fileSet) takeFromOwner(from *reply) {
	own := &reply{Repository: from.Owner}
	from.problems = slices.DeleteFunc(from.problems, func(problem *graphError) bool {
		fields := problem.fields()
		ours := len(fields) > 0 && fields[0] == ownerAlias
		if ours || problem.pathless() {
			own.problems = append(own.problems, problem)
		}
		return ours
	})
	missing := func(problem *graphError) bool { return problem.Type == "NOT_FOUND" && len(problem.Path) == 1 }
	switch {
	case f.blobs != nil:
	case own.Repository != nil:
		f.decode(own)
	case slices.ContainsFunc(own.problems, missing):
		f.blobs = map[string]*wireBlob{}
	case len(own.problems) > 0:
		f.fault = own.problems[0]
	}
}

// contents fetches raw whatever GraphQL withheld or may have transcoded.
func (f *fileSet) contents(ctx context.Context, client *Client, repo pr.Repo) (map[string][]byte, error) {
	if f.blobs == nil && len(f.paths) > 0 {
		return nil, cmp.Or(f.fault, errNoValue)
	}
	contents := make(map[string][]byte, len(f.blobs))
	for path, blob := range f.blobs {
		if blob.isWhole() {
			contents[path] = []byte(*blob.Text)
			continue
		}
		raw, _, err := client.rest.Git.GetBlobRaw(ctx, repo.Owner, repo.Name, blob.OID)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, plain(err))
		}
		contents[path] = raw
	}
	return contents, nil
}
