package diff

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"hash"
	"path"
	"strings"

	"pullgate/internal/pr"
)

// A Change is a diff with what is needed to understand it.
type Change struct {
	Files []File
	// Head is the tree with the change made. Base is the tree whose conventions
	// apply, which the change's author had no hand in.
	Head, Base Tree
	// Rules is the text of the team's own rules file, from the default branch.
	Rules string
	// Commit is the head commit; empty for a change that is not committed.
	Commit string
	// Title and Description are the author's words, and prove nothing.
	Title, Description string
	Criteria           []Criterion
	// CI is what is known of the checks on Commit.
	CI CI
}

// CI lists the jobs that have finished on a commit.
type CI struct {
	Passed []string
	Failed []FailedJob
}

// A FailedJob is a CI job that failed. Log is the end of its output, or empty if that could not be read.
type FailedJob struct{ Name, URL, Log string }

// A Criterion is an acceptance criterion of a linked issue, or of the pull request itself.
type Criterion struct {
	// ID is unique in a change: C1, C2 and so on.
	ID    string      `json:"id"`
	Issue pr.IssueRef `json:"issue"`
	Text  string      `json:"text"`
}

// ID identifies the diff, so that an answer about another can be told from one about this.
func (c Change) ID() string {
	sum := sha256.New()
	for _, file := range c.Files {
		file.hashInto(sum)
	}
	return hex.EncodeToString(sum.Sum(nil)[:8])
}

// Digest identifies a file's change apart from its line numbers, so that it survives a rebase.
func (f File) Digest() string {
	sum := sha256.New()
	f.hashInto(sum)
	return hex.EncodeToString(sum.Sum(nil)[:6])
}

func (f File) hashInto(sum hash.Hash) {
	fmt.Fprintf(sum, "%q %q %s %t\n", f.Path, f.OldPath, f.Change, f.Unread)
	var row []byte
	for _, hunk := range f.Hunks {
		for _, line := range hunk.Lines {
			row = append(append(row[:0], '0'+byte(line.Op), ' '), line.Text...)
			row = append(row, '\n')
			sum.Write(row)
		}
	}
}

// FileNamed returns the changed file that another program means by a name. The name may be
// absolute, as on a CI runner, or relative to some folder. One that fits several files means none.
func (c Change) FileNamed(name string) (File, bool) {
	name = path.Clean(strings.ReplaceAll(name, `\`, "/"))
	isAbsolute := strings.HasPrefix(name, "/") || strings.Index(name, ":/") == 1
	var best File
	var below []File
	for _, file := range c.Files {
		switch {
		case file.Path == name:
			return file, true
		case isAbsolute && strings.HasSuffix(name, "/"+file.Path) && len(file.Path) > len(best.Path):
			best = file
		case !isAbsolute && strings.HasSuffix(file.Path, "/"+name):
			below = append(below, file)
		}
	}
	if len(below) == 1 {
		return below[0], true
	}
	return best, best.Path != ""
}
