package screen

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"pullgate/internal/diff"
	"pullgate/internal/policy"
	"pullgate/internal/pr"
	"pullgate/internal/rules/filekind"
)

// suspect points out an unexplained change that looks automated. Each of these
// can be a real fix, so only a person may turn it away.
func suspect(change Change) Result {
	const bulk = 3
	if evidence := massRename(change.Files); len(evidence) > 0 {
		return Result{Suspected: "This looks like a mass rename, and the description gives no reason for it.", Evidence: brief(evidence)}
	}
	if evidence := dependencyBump(change.Files); len(evidence) > 0 {
		return Result{Suspected: "This only changes the versions of dependencies, and the description gives no reason for it.", Evidence: brief(evidence)}
	}
	if change.OpenByAuthor >= bulk {
		return Result{
			Suspected: "This looks like part of a bulk submission, and the description gives no reason for it.",
			Evidence:  []string{fmt.Sprintf("the author has %d other open pull requests with much the same title", change.OpenByAuthor)},
		}
	}
	return Result{}
}

var (
	namesAndMarks = pattern(`[\w$]+|\S`)
	identifier    = pattern(`^[A-Za-z_$]`)
)

// massRename returns the renames of a change that only moves many files, or
// gives a few names new ones throughout many.
func massRename(files []diff.File) []string {
	const fewestFiles, mostNames = 5, 3
	var moves, renames []string
	for _, file := range files {
		added, removed := file.Added(), file.Removed()
		if file.Unread || len(added) != len(removed) || len(added) == 0 && file.Change != pr.Renamed {
			return nil
		}
		if file.Change == pr.Renamed {
			moves = append(moves, file.OldPath+" → "+file.Path)
		}
		for index := range added {
			var onlyNames bool
			if renames, onlyNames = withRenames(renames, removed[index].Text, added[index].Text, mostNames); !onlyNames {
				return nil
			}
		}
	}
	if len(files) < fewestFiles {
		return nil
	}
	return append(renames, moves...)
}

func withRenames(renames []string, before, after string, most int) ([]string, bool) {
	was, now := namesAndMarks().FindAllString(before, -1), namesAndMarks().FindAllString(after, -1)
	if len(was) != len(now) {
		return nil, false
	}
	for index := range was {
		if was[index] == now[index] {
			continue
		}
		if rename := was[index] + " → " + now[index]; !slices.Contains(renames, rename) {
			renames = append(renames, rename)
		}
		if len(renames) > most || !identifier().MatchString(was[index]) || !identifier().MatchString(now[index]) {
			return nil, false
		}
	}
	return renames, true
}

var (
	manifest = pattern(`^(package\.json|go\.mod|Cargo\.toml|pyproject\.toml|Pipfile|Gemfile|composer\.json|pom\.xml|pnpm-workspace\.yaml|global\.json` +
		`|\.pre-commit-config\.yaml|action\.ya?ml|Dockerfile|(requirements|constraints).*\.txt|.*\.(csproj|props|gradle|gradle\.kts|versions\.toml))$`)
	version = pattern(`\b[0-9a-f]{40,64}\b|v?\d+(\.\d+)+[\w.+-]*|@v\d+|# v\d+`)
)

// dependencyBump returns the files of a change to nothing but versions.
func dependencyBump(files []diff.File) []string {
	var evidence []string
	for _, file := range files {
		isLock := filekind.Of(file.Path, policy.Files{}) == filekind.Lock
		declares := manifest().MatchString(path.Base(file.Path)) || strings.HasPrefix(file.Path, ".github/workflows/")
		if file.Change != pr.Modified || !isLock && (!declares || !changesOnlyVersions(file)) {
			return nil
		}
		evidence = append(evidence, file.Path+" changes only versions")
	}
	return evidence
}

func changesOnlyVersions(file diff.File) bool {
	return len(file.Hunks) > 0 && slices.EqualFunc(file.Removed(), file.Added(), func(was, now diff.Line) bool {
		return version().ReplaceAllString(was.Text, "") == version().ReplaceAllString(now.Text, "")
	})
}
