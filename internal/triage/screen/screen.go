// Package screen recognises the contributions that a project turns away
// without a review: spelling corrections, new components that nobody agreed
// to, and changes of no consequence.
//
// Wrongly rejecting a real fix is the worst outcome, so the screen never looks
// for signs of a real fix. It lexes each file before and after, and must
// account for every difference as one of a few harmless kinds. One difference
// that it cannot name, or one file that it cannot lex, and the change goes to
// a person. A hunk cannot show that it starts inside a comment or a string, so
// the lexing is of whole files, and [Needs] says which are worth reading.
package screen

import (
	"fmt"

	"pullgate/internal/diff"
	"pullgate/internal/policy"
)

// A Change is what is known of a contribution.
type Change struct {
	// Title is never evidence: a real fix is often called a typo.
	Title string
	// Body is the description without the template's own lines.
	Body   string
	Labels []string
	// Files must be complete.
	Files []diff.File
	// Contents holds, by path, the files of [Reads.Contents] that could be read.
	Contents map[string]Versions
	// Existing says for each of [Reads.Folders] whether the base has it. A
	// folder that is not in the map is unknown, and never counts as new.
	Existing map[string]bool
	// OpenByAuthor counts the author's other open pull requests with much the
	// same title. It is 0 if unknown.
	OpenByAuthor int
}

// Versions is a whole file at the merge base and at the head.
type Versions struct{ Before, After string }

// Reason is why a change is turned away. It is empty for one that is not.
type Reason string

// The reasons.
const (
	TypoOnly     Reason = "typo-only"
	NewComponent Reason = "new-node"
	LowValue     Reason = "low-value"
)

// Result is the outcome of the screen. Its texts quote the change, so they
// must be escaped before they are shown.
type Result struct {
	Reason Reason
	// Suspected is a sentence for a person. It never comes with a Reason.
	Suspected string
	// Evidence is a few short lines that support either.
	Evidence []string
}

// Screen judges a change.
func Screen(change Change, config policy.Screen) Result {
	if added := newComponents(change, config.NewComponents); len(added) > 0 {
		return Result{Reason: NewComponent, Evidence: brief(added)}
	}
	unexplained := config.LowValue && !statesReason(change.Body)
	if !config.TypoOnly && !unexplained {
		return Result{}
	}
	found := harmlessEdits(change)
	switch {
	case found.only(spelling) && config.TypoOnly:
		return Result{Reason: TypoOnly, Evidence: found.evidence()}
	case !unexplained:
		return Result{}
	case len(found) > 0 && (config.TypoOnly || !found.has(spelling)):
		return Result{Reason: LowValue, Evidence: found.evidence()}
	}
	return suspect(change)
}

// brief keeps evidence to a length that a comment can hold.
func brief(lines []string) []string {
	const most = 10
	if len(lines) <= most {
		return lines
	}
	return append(lines[:most:most], fmt.Sprintf("and %d more", len(lines)-most))
}
