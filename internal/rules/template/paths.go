package template

import (
	"path"
	"slices"
	"strings"
)

// Name is that of a template without its extension, or of a folder of templates.
const Name = "pull_request_template"

// Find returns the paths that are templates. It looks where GitHub does: in the
// root, docs and .github, in any letter case.
func Find(paths []string) []string {
	return slices.DeleteFunc(slices.Clone(paths), func(file string) bool {
		file = strings.TrimPrefix(strings.TrimPrefix(strings.ToLower(file), ".github/"), "docs/")
		return strings.TrimSuffix(file, path.Ext(file)) != Name && path.Dir(file) != Name
	})
}
