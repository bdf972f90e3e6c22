// Package initjob runs `pullgate init`.
package initjob

import (
	"context"
	"fmt"
	"io/fs"

	"pullgate/internal/apply"
	"pullgate/internal/load"
	"pullgate/internal/pr"
	"pullgate/internal/setup"
	"pullgate/internal/textfile"
)

// Run writes a repository's first files under the checkout's root, or outside a
// checkout under the current folder. It makes no request, and replaces nothing.
func Run(ctx context.Context, loader *load.Loader, wants setup.Options) (*setup.Result, error) {
	facts, err := readFolder(ctx, loader)
	if err != nil {
		return nil, err
	}
	result, err := setup.Plan(facts, wants)
	if err != nil {
		return nil, err
	}
	for _, file := range result.Files {
		if err := apply.File(ctx, loader, file); err != nil {
			return nil, fmt.Errorf("cannot write %s: %w", file.Path, err)
		}
	}
	return result, nil
}

// readFolder follows no symbolic link, as GitHub does not.
func readFolder(ctx context.Context, loader *load.Loader) (setup.Facts, error) {
	facts := setup.Facts{Entries: map[string]fs.FileMode{}, Texts: map[string]pr.Fact[string]{}, History: pr.Partial(history(ctx, loader))}
	root, err := loader.Root(ctx)
	if err != nil {
		return facts, err
	}
	defer root.Close()
	return facts, fs.WalkDir(root.FS(), ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || path == "." {
			return err
		}
		facts.Entries[path] = entry.Type()
		switch {
		case entry.IsDir() && !setup.ShouldList(path):
			return fs.SkipDir
		case entry.Type().IsRegular() && setup.Reads(path):
			if data, err := root.ReadFile(path); err != nil {
				facts.Texts[path] = pr.Unknown[string](err)
			} else {
				facts.Texts[path] = pr.Partial(textfile.Decode(data))
			}
		}
		return nil
	})
}

// history is the default branch's, or where that is not known, the current one's.
func history(ctx context.Context, loader *load.Loader) ([]setup.Commit, error) {
	checkout, err := loader.Checkout(ctx)
	if err != nil {
		return nil, err
	}
	_, tip := checkout.DefaultBranch(ctx)
	if tip == "" {
		if tip, err = checkout.Head(ctx); tip == "" {
			return nil, err
		}
	}
	entries, err := checkout.History(ctx, tip, setup.HistoryLength)
	var commits []setup.Commit
	for _, entry := range entries {
		commits = append(commits, setup.Commit(entry))
	}
	return commits, err
}
