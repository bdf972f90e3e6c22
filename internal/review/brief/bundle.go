package brief

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"pullgate/internal/diff"
	"pullgate/internal/rules/filekind"
)

// group puts each file with its tests or its header, and orders the groups by risk.
// Among equal risks the order is by path, which keeps a folder's files together.
func group(files []diff.File) [][]diff.File {
	ranks := map[string]int{}
	for _, file := range files {
		ranks[file.Path] = filekind.Priority(file.Path)
	}
	files = slices.SortedFunc(slices.Values(files), func(a, b diff.File) int {
		return cmp.Or(ranks[b.Path]-ranks[a.Path], strings.Compare(a.Path, b.Path))
	})
	var groups [][]diff.File
	groupOf := map[string]int{}
	for _, file := range files {
		// Tests may lie in a tree of their own, so they also join a namesake in another folder.
		name := baseName(file.Path)
		nameInFolder := path.Dir(file.Path) + "/" + name
		index, found := groupOf[nameInFolder]
		if !found && filekind.IsTest(file.Path) {
			index, found = groupOf[name]
		}
		if !found {
			index, groups = len(groups), append(groups, nil)
			groupOf[nameInFolder], groupOf[name] = index, index
		}
		groups[index] = append(groups[index], file)
	}
	return groups
}

// baseName returns the part of a file's name that it shares with its tests and its header.
func baseName(file string) string {
	name, _, _ := strings.Cut(strings.TrimPrefix(path.Base(file), "."), ".")
	if filekind.IsTest(file) {
		name = strings.TrimPrefix(name, "test_")
		for _, suffix := range []string{"_test", "_tests", "_spec", "_unittest", "-test", "Test", "Tests", "Spec"} {
			name = strings.TrimSuffix(name, suffix)
		}
	}
	return name + language(file)
}

// language returns one extension for all the extensions whose code can call each other.
func language(file string) string {
	switch extension := strings.ToLower(path.Ext(file)); extension {
	case ".js", ".jsx", ".mjs", ".cjs", ".tsx", ".mts", ".cts", ".vue", ".svelte", ".astro":
		return ".ts"
	case ".h", ".cc", ".cpp", ".cxx", ".hh", ".hpp", ".hxx", ".cu", ".m", ".mm":
		return ".c"
	case ".kt", ".scala", ".groovy":
		return ".java"
	default:
		return extension
	}
}

// pack fills bundles in order. It divides a group only if no bundle could hold it.
// The views are those of the groups' files, in order.
func pack(groups [][]diff.File, views []*view) []Bundle {
	var bundles []Bundle
	var paths []string
	var text strings.Builder
	makeRoom := func(size int) {
		if text.Len() > 0 && text.Len()+size > bundleSize {
			bundles, paths = append(bundles, Bundle{Paths: slices.Compact(paths), Text: text.String()}), nil
			text.Reset()
		}
	}
	for _, files := range groups {
		pieces, size := make([][]string, len(files)), 0
		for i := range files {
			pieces[i], views = views[0].pieces(), views[1:]
			for _, piece := range pieces[i] {
				size += len(piece)
			}
		}
		if size <= bundleSize {
			makeRoom(size)
		}
		for i, file := range files {
			for _, piece := range pieces[i] {
				makeRoom(len(piece))
				text.WriteString(piece)
				paths = append(paths, file.Path)
			}
		}
	}
	makeRoom(bundleSize)
	return bundles
}
