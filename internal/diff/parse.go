package diff

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/bluekeyes/go-gitdiff/gitdiff"

	"pullgate/internal/pr"
)

// MaxSize is the size in bytes of the largest diff.
const MaxSize = 256 << 20

// maxLines bounds a diff of very short lines, each of which takes more memory than its text.
const maxLines = 8_000_000

// ErrDiffTooLarge is a diff above [MaxSize], or with too many lines.
var ErrDiffTooLarge = fmt.Errorf("the diff is larger than the limit of %d MiB or %d million lines: split the change", MaxSize>>20, maxLines/1_000_000)

// Parse reads a git diff or a plain unified diff, also as an editor or a shell
// has saved it. Blank text is a change of no files; any other text without a
// file in it is an error. The lines of the result share the text's memory.
func Parse(text string) ([]File, error) {
	if len(text) > MaxSize || strings.Count(text, "\n") > maxLines {
		return nil, ErrDiffTooLarge
	}
	text, err := normalize(text)
	if err != nil {
		return nil, malformed("diff", err)
	}
	files, err := parseSections(text)
	if err := cmp.Or(err, checkCounts(text)); err != nil {
		return nil, malformed("diff", err)
	}
	if len(files) == 0 && strings.TrimSpace(text) != "" {
		return nil, errors.New(`not a unified diff: found no "diff --git" line, and no "---" and "+++" lines before a hunk`)
	}
	if index := slices.IndexFunc(files, func(file File) bool { return file.Path == "" }); index >= 0 {
		return nil, fmt.Errorf("malformed diff: the header of file %d names no file", index+1)
	}
	return files, nil
}

const gitHeader = "diff --git "

// parseSections gives the parser one "diff --git" section at a time. The parser
// copies every line, and this way only one section's copies are alive at once.
func parseSections(text string) ([]File, error) {
	files, isGit := []File{}, hasLine(text, gitHeader)
	for start := 0; start < len(text); {
		section := text[start:]
		if end := strings.Index(section, "\n"+gitHeader); end >= 0 {
			section = section[:end+1]
		}
		parsed, _, err := gitdiff.Parse(strings.NewReader(section))
		if err != nil {
			// Blank lines in place of the earlier sections put the right line number in the error.
			_, _, located := gitdiff.Parse(strings.NewReader(strings.Repeat("\n", strings.Count(text[:start], "\n")) + section))
			return nil, cmp.Or(located, err)
		}
		if !isGit {
			dropRoots(parsed, section)
		} else if len(parsed) > 0 {
			preferHeaderName(parsed[0], section)
		}
		source := lineSource(section)
		for _, file := range parsed {
			files = append(files, newFile(file, &source))
		}
		start += len(section)
	}
	return files, nil
}

// A lineSource is the part of a diff's text that follows the last line taken from it.
type lineSource string

// take returns a line as a slice of the diff's text, so that the parser's copy can be freed.
func (s *lineSource) take(line string) string {
	at := strings.Index(string(*s), line)
	if at < 0 {
		return line
	}
	shared := (*s)[at : at+len(line)]
	*s = (*s)[at+len(line):]
	return string(shared)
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
	hunks := newFile(parsed[0], new(lineSource(patch))).Hunks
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

func terminated(text string) string {
	if strings.HasSuffix(text, "\n") {
		return text
	}
	return text + "\n"
}

func hasLine(text, prefix string) bool {
	return strings.HasPrefix(text, prefix) || strings.Contains(text, "\n"+prefix)
}

func newFile(parsed *gitdiff.File, source *lineSource) File {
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
		file.Hunks = append(file.Hunks, newHunk(fragment, source))
	}
	return file
}

func newHunk(fragment *gitdiff.TextFragment, source *lineSource) Hunk {
	hunk := Hunk{OldStart: int(fragment.OldPosition), NewStart: int(fragment.NewPosition), Section: fragment.Comment}
	hunk.Lines = make([]Line, 0, len(fragment.Lines))
	nextOld, nextNew := hunk.OldStart, hunk.NewStart
	for _, parsed := range fragment.Lines {
		line := Line{Text: source.take(strings.TrimSuffix(parsed.Line, "\n"))}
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

// preferHeaderName names a file after its "diff --git" line, as git does, when
// the "---" and "+++" lines disagree although nothing was renamed.
func preferHeaderName(file *gitdiff.File, section string) {
	header, _, _ := strings.Cut(section, "\n")
	oldName, newName, _ := strings.Cut(header, " b/")
	if oldName == gitHeader+"a/"+newName && !file.IsRename && !file.IsCopy && !file.IsDelete {
		file.NewName = newName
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
