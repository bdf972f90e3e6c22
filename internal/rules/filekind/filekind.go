// Package filekind tells the files that people write from those that tools do.
//
// It judges by path alone, and errs towards hand-written: a generated file
// that is counted costs a warning, while real source that is left out goes
// unnoticed. So names that projects also use for source, such as build, dist,
// gen and external, are left to the policy.
package filekind

import (
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"pullgate/internal/policy"
	"pullgate/internal/pr"
)

// Kind is who writes a file.
type Kind int

// The kinds of file. A file of which nothing is known counts as HandWritten.
const (
	HandWritten Kind = iota
	Lock
	Generated
	Vendored
)

// Mechanical reports whether a tool wrote or copied the file.
func (k Kind) Mechanical() bool { return k != HandWritten }

// String returns the word that goes before "file".
func (k Kind) String() string {
	switch k {
	case Lock:
		return "lock"
	case Generated:
		return "generated"
	case Vendored:
		return "vendored"
	}
	return "hand-written"
}

// Of returns the kind of the file at a path from the repository's root. The
// policy's last matching glob overrules the conventions.
func Of(path string, files policy.Files) Kind {
	name := path[strings.LastIndexByte(path, '/')+1:]
	kind := byConvention(path, name)
	for _, entry := range slices.Backward(files.Generated) {
		glob, takenOut := strings.CutPrefix(entry, "!")
		switch {
		case !matches(glob, path, name):
			continue
		case takenOut:
			return HandWritten
		case kind == HandWritten:
			return Generated
		}
		break
	}
	return kind
}

// OfChange returns the kind of a changed file. A moved one is hand-written if either of its names is.
func OfChange(file pr.File, files policy.Files) Kind {
	if file.Change == pr.Renamed && (file.OldPath == "" || !Of(file.OldPath, files).Mechanical()) {
		return HandWritten
	}
	return Of(file.Path, files)
}

// matches applies a glob: with no slash to the file's name, with a trailing
// one to a folder's contents, and otherwise to the path from the root.
func matches(glob, path, name string) bool {
	folder, isFolder := strings.CutSuffix(glob, "/")
	anywhere := !strings.Contains(folder, "/")
	switch {
	case anywhere && !isFolder:
		return doublestar.MatchUnvalidated(glob, name)
	case anywhere:
		glob = "**/" + glob + "**/*"
	case isFolder:
		glob += "**/*"
	}
	return doublestar.MatchUnvalidated(strings.TrimPrefix(glob, "/"), path)
}
