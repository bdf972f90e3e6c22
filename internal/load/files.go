package load

import (
	"context"
	"fmt"

	"pullgate/internal/backend/git"
	"pullgate/internal/pr"
	"pullgate/internal/textfile"
)

// A FileReader returns those of the paths that are files at some commit.
type FileReader func(ctx context.Context, paths []string) (map[string][]byte, error)

// FilesAt reads the files of a commit from the pull request's forge.
func (p Pull) FilesAt(commit string) FileReader {
	return func(ctx context.Context, paths []string) (map[string][]byte, error) {
		return p.Forge.ReadFiles(ctx, p.Snapshot.Repo, commit, paths)
	}
}

// FirstText returns the text of the first of the paths that exists, or "".
func FirstText(ctx context.Context, read FileReader, paths []string) pr.Fact[string] {
	files, err := read(ctx, paths)
	if err != nil {
		return pr.Unknown[string](err)
	}
	for _, path := range paths {
		if data, ok := files[path]; ok {
			text, err := textfile.Decode(data)
			if err != nil {
				return pr.Unknown[string](fmt.Errorf("%s: %w", path, err))
			}
			return pr.Known(text)
		}
	}
	return pr.Known("")
}

// StoredFiles reads the files of a commit from a repository on this machine.
func StoredFiles(store *git.Repo, commit string) FileReader {
	return func(ctx context.Context, paths []string) (map[string][]byte, error) {
		return store.ReadFiles(ctx, commit, paths)
	}
}
