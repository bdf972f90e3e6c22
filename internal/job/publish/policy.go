package publish

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"pullgate/internal/load"
	"pullgate/internal/policy"
	"pullgate/internal/pr"
)

// NotePolicyChange records what a pull request would do to the policy. If the policy is
// broken now, it returns why, unless repairing that is all that the pull request does:
// a required gate would otherwise lock out its own repair.
func NotePolicyChange(ctx context.Context, loader *load.Loader, read load.Pull) error {
	files, listErr := read.Snapshot.Files.Get()
	paths := policy.Paths()
	touched := slices.DeleteFunc(slices.Clone(files), func(file pr.File) bool { return !slices.Contains(paths, file.Path) })
	untouched := listErr == nil && len(touched) == 0
	onlyPolicy := listErr == nil && len(touched) == len(files)
	if untouched || read.PolicyErr != nil && !onlyPolicy {
		return read.PolicyErr
	}
	atHead, err := read.FilesAt(read.Snapshot.Head.SHA)(ctx, paths)
	if err != nil {
		read.Snapshot.PolicyChange = pr.Unknown[pr.PolicyChange](fmt.Errorf("the policy at the head cannot be read: %w", err))
		return read.PolicyErr
	}
	proposed := mergedFiles(read.PolicyFiles, atHead, touched, listErr == nil)
	if read.PolicyErr == nil && maps.EqualFunc(proposed, read.PolicyFiles, slices.Equal) {
		return nil
	}
	change := pr.PolicyChange{Repairs: read.PolicyErr != nil}
	if _, err := loader.PolicyFromFiles(proposed); err != nil {
		change = pr.PolicyChange{Fault: err.Error()}
	}
	read.Snapshot.PolicyChange = pr.Known(change)
	return nil
}

// mergedFiles returns the policy's files as a merge would leave them. Those that
// the pull request does not touch stay as they are, however old its own copies.
func mergedFiles(current, atHead map[string][]byte, touched []pr.File, listedAll bool) map[string][]byte {
	// GitHub lists a renamed file under its new name only.
	renames := slices.ContainsFunc(touched, func(file pr.File) bool { return file.Change == pr.Renamed })
	merged := map[string][]byte{}
	for _, path := range policy.Paths() {
		_, kept := atHead[path]
		from := current
		if !listedAll || renames && !kept || slices.ContainsFunc(touched, func(file pr.File) bool { return file.Path == path }) {
			from = atHead
		}
		if data, exists := from[path]; exists {
			merged[path] = data
		}
	}
	return merged
}
