package git

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"strings"
	"unicode/utf8"

	"pullgate/internal/diff"
	"pullgate/internal/textfile"
)

// binaryCheckSize is how far git looks for the NUL that makes a file binary.
const binaryCheckSize = 8000

// Change returns the change from one commit or tree to another. Text that git
// takes for binary is compared as text, or else marked unread.
func (r *Repo) Change(ctx context.Context, from string, to *Tree) ([]diff.File, error) {
	patch, err := r.Diff(ctx, from, to.id)
	if err != nil {
		return nil, err
	}
	files, err := diff.Parse(patch)
	if err != nil {
		return nil, err
	}
	var before *Tree
	size := len(patch)
	for i := range files {
		if !files[i].Binary {
			continue
		}
		if before == nil {
			if before, err = r.Tree(ctx, from); err != nil {
				return nil, err
			}
		}
		if err := r.compareAsText(ctx, &files[i], before, to); err != nil {
			return nil, err
		}
		if size += files[i].Size(); size > diff.MaxSize {
			return nil, diff.ErrDiffTooLarge
		}
	}
	return files, nil
}

func (r *Repo) compareAsText(ctx context.Context, file *diff.File, before, after *Tree) error {
	content, err := after.raw(ctx, file.Path)
	newText, isText := asText(content)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case errors.Is(err, diff.ErrTooLarge):
		file.Binary, file.Unread = !isText, isText
		return nil
	case err != nil || !isText:
		return err
	}
	// An old side that cannot be read leaves every line new.
	content, err = before.raw(ctx, cmp.Or(file.OldPath, file.Path))
	oldText, wasText := asText(content)
	if err != nil || !wasText {
		oldText = ""
	}
	oldBlob, oldErr := r.write(ctx, oldText)
	newBlob, newErr := r.write(ctx, newText)
	if err := cmp.Or(oldErr, newErr); err != nil {
		return err
	}
	patch, err := r.git(ctx, "diff", "--text", oldBlob, newBlob)
	if at := strings.Index(patch, "\n@@ "); err == nil && at >= 0 {
		file.Hunks, err = diff.ParseHunks(patch[at+1:])
	}
	file.Binary, file.Decoded = false, true
	return err
}

// asText decodes UTF-16, and makes visible the NULs of what is otherwise text.
func asText(content string) (text string, isText bool) {
	if !strings.Contains(content[:min(len(content), binaryCheckSize)], "\x00") {
		return content, true
	}
	isControl := func(char rune) bool { return char != 0 && char < ' ' && !strings.ContainsRune("\t\n\f\r\x1b", char) }
	if decoded, err := textfile.Decode([]byte(content)); err == nil && !strings.ContainsFunc(decoded, isControl) {
		return decoded, true
	}
	if utf8.ValidString(content) && !strings.ContainsFunc(content, isControl) && strings.Count(content, "\x00") <= 1+len(content)/20 {
		return strings.ReplaceAll(content, "\x00", "␀"), true
	}
	return content, false
}
