package diff

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/bluekeyes/go-gitdiff/gitdiff"

	"pullgate/internal/pr"
)

// MaxSize is the size in bytes of the largest diff.
const MaxSize = 256 << 20

// Parse reads a git diff or a plain unified diff, also as an editor or a shell
// has saved it. Blank text is a change of no files; any other text without a
// file in it is an error.
func Parse(text string) ([]File, error) {
	if len(text) > MaxSize {
		return nil, fmt.Errorf("the diff is larger than the limit of %d MiB: split the change", MaxSize>>20)
	}
	text, err := normalize(text)
	if err != nil {
		return nil, malformed("diff", err)
	}
	parsed, _, err := gitdiff.Parse(strings.NewReader(text))
	if err := cmp.Or(err, checkCounts(text)); err != nil {
		return nil, malformed("diff", err)
	}
	if len(parsed) == 0 && strings.TrimSpace(text) != "" {
		return nil, errors.New(`not a unified diff: found no "diff --git" line, and no "---" and "+++" lines before a hunk`)
	}
	if hasLine(text, "diff --git ") {
		preferHeaderNames(parsed, text)
	} else {
		dropRoots(parsed, text)
	}
	files := make([]File, len(parsed))
	for index, file := range parsed {
		if files[index] = newFile(file); files[index].Path == "" {
			return nil, fmt.Errorf("malformed diff: the header of file %d names no file", index+1)
		}
	}
	return files, nil
}

// ParseHunks reads hunks that have no file header, as in the patch field of
// GitHub's files API.
func ParseHunks(patch string) ([]Hunk, error) {
	if patch == "" {
		return nil, nil
	}
	const header = "--- patch\n+++ patch\n"
	parsed, _, err := gitdiff.Parse(strings.NewReader(header + terminated(patch)))
	if err != nil {
		return nil, malformed("patch", err)
	}
	if len(parsed) != 1 {
		return nil, errors.New(`malformed patch: expected the hunks of one file, starting with "@@"`)
	}
	hunks := newFile(parsed[0]).Hunks
	// The parser passes over what follows a hunk, which here would be lost changes.
	unread := strings.Count(terminated(patch), "\n") - strings.Count(patch, "\n\\")
	for _, hunk := range hunks {
		unread -= 1 + len(hunk.Lines)
	}
	if unread > 0 {
		return nil, errors.New("malformed patch: it has more lines than its hunk headers count")
	}
	return hunks, nil
}

func malformed(what string, err error) error {
	return fmt.Errorf("malformed %s: %.300s", what, strings.TrimPrefix(err.Error(), "gitdiff: "))
}

func terminated(text string) string { return strings.TrimSuffix(text, "\n") + "\n" }

func hasLine(text, prefix string) bool {
	return strings.HasPrefix(text, prefix) || strings.Contains(text, "\n"+prefix)
}

func newFile(parsed *gitdiff.File) File {
	file := File{
		Path:        cmp.Or(parsed.NewName, parsed.OldName),
		Change:      pr.Modified,
		Binary:      parsed.IsBinary,
		ModeChanged: parsed.OldMode != 0 && parsed.NewMode != 0 && parsed.OldMode != parsed.NewMode,
	}
	switch {
	case parsed.IsNew:
		file.Change = pr.Added
	case parsed.IsDelete:
		file.Change = pr.Deleted
	case parsed.IsCopy:
		file.Change, file.OldPath = pr.Added, parsed.OldName
	case parsed.IsRename:
		file.Change, file.OldPath = pr.Renamed, parsed.OldName
	}
	for _, fragment := range parsed.TextFragments {
		file.Hunks = append(file.Hunks, newHunk(fragment))
	}
	return file
}

func newHunk(fragment *gitdiff.TextFragment) Hunk {
	hunk := Hunk{OldStart: int(fragment.OldPosition), NewStart: int(fragment.NewPosition), Section: fragment.Comment}
	nextOld, nextNew := hunk.OldStart, hunk.NewStart
	for _, parsed := range fragment.Lines {
		line := Line{Text: strings.TrimSuffix(parsed.Line, "\n")}
		switch parsed.Op {
		case gitdiff.OpAdd:
			line.Op = Add
		case gitdiff.OpDelete:
			line.Op = Remove
		case gitdiff.OpContext:
			line.Op = Context
		}
		if parsed.Old() {
			line.Old = nextOld
			nextOld++
		}
		if parsed.New() {
			line.New = nextNew
			nextNew++
		}
		hunk.Lines = append(hunk.Lines, line)
	}
	return hunk
}

// preferHeaderNames names a file after its "diff --git" line, as git does, when
// the "---" and "+++" lines disagree although nothing was renamed.
func preferHeaderNames(files []*gitdiff.File, text string) {
	headers := strings.Split("\n"+text, "\ndiff --git ")[1:]
	if len(headers) != len(files) {
		return
	}
	for index, file := range files {
		header, _, _ := strings.Cut(headers[index], "\n")
		oldName, newName, _ := strings.Cut(header, " b/")
		if oldName == "a/"+newName && !file.IsRename && !file.IsCopy && !file.IsDelete {
			file.NewName = newName
		}
	}
}

// dropRoots removes the first folder from the names in a plain diff of two
// trees, such as a/ and b/. A diff made in place (main.c.orig, main.c) keeps it.
func dropRoots(files []*gitdiff.File, text string) {
	if !comparesTrees(text) {
		return
	}
	for _, file := range files {
		for _, name := range []*string{&file.OldName, &file.NewName} {
			if _, rest, nested := strings.Cut(*name, "/"); nested {
				*name = rest
			}
		}
	}
}

// comparesTrees reports whether the first header that names two files has them
// under different roots. With no such header, git's own prefixes decide.
func comparesTrees(text string) bool {
	previous := ""
	for line := range strings.Lines(text) {
		oldName, isOld := strings.CutPrefix(previous, "--- ")
		newName, isNew := strings.CutPrefix(line, "+++ ")
		previous = line
		if isOld && isNew && !strings.HasPrefix(oldName, "/dev/null") && !strings.HasPrefix(newName, "/dev/null") {
			return root(oldName) != root(newName) || root(newName) == "/"
		}
	}
	return hasLine(text, "+++ b/") || hasLine(text, "--- a/")
}

func root(header string) string {
	name, _, _ := strings.Cut(header, "\t")
	return name[:strings.IndexByte(name, '/')+1]
}
