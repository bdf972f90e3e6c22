package pr

import (
	"slices"
	"strings"
)

// IsLongLivedName reports whether a branch has one of the customary names of a
// branch that stays after it is merged, such as develop or release/2.
func IsLongLivedName(name string) bool {
	name = strings.ToLower(name)
	folder, _, nested := strings.Cut(name, "/")
	version, isRelease := strings.CutPrefix(name, "release-")
	isVersioned := isRelease && strings.ContainsAny(version, "0123456789")
	return slices.Contains([]string{"main", "master", "trunk", "develop", "development", "dev", "next", "staging", "stage", "production", "prod", "stable", "beta", "canary", "release"}, name) ||
		nested && slices.Contains([]string{"release", "releases", "support", "maintenance", "stable"}, folder) ||
		isVersioned || strings.HasSuffix(name, ".x")
}

// BaseIsLongLived reports whether the base is the default branch, or is named like a long-lived one.
// A pull request into such a branch is not stacked on another.
func (s *Snapshot) BaseIsLongLived() bool {
	options, _ := s.MergeOptions.Get()
	return s.Base.Name == options.DefaultBranch || IsLongLivedName(s.Base.Name)
}
