package github

import (
	"context"
	"errors"
	"fmt"
	"slices"

	rest "github.com/google/go-github/v93/github"
	"golang.org/x/sync/errgroup"

	"pullgate/internal/diff"
	"pullgate/internal/pr"
)

// Patches reads a pull request's changes through the files API, which unlike
// the diff media type works past 300 files. A withheld patch marks its file
// unread. The snapshot's list of files says how many pages to fetch side by side.
func (c *Client) Patches(ctx context.Context, pull *pr.Snapshot) ([]diff.File, error) {
	const pageSize = 100
	listed, err := pull.Files.Get()
	if err != nil {
		return nil, err
	}
	pages := make([][]*rest.CommitFile, (len(listed)+pageSize-1)/pageSize)
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(8)
	for i := range pages {
		group.Go(func() (err error) {
			pages[i], _, err = c.rest.PullRequests.ListFiles(ctx, pull.Repo.Owner, pull.Repo.Name, pull.Number, &rest.ListOptions{Page: i + 1, PerPage: pageSize})
			return plain(err)
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}

	// This API cannot be pinned to a commit, so its answer is held against the snapshot.
	expected := make(map[string]pr.File, len(listed))
	for _, file := range listed {
		expected[file.Path] = file
	}
	errMoved := errors.New("the pull request changed while it was being read")
	var files []diff.File
	for _, changed := range slices.Concat(pages...) {
		same, ok := expected[changed.GetFilename()]
		if !ok || same.Additions != changed.GetAdditions() || same.Deletions != changed.GetDeletions() {
			return nil, errMoved
		}
		file := diff.File{Path: same.Path, OldPath: changed.GetPreviousFilename(), Change: same.Change}
		if changed.GetPatch() == "" {
			// A binary file and a change of mode look alike here: no patch, and no lines.
			file.Unread = same.Additions+same.Deletions > 0
			file.Binary = !file.Unread && same.Change != pr.Renamed
		} else if file.Hunks, err = diff.ParseHunks(changed.GetPatch()); err != nil {
			return nil, fmt.Errorf("%s: %w", file.Path, err)
		}
		files = append(files, file)
	}
	if len(files) != len(listed) {
		return nil, errMoved
	}
	return files, nil
}

// readOldPaths asks REST where the renamed files were, which GraphQL does not say.
// One that it cannot find keeps an empty OldPath.
func (c *Client) readOldPaths(ctx context.Context, pull *pr.Snapshot) {
	files, _ := pull.Files.Get()
	renamed := map[string]*pr.File{}
	for i, file := range files {
		if file.Change == pr.Renamed {
			renamed[file.Path] = &files[i]
		}
	}
	if len(renamed) == 0 {
		return
	}
	for listed, err := range c.rest.PullRequests.ListFilesIter(ctx, pull.Repo.Owner, pull.Repo.Name, pull.Number, &rest.ListOptions{PerPage: 100}) {
		if file := renamed[listed.GetFilename()]; file != nil {
			file.OldPath = listed.GetPreviousFilename()
			delete(renamed, file.Path)
		}
		if err != nil || len(renamed) == 0 {
			return
		}
	}
}
