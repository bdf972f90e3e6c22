package review

import (
	"slices"

	"pullgate/internal/diff"
	"pullgate/internal/finding"
	"pullgate/internal/plan"
	"pullgate/internal/review/walkthrough"
)

// Schema is the version of a result's JSON.
const Schema = 1

// A Result is the review of one change. Its JSON is a stable format, and its
// lists are never nil. No text in it holds a secret that the change added.
type Result struct {
	Schema int    `json:"schema"`
	Head   string `json:"head"`
	DiffID string `json:"diff_id"`
	// Complete is false if anything that should have been looked at was not. Gaps then says why.
	Complete bool     `json:"complete"`
	Gaps     []string `json:"gaps"`
	// Findings are the open ones, the most severe first.
	Findings      []finding.Finding    `json:"findings"`
	Dropped       []finding.Dropped    `json:"dropped"`
	Skipped       []Omission           `json:"skipped"`
	Unread        []Omission           `json:"unread"`
	Criteria      []Verification       `json:"criteria"`
	Documentation []finding.Suggestion `json:"documentation"`
	// Fixed are earlier findings that no longer hold.
	Fixed []finding.Finding `json:"fixed"`
	// Dismissed are earlier findings that have been set aside, and whose code is still there.
	Dismissed []finding.Dismissed `json:"dismissed"`
	// Notes disclose whatever else a reader should know of how it was reviewed.
	Notes []string  `json:"notes"`
	Usage Usage     `json:"usage"`
	Plan  plan.Plan `json:"plan"`

	// Remarks are not defects, and never block or count. The likeliest to be wanted come first.
	Remarks     []finding.Remark        `json:"remarks"`
	Walkthrough walkthrough.Walkthrough `json:"walkthrough"`
	// CI holds the causes of failing jobs, where they could be found.
	CI []CICause `json:"ci_causes"`

	// Judged says that a model or an agent judged the code, now or in the complete
	// review that this one builds on. Without that nothing is approved.
	Judged bool `json:"-"`
	// Empty says that the diff was empty or wholly skipped.
	Empty bool `json:"-"`
	// SecretInSkippedFile says that an ignored file seems to add a secret, which is not a finding.
	SecretInSkippedFile bool `json:"-"`
	// Change is what was reviewed, with its secrets masked.
	Change diff.Change `json:"-"`
	// Reviewed holds the [diff.File.Digest] of each file that has been judged in full, by path.
	Reviewed map[string]string `json:"-"`
	// Outline is the model's part of the walkthrough, for the next review to build on.
	Outline finding.Outline `json:"-"`
	// Translations holds the report's fixed phrases in its language, by their English.
	Translations map[string]string `json:"-"`

	// criteriaBlock says that a failed criterion fails the review.
	criteriaBlock bool
}

// An Omission is a file that was not reviewed, or not all of it.
type Omission struct {
	Path   string `json:"path"`
	Reason string `json:"reason"`
}

// A Verification says whether the change meets an acceptance criterion.
type Verification struct {
	diff.Criterion
	Status   CriterionStatus `json:"status"`
	Evidence string          `json:"evidence"`
}

// Assessed reports whether a model or an agent looked at the criterion, even if the status is
// unclear.
func (v Verification) Assessed() bool { return v.Evidence != notAssessed }

// IsOf reports whether this is about a criterion. It compares the text, because editing an
// issue renumbers its criteria.
func (v Verification) IsOf(criterion diff.Criterion) bool {
	return v.Text == criterion.Text && v.Issue.Number == criterion.Issue.Number
}

// CriterionStatus is how a criterion stands.
type CriterionStatus string

// The statuses of a criterion.
const (
	Pass    CriterionStatus = "pass"
	Fail    CriterionStatus = "fail"
	Unclear CriterionStatus = "unclear"
)

// Usage is what a review cost.
type Usage struct {
	// Model is the model's id, or "agent" or "none".
	Model        string `json:"model"`
	Calls        int    `json:"calls"`
	InputTokens  int    `json:"input_tokens"`
	CachedTokens int    `json:"cached_tokens"`
	OutputTokens int    `json:"output_tokens"`
	// CostUSD is null for a model without a price.
	CostUSD *float64 `json:"cost_usd"`
	// Estimated says that some call did not report its tokens, and is counted high.
	Estimated bool `json:"estimated,omitempty"`
}

// Disabled returns the result of a review that was switched off. Each file is skipped for the
// given reason.
func Disabled(head string, paths []string, reason string) *Result {
	r := run{mask: func(text string) string { return text }}
	r.result = &Result{Schema: Schema, Head: head, Skipped: []Omission{}, Unread: []Omission{}, Usage: Usage{Model: "none"}, Empty: true}
	r.result.Walkthrough = walkthrough.Build(walkthrough.Input{})
	for _, path := range paths {
		r.result.Skipped = append(r.result.Skipped, Omission{Path: path, Reason: reason})
	}
	return r.finish()
}

// Blocking reports whether any finding is critical or high.
func (r *Result) Blocking() bool {
	return slices.ContainsFunc(r.Findings, func(each finding.Finding) bool { return each.Severity.Blocking() })
}

// Failed reports whether the change has to be fixed: a finding blocks, or the
// policy has the review decide and an acceptance criterion is not met.
func (r *Result) Failed() bool {
	return r.Blocking() || r.criteriaBlock && slices.ContainsFunc(r.Criteria, func(each Verification) bool { return each.Status == Fail })
}

// Count returns how many findings have a severity.
func (r *Result) Count(severity finding.Severity) int {
	n := 0
	for _, each := range r.Findings {
		if each.Severity == severity {
			n++
		}
	}
	return n
}

// Prior is what earlier reviews of a pull request left on it.
type Prior struct {
	// Open are our findings that nobody has resolved, with Earlier and URL set.
	Open []finding.Finding
	// Dismissed are those that have been set aside. They are not raised again.
	Dismissed []finding.Dismissed
	// Others are other bots' unresolved comments, as findings with a Path, Line, Claim, Source and URL.
	Others []finding.Finding
	// Reviewed, Criteria and Outline are the last complete review's, if it had the same base.
	Reviewed map[string]string
	Criteria []Verification
	Outline  finding.Outline
}
