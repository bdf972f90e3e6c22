package finding

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"

	"pullgate/internal/diff"
	"pullgate/internal/pr"
)

// ErrUnreadable marks a file that may exist and could not be read, so that a claim about it is neither true nor false.
var ErrUnreadable = errors.New("the file could not be read")

// The reasons for which a claim is dropped.
var (
	errNoClaim    = errors.New("it makes no claim")
	errNoFailure  = errors.New("it gives no failure scenario or convention")
	errNoQuote    = errors.New("it quotes no code")
	errNoPath     = errors.New("it names no file")
	errOutside    = errors.New("its path is outside the tree")
	errNoFile     = errors.New("its file is not in the tree")
	errNotPresent = errors.New("its quotation is in neither the file nor its removed lines")
)

// A Locator finds quotations in one change. It indexes each file once, however
// many findings name it, and is safe for concurrent use.
type Locator struct {
	head diff.Tree
	// files holds the changed files by path, and renamed those that have moved by their old one.
	files, renamed map[string]diff.File

	mutex  sync.Mutex // guards opened, and the files in it
	opened map[string]sides
}

// NewLocator returns the locator of a change.
func NewLocator(change diff.Change) *Locator {
	l := &Locator{head: change.Head, files: map[string]diff.File{}, renamed: map[string]diff.File{}, opened: map[string]sides{}}
	for _, file := range slices.Backward(change.Files) {
		if l.files[file.Path] = file; file.Change == pr.Renamed {
			l.renamed[file.OldPath] = file
		}
	}
	return l
}

// Ground checks a claim against the change, and computes its lines from its
// quotation. The error's text is the reason to drop it. The caller sets Source.
func (l *Locator) Ground(ctx context.Context, claim Claim) (Finding, error) {
	switch {
	case isEmpty(claim.Claim):
		return Finding{}, errNoClaim
	case isEmpty(claim.Failure):
		return Finding{}, errNoFailure
	case stripSpace(claim.Quote) == "":
		return Finding{}, errNoQuote
	}
	l.mutex.Lock()
	defer l.mutex.Unlock()
	file, err := l.open(ctx, claim.Path)
	if err != nil {
		return Finding{}, err
	}
	for _, read := range quoteForms(claim.Quote) {
		candidates := append(slices.Clone(file.after), file.before)
		if read.removed {
			candidates = append([]*FileLines{file.before}, file.after...)
		}
		for _, side := range candidates {
			if matches := side.find(read.text); len(matches) > 0 {
				return claim.at(side, side.pick(matches, cmp.Or(claim.Line, read.line)), read), nil
			}
		}
	}
	return Finding{}, cmp.Or(file.unread, errNotPresent)
}

func (c Claim) at(side *FileLines, at match, read quoteForm) Finding {
	found := Finding{
		Severity: c.Severity, Lens: cmp.Or(c.Lens, Correctness), Quote: strings.TrimSpace(read.text),
		Claim: strings.TrimSpace(c.Claim), Failure: strings.TrimSpace(c.Failure), Fix: strings.TrimSpace(c.Fix),
	}
	if at.whole {
		found.Quote = side.text(at)
	}
	if c.Replacement != nil && at.whole && !side.old && !read.partial {
		found.Replacement = fit(*c.Replacement, read.text, indentOf(side.lines[at.first].Text))
	}
	return side.place(at, found)
}

// Relocate finds an earlier finding's code in a later change, through a rename
// too. The id stays. Code that is gone is not an error; a file that cannot be read is.
func (l *Locator) Relocate(ctx context.Context, earlier Finding) (Finding, bool, error) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	file, err := l.open(ctx, cmp.Or(l.renamed[earlier.Path].Path, earlier.Path))
	if errors.Is(err, errNoFile) {
		return earlier, false, nil
	} else if err != nil {
		return earlier, false, err
	}
	candidates := file.after
	if earlier.Removed {
		candidates, file.unread = []*FileLines{file.before}, nil
	}
	for _, side := range candidates {
		at, found := side.locate(earlier)
		if !found {
			continue
		}
		moved := side.move(at, earlier)
		moved.Relocated = true
		// The replacement was indented for the lines as they were.
		if moved.Replacement != nil && (!at.whole || indentOf(*moved.Replacement) != indentOf(side.lines[at.first].Text)) {
			moved.Replacement = nil
		}
		return moved, true, nil
	}
	return earlier, false, file.unread
}

// sides is what can be seen of a file.
type sides struct {
	// after holds the whole file, or its hunks where that is not to be had.
	after  []*FileLines
	before *FileLines
	// unread says why only the hunks are there, if the rest may exist.
	unread error
}

// open finds the file that a path means.
func (l *Locator) open(ctx context.Context, name string) (sides, error) {
	if err := ctx.Err(); err != nil {
		return sides{}, fmt.Errorf("%w: %w", ErrUnreadable, err)
	}
	if name = strings.TrimSpace(name); name == "" {
		return sides{}, errNoPath
	}
	if name = path.Clean(name); !fs.ValidPath(name) || strings.Contains(name, "\x00") {
		return sides{}, errOutside
	}
	file, err := l.openOnce(ctx, name)
	if side, rest, _ := strings.Cut(name, "/"); err != nil && (side == "a" || side == "b") && rest != "" {
		return l.openOnce(ctx, rest)
	}
	return file, err
}

// openOnce does not keep a failed read, which may succeed the next time.
func (l *Locator) openOnce(ctx context.Context, name string) (sides, error) {
	if file, ok := l.opened[name]; ok {
		return file, nil
	}
	file, err := l.openExactly(ctx, name)
	if err == nil && (file.unread == nil || errors.Is(file.unread, diff.ErrPartialTree) || errors.Is(file.unread, diff.ErrTooLarge)) {
		l.opened[name] = file
	}
	return file, err
}

func (l *Locator) openExactly(ctx context.Context, name string) (sides, error) {
	file, changed := l.files[name]
	if !changed {
		file, changed = l.renamed[name]
	}
	if !changed {
		file.Path = name
	}
	text, err := "", diff.ErrPartialTree
	if l.head != nil {
		text, err = l.head.Read(ctx, file.Path)
	}
	seen := sides{before: indexLines(file.Path, file.Without(diff.Add), true)}
	hunks := NewFileLines(file.Path, file.Without(diff.Remove))
	if err == nil {
		lines, agrees := file.Whole(text)
		if seen.after = []*FileLines{NewFileLines(file.Path, lines)}; !agrees {
			seen.after = []*FileLines{hunks, seen.after[0]}
		}
		return seen, nil
	}
	if !errors.Is(err, fs.ErrNotExist) {
		seen.unread = fmt.Errorf("%w: %w", ErrUnreadable, err)
	}
	if !changed {
		return sides{}, cmp.Or(seen.unread, errNoFile)
	}
	// The hunks of a new or a deleted file are all of it.
	if len(file.Hunks) > 0 && file.OldPath == "" && (file.Change == pr.Added || file.Change == pr.Deleted) {
		seen.unread = nil
	}
	seen.after = []*FileLines{hunks}
	return seen, nil
}

// isEmpty also spots what is written to fill a required field.
func isEmpty(text string) bool {
	return slices.Contains([]string{"", "n/a", "na", "none", "null", "unknown", "tbd"}, strings.ToLower(strings.Trim(text, " \t\r\n.-")))
}
