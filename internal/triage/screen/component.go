package screen

import (
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"pullgate/internal/diff"
	"pullgate/internal/policy"
	"pullgate/internal/pr"
)

// A component is an added file that defines one, and the folder that is its
// own. It has none where the project keeps each component in a single file.
type component struct{ path, folder string }

// newComponents returns a line of evidence for each component that the base lacks.
func newComponents(change Change, config policy.NewComponents) []string {
	if slices.ContainsFunc(change.Labels, func(label string) bool { return strings.EqualFold(label, config.WaiverLabel) }) {
		return nil
	}
	var evidence []string
	for _, added := range addedComponents(change.Files, config) {
		if exists, known := change.Existing[added.folder]; added.folder == "" || known && !exists {
			evidence = append(evidence, added.path+" is a new component")
		}
	}
	return evidence
}

func addedComponents(files []diff.File, config policy.NewComponents) []component {
	var added []component
	for _, file := range files {
		glob, defines := matching(config.Paths, file.Path)
		_, defined := matching(config.Paths, file.OldPath)
		switch {
		case defines && file.Change == pr.Deleted, defined && file.Change == pr.Renamed:
			return nil // what looks new may only have moved
		case defines && file.Change == pr.Added && !file.Unread && !file.Binary:
			added = append(added, component{file.Path, ownFolder(glob, file.Path)})
		}
	}
	return added
}

func matching(globs []string, path string) (string, bool) {
	for _, glob := range globs {
		if glob = strings.TrimPrefix(glob, "/"); path != "" && doublestar.MatchUnvalidated(glob, path) {
			return glob, true
		}
	}
	return "", false
}

// ownFolder cuts a path at the last folder that the glob matches with a single
// star, or failing that at the first one under its double star.
func ownFolder(glob, path string) string {
	patterns, folders := strings.Split(glob, "/"), strings.Split(path, "/")
	folders = folders[:len(folders)-1]
	depth := 0
	for index, pattern := range patterns[:min(len(patterns), len(folders))] {
		if pattern == "**" && index == 0 {
			return strings.Join(folders, "/")
		}
		if pattern == "**" && depth > 0 {
			break
		}
		if strings.Contains(pattern, "*") {
			depth = index + 1
		}
	}
	return strings.Join(folders[:depth], "/")
}
