package brief

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"pullgate/internal/diff"
)

// conventionsSize is the most that is shown of one file of conventions.
const conventionsSize = 24_000

// conventions holds the project's own rules, fenced, by the folder to which they apply.
type conventions map[string]string

// conventions reads the rules for some files. They come from the base alone,
// since a change must not write the rules by which it is judged.
func (b *builder) conventions(ctx context.Context, files []diff.File) (conventions, error) {
	known, err := b.change.Base.Paths(ctx)
	listed := err == nil
	if err = b.allowPartial(err); err != nil {
		return nil, err
	}
	paths := make([]string, len(files))
	for i, file := range files {
		paths[i] = file.Path
	}
	rules := conventions{}
	for _, folder := range append([]string{"."}, foldersOf(paths)...) {
		previous := ""
		for _, name := range []string{"AGENTS.md", "CLAUDE.md"} {
			file := path.Join(folder, name)
			if _, exists := slices.BinarySearch(known, file); listed && !exists {
				continue
			}
			text, err := b.change.Base.Read(ctx, file)
			if err = b.allowPartial(err); err != nil && !errors.Is(err, fs.ErrNotExist) {
				return nil, fmt.Errorf("reading %s: %w", file, err)
			}
			if text == "" || text == previous {
				continue
			}
			if len(text) > conventionsSize {
				b.note("Only the start of %s was shown, as it is very long.", file)
			}
			rules[folder], previous = rules[folder]+Fence(file, Clip(text, conventionsSize)), text
		}
	}
	return rules, nil
}

// nested returns the rules below the root that apply to some files.
func (c conventions) nested(paths []string) string {
	var text strings.Builder
	for _, folder := range foldersOf(paths) {
		text.WriteString(c[folder])
	}
	if text.Len() == 0 {
		return ""
	}
	return "## Conventions of these folders, from the base branch\n\n" + text.String() + "\n"
}

// foldersOf lists every folder above some paths but the root, the outer ones first.
func foldersOf(paths []string) []string {
	folders := map[string]bool{}
	for _, file := range paths {
		for folder := path.Dir(file); folder != "." && folder != "/" && !folders[folder]; folder = path.Dir(folder) {
			folders[folder] = true
		}
	}
	return slices.Sorted(maps.Keys(folders))
}
