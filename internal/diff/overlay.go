package diff

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"slices"
	"strings"

	"pullgate/internal/pr"
)

// Apply makes the tree that a diff leads to, from one that may hold either side
// of each file. A file that fits neither side is not at hand, and is named in
// mismatched. With a nil tree, only the files that the diff adds are at hand.
func Apply(ctx context.Context, files []File, tree Tree) (after Tree, mismatched []string) {
	result := &overlay{under: tree, texts: MemoryTree{}, unreadable: map[string]error{}}
	for _, file := range files {
		if file.Change == pr.Deleted || file.Change == pr.Renamed {
			result.remove(cmp.Or(file.OldPath, file.Path))
		}
		if file.Change == pr.Deleted {
			continue
		}
		text, fits := file.fit(ctx, tree)
		if result.put(file.Path, text, fits); !fits && !file.Binary {
			mismatched = append(mismatched, file.Path)
		}
	}
	return result, mismatched
}

// fit returns the new side of a file, given a tree that holds either side.
func (f File) fit(ctx context.Context, tree Tree) (after string, fits bool) {
	switch {
	case f.Binary:
		return "", false
	case f.Change == pr.Added && f.OldPath == "":
		return f.After("")
	case tree == nil:
		return "", false
	}
	asNew, newErr := tree.Read(ctx, f.Path)
	asOld, oldErr := tree.Read(ctx, cmp.Or(f.OldPath, f.Path))
	_, isNew := f.Before(asNew)
	applied, isOld := f.After(asOld)
	isNew, isOld = isNew && newErr == nil, isOld && oldErr == nil
	// At the end of a file both sides may fit. The longer one is the better evidence.
	if added, removed := f.Counts(); isNew && (!isOld || added >= removed) {
		return asNew, true
	}
	return applied, isOld
}

// An overlay is a tree with some files replaced, removed or unknown.
type overlay struct {
	under Tree // nil if no other file is known
	texts MemoryTree
	// unreadable holds the error for each removed or unknown file.
	unreadable map[string]error
}

// remove marks a path as deleted, unless another file of the diff has taken that path.
func (o *overlay) remove(path string) {
	if !o.covers(path) {
		o.unreadable[path] = fs.ErrNotExist
	}
}

func (o *overlay) put(path, text string, known bool) {
	delete(o.unreadable, path)
	delete(o.texts, path)
	switch {
	case !fs.ValidPath(strings.ToValidUTF8(path, "_")):
		o.unreadable[path] = fs.ErrNotExist
	case known:
		o.texts[path] = text
	default:
		o.unreadable[path] = ErrPartialTree
	}
}

func (o *overlay) covers(path string) bool {
	_, replaced := o.texts[path]
	return replaced || o.unreadable[path] != nil
}

func (o *overlay) Read(ctx context.Context, path string) (string, error) {
	if text, ok := o.texts[path]; ok {
		return text, nil
	} else if o.under != nil && !o.covers(path) {
		return o.under.Read(ctx, path)
	}
	return "", &fs.PathError{Op: "read", Path: path, Err: cmp.Or(o.unreadable[path], ErrPartialTree)}
}

func (o *overlay) Paths(ctx context.Context) (paths []string, err error) {
	if err = ErrPartialTree; o.under != nil {
		paths, err = o.under.Paths(ctx)
	}
	paths = slices.DeleteFunc(paths, o.covers)
	for path := range o.texts {
		paths = append(paths, path)
	}
	for path, why := range o.unreadable {
		if errors.Is(why, ErrPartialTree) {
			paths = append(paths, path)
		}
	}
	slices.Sort(paths)
	return paths, err
}

func (o *overlay) Search(ctx context.Context, query Query) ([]Match, error) {
	matches, err := o.texts.Search(ctx, query)
	if err != nil || o.under == nil {
		return matches, cmp.Or(err, ErrPartialTree)
	}
	wanted := func(path string) bool { return query.In == nil || query.In(path) }
	below := query
	below.In = func(path string) bool { return !o.covers(path) && wanted(path) }
	more, err := o.under.Search(ctx, below)
	matches = append(matches, more...)
	slices.SortStableFunc(matches, func(a, b Match) int { return strings.Compare(a.Path, b.Path) })
	if query.Limit > 0 {
		matches = matches[:min(len(matches), query.Limit)]
	}
	for path, why := range o.unreadable {
		if err == nil && errors.Is(why, ErrPartialTree) && wanted(path) {
			err = why
		}
	}
	return matches, err
}
