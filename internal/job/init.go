package job

import (
	"context"
	"fmt"
	"io/fs"

	"pullgate/internal/pr"
	"pullgate/internal/setup"
	"pullgate/internal/textfile"
)

// Init writes a repository's first files under the checkout's root, or outside a
// checkout under the current folder. It makes no request, and replaces nothing.
func (r *Loader) Init(ctx context.Context, wants setup.Options) (*setup.Result, error) {
	facts, err := r.readFolder(ctx)
	if err != nil {
		return nil, err
	}
	result, err := setup.Plan(facts, wants)
	if err != nil {
		return nil, err
	}
	for _, file := range result.Files {
		if err := r.writeFile(ctx, file); err != nil {
			return nil, fmt.Errorf("cannot write %s: %w", file.Path, err)
		}
	}
	return result, nil
}

// readFolder follows no symbolic link, as GitHub does not.
func (r *Loader) readFolder(ctx context.Context) (setup.Facts, error) {
	facts := setup.Facts{Entries: map[string]fs.FileMode{}, Texts: map[string]pr.Fact[string]{}, History: pr.Partial(r.history(ctx))}
	root, err := r.Root(ctx)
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
func (r *Loader) history(ctx context.Context) ([]setup.Commit, error) {
	checkout, err := r.Checkout(ctx)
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
