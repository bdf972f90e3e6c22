package fix

import (
	"slices"

	"pullgate/internal/finding"
	"pullgate/internal/plan"
)

// Schema is the version of a result's JSON.
const Schema = 1

// A Result is what came of repairing some findings. Its JSON is a stable format.
type Result struct {
	Schema   int     `json:"schema"`
	Rounds   int     `json:"rounds"`
	Findings []*Item `json:"findings"`
	// Patch is the kept changes, with any secret masked.
	Patch  string `json:"patch"`
	Pushed bool   `json:"pushed"`
	// Applied says that the patch is in the user's work tree. Saved is the file that holds it otherwise.
	Applied bool   `json:"applied"`
	Saved   string `json:"saved,omitempty"`
	// Commit is the commit that was pushed.
	Commit string `json:"commit,omitempty"`
	// Stopped is why there were no more rounds.
	Stopped Stop `json:"stopped"`
	// Gaps are reasons not to take the outcomes for the whole story.
	Gaps  []string  `json:"gaps"`
	Notes []string  `json:"notes"`
	Plan  plan.Plan `json:"plan"`

	// Tree is the code with the kept changes.
	Tree string `json:"-"`
	// CIFailed says that the pushed commit failed the project's CI.
	CIFailed bool `json:"-"`
}

// Disabled returns the result of a repair that was switched off.
func Disabled(why string) *Result {
	return &Result{Schema: Schema, Findings: []*Item{}, Stopped: Done, Gaps: []string{}, Notes: []string{why}}
}

// An Item is one finding and what became of it.
type Item struct {
	ID       string           `json:"id"`
	Outcome  Outcome          `json:"outcome"`
	Note     string           `json:"note"`
	Severity finding.Severity `json:"severity"`
	Path     string           `json:"path"`
	Line     int              `json:"line"`
	Claim    string           `json:"claim"`
	// Introduced marks a defect that a repair brought in.
	Introduced bool `json:"introduced,omitempty"`

	// Finding is where the finding is in the kept code.
	Finding finding.Finding `json:"-"`
	// stated is where it was at first.
	stated finding.Finding
	// waiting is the second review of a repair that was made while a check still failed.
	waiting *Assessment
	// excluded marks one that no round may try.
	excluded bool
}

const notRepaired = "no repair was made"

// NewItem returns an open finding.
func NewItem(found finding.Finding) *Item {
	return &Item{ID: found.ID, Outcome: Open, Note: notRepaired, Severity: found.Severity, Path: found.Path, Line: found.Line, Claim: found.Claim, Finding: found, stated: found}
}

// Exclude leaves a finding open without an attempt, and says why.
func (i *Item) Exclude(why string) *Item {
	i.excluded, i.Note = true, why
	return i
}

// Repaired reports whether the kept changes are meant to put the finding right.
func (i *Item) Repaired() bool {
	return i.Outcome == Proved || i.Outcome == Fixed || i.Outcome == Unverified
}

// An Outcome is how a finding ended. Any value but these counts as open.
type Outcome string

// The outcomes, the best first.
const (
	// Proved means that a check failed without the repair and passes with it.
	Proved Outcome = "proved"
	// Fixed means that the checks pass and a second review agrees.
	Fixed Outcome = "fixed"
	// Unverified means changed, but without passing checks or without a second review.
	Unverified Outcome = "unverified"
	Declined   Outcome = "declined"
	Open       Outcome = "open"
)

// A Stop is why the loop ended.
type Stop string

// The reasons to stop.
const (
	Done       Stop = "done"
	NoProgress Stop = "no-progress"
	Cap        Stop = "cap"
	Budget     Stop = "budget"
)

// Blocking reports whether a critical or high finding is still there, or CI has failed.
func (r *Result) Blocking() bool {
	return r.CIFailed || slices.ContainsFunc(r.Findings, func(item *Item) bool { return !item.Repaired() && item.Severity.Blocking() })
}

// Unconfirmed reports whether something lacks confirmation.
func (r *Result) Unconfirmed() bool {
	return len(r.Gaps) > 0 || slices.ContainsFunc(r.Findings, func(item *Item) bool { return item.Outcome == Unverified })
}

// IntroducedDefect reports whether a defect that the repairs brought in is still there.
func (r *Result) IntroducedDefect() bool {
	return slices.ContainsFunc(r.Findings, func(item *Item) bool { return item.Introduced && !item.Repaired() })
}

// Remaining returns the findings that were not repaired.
func (r *Result) Remaining() []finding.Finding {
	var left []finding.Finding
	for _, item := range r.Findings {
		if !item.Repaired() {
			left = append(left, item.Finding)
		}
	}
	return left
}

// MarkUnconfirmed records that CI did not confirm the pushed repairs.
func (r *Result) MarkUnconfirmed(why string) {
	r.Gaps = append(r.Gaps, why)
	for _, item := range r.Findings {
		if item.Outcome == Fixed {
			item.Outcome, item.Note = Unverified, "passed here, but CI has not confirmed it"
		}
	}
}
