// Package screen recognises contributions that are not worth a review.
package screen

import (
	"pullgate/internal/diff"
	"pullgate/internal/policy"
)

// A Change is what is known of a contribution.
type Change struct {
	Title, Body string
	Labels      []string
	// Files must be complete.
	Files []diff.File
	// Contents holds, by path, the files of [Reads.Contents] that could be read.
	Contents map[string]Versions
	// Existing says for each of [Reads.Folders] whether the base has it. A
	// folder that is not in the map is unknown, and never counts as new.
	Existing     map[string]bool
	OpenByAuthor int
}

// Versions is a whole file at the merge base and at the head.
type Versions struct{ Before, After string }

// Reads is what is worth reading before a change is screened.
type Reads struct{ Contents, Folders []string }

// Reason is why a change is turned away. It is empty for one that is not.
type Reason string

// The reasons.
const (
	TypoOnly     Reason = "typo-only"
	NewComponent Reason = "new-node"
	LowValue     Reason = "low-value"
)

// Result is the outcome of the screen.
type Result struct {
	Reason    Reason
	Suspected string
	Evidence  []string
}

// Needs returns what is worth reading.
func Needs(_ []diff.File, _ policy.Screen) Reads { return Reads{} }

// Screen judges a change.
func Screen(_ Change, _ policy.Screen) Result { return Result{} }
