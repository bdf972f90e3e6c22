package analyze

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"pullgate/internal/diff"
	"pullgate/internal/pr"
	"pullgate/internal/rules/filekind"
)

// removed holds what a change took away, by the word to search for: an
// exported name, or the last part of a path.
type removed map[string]*removal

type removal struct {
	// from is the file that defined a name.
	from string
	// files holds the paths that are gone, each with where it went, if anywhere.
	files map[string]string
	// stillExists means that other code or another file still has the name.
	stillExists bool
}

func removals(all, reviewed []diff.File) removed {
	gone := removed{}
	for _, file := range reviewed {
		if filekind.IsSource(file.Path) {
			for _, name := range removedExports(file) {
				gone[name] = &removal{from: file.Path}
			}
		}
	}
	// A file counts even if it is not reviewed: a deletion or a pure rename has nothing to review.
	for _, file := range all {
		old, now := file.Path, ""
		if file.Change == pr.Renamed {
			old, now = file.OldPath, file.Path
		} else if file.Change != pr.Deleted {
			continue
		}
		name := path.Base(old)
		if gone[name] == nil || gone[name].files == nil {
			gone[name] = &removal{files: map[string]string{}}
		}
		gone[name].files[old] = now
	}
	return gone
}

// exports match the declarations of public names; the first group that matched is the name.
var exports = sync.OnceValue(func() map[string]*regexp.Regexp {
	script := regexp.MustCompile(`^export\s+(?:(?:default|declare|abstract|async|const)\s+)*(?:function\*?|class|const|let|var|interface|type|enum)\s+(\w+)|^(?:module\.)?exports\.(\w+)\s*=`)
	managed := regexp.MustCompile(`^\s*public\s+(?:\w+\s+)*(?:class|interface|enum|record|struct)\s+(\w+)|^\s*public\s+(?:[\w<>\[\],.?]+\s+)+(\w+)\(`)
	return map[string]*regexp.Regexp{
		".js": script, ".jsx": script, ".mjs": script, ".cjs": script, ".ts": script, ".tsx": script, ".mts": script, ".cts": script,
		".java": managed, ".cs": managed, ".php": managed,
		".go": regexp.MustCompile(`^(?:func(?: \([^)]*\))?|type|var|const) ([A-Z]\w*)`),
		".py": regexp.MustCompile(`^(?:(?:async )?def|class) ([A-Za-z]\w*)`),
		".rb": regexp.MustCompile(`^\s*(?:class|module) ([A-Z]\w*)|^\s*def self\.(\w+)`),
		".rs": regexp.MustCompile(`^\s*pub (?:(?:async|unsafe|const) )*(?:fn|struct|enum|trait|type|const|static) (\w+)`),
	}
})

func removedExports(file diff.File) []string {
	const shortest = 3
	lines := file.Removed()
	if len(lines) == 0 {
		return nil
	}
	pattern := exports()[path.Ext(file.Path)]
	if pattern == nil {
		return nil
	}
	// A name that the hunks still show needs no search.
	kept := map[string]bool{}
	for _, line := range file.Without(diff.Remove) {
		for _, word := range codeWords(line.Text) {
			kept[word] = true
		}
	}
	var names []string
	for _, line := range lines {
		if groups := pattern.FindStringSubmatch(line.Text); groups != nil {
			if name := cmp.Or(groups[1:]...); len(name) >= shortest && !kept[name] {
				names = append(names, name)
			}
		}
	}
	return names
}

// codeWords returns the names in a line, unless it is a comment.
func codeWords(line string) []string {
	if line = strings.TrimSpace(line); strings.HasPrefix(line, "//") || strings.HasPrefix(line, "# ") || strings.HasPrefix(line, "* ") {
		return nil
	}
	return strings.FieldsFunc(line, func(r rune) bool { return !isNamePart(r) })
}

func isNamePart(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }

func (r removed) noteFile(file string) {
	if each := r[path.Base(file)]; each != nil && each.files != nil {
		each.stillExists = true
		delete(each.files, file)
	}
}

func (r removed) noteUse(match diff.Match) {
	if filekind.IsDoc(match.Path) {
		return
	}
	for _, word := range codeWords(match.Text) {
		if each := r[word]; each != nil && each.files == nil {
			each.stillExists = true
		}
	}
}

// mentionedIn returns the first removed thing that a document's line names, and a claim that says so.
func (r removed) mentionedIn(match diff.Match) (name, claim string) {
	for _, word := range strings.FieldsFunc(match.Text, func(r rune) bool { return !isNamePart(r) && !strings.ContainsRune("./-@:", r) }) {
		if strings.Contains(word, "://") {
			continue
		}
		word, _, _ = strings.Cut(word, ":")
		if old, now := r.file(strings.TrimRight(word, "."), match.Path); now != "" {
			return old, fmt.Sprintf("The document still names `%s`, which this change moves to `%s`.", old, now)
		} else if old != "" {
			return old, fmt.Sprintf("The document still names `%s`, which this change deletes.", old)
		}
	}
	for i, span := range strings.Split(match.Text, "`") {
		for _, word := range strings.FieldsFunc(span, func(r rune) bool { return !isNamePart(r) }) {
			each := r[word]
			// A name that is also a plain word has to be written as code, and on its own.
			if each != nil && each.files == nil && !each.stillExists && (looksLikeIdentifier(word) || i%2 == 1 && (span == word || strings.HasPrefix(span, word+"("))) {
				return word, fmt.Sprintf("The document still names `%s`, which this change removes from `%s`.", word, each.from)
			}
		}
	}
	return "", ""
}

// file returns the removed file that a word in a document means, and where it went.
func (r removed) file(word, doc string) (old, now string) {
	each := r[path.Base(word)]
	if each == nil {
		return "", ""
	}
	// A bare name could be any file that has it, or, without a dot, a plain word.
	isBare := !strings.Contains(word, "/")
	if isBare && (each.stillExists && !filekind.IsDoc(word) || !strings.Contains(word, ".")) {
		return "", ""
	}
	candidates := []string{path.Join(path.Dir(doc), word)}
	if !isBare || !each.stillExists {
		candidates = append(candidates, strings.TrimPrefix(path.Clean(word), "/"))
	}
	for old := range each.files {
		if len(each.files) == 1 && !each.stillExists && strings.HasSuffix(old, "/"+word) && (!isBare || !isExample(old)) {
			candidates = append(candidates, old)
		}
	}
	if i := slices.IndexFunc(candidates, func(old string) bool { _, ok := each.files[old]; return ok }); i >= 0 {
		return candidates[i], each.files[candidates[i]]
	}
	return "", ""
}

// looksLikeIdentifier reports whether a name cannot be an ordinary word, such as parseConfig or
// load_all.
func looksLikeIdentifier(name string) bool {
	return strings.Contains(name, "_") || strings.ContainsFunc(name[1:], unicode.IsUpper) && strings.ContainsFunc(name, unicode.IsLower)
}
