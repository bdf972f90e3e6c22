package template

import (
	"path"
	"slices"
	"strings"
)

// Name is that of a template without its extension, or of a folder of templates.
const Name = "pull_request_template"

// Find returns the paths that are templates. It looks where the forges do: in
// the root, docs, .github, .gitea and .forgejo, in any letter case. Gitea's
// YAML forms are left out, since they are not the text that an author fills in.
func Find(paths []string) []string {
	return slices.DeleteFunc(slices.Clone(paths), func(file string) bool {
		file = strings.ToLower(file)
		for _, folder := range []string{".github/", ".gitea/", ".forgejo/", "docs/"} {
			file = strings.TrimPrefix(file, folder)
		}
		extension := path.Ext(file)
		return extension == ".yml" || extension == ".yaml" || strings.TrimSuffix(file, extension) != Name && path.Dir(file) != Name
	})
}
