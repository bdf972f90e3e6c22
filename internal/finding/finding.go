// Package finding is what a review says about one place in the code.
//
// A model's line numbers cannot be trusted, and its quotations can be checked.
// So a finding quotes its code, [Locator.Ground] computes the line from the quotation,
// and the finding's id comes from it too, which is why the id survives moved
// lines and rebases.
package finding

// A Finding is one defect. Its JSON is a stable format.
type Finding struct {
	ID       string   `json:"id"`
	Severity Severity `json:"severity"`
	Lens     Lens     `json:"lens"`
	Path     string   `json:"path"`
	// Line is where the quotation starts, and EndLine where it ends if that is further on.
	Line    int `json:"line"`
	EndLine int `json:"end_line,omitempty"`
	// Removed says that the change removed the quoted code, so that the lines are the old file's.
	Removed bool   `json:"removed,omitempty"`
	Quote   string `json:"quote"`
	Claim   string `json:"claim"`
	// Failure is the input or state that makes it go wrong, or the convention that it breaks.
	Failure string `json:"failure"`
	Fix     string `json:"fix"`
	// Replacement is code for exactly the lines from Line to EndLine.
	Replacement *string `json:"replacement,omitempty"`
	// Source is what found it: "model", "agent", or an analyser's name.
	Source string `json:"source"`
	// Rule is set on a linter's finding, whose Source is the linter's name.
	Rule string `json:"rule,omitempty"`
	// Unsettled says why it is not certain: what has to be run, or why it was not verified.
	Unsettled string `json:"unsettled,omitempty"`
	// Earlier marks a finding that is already on the pull request, and URL says
	// where: in our own thread, or in that of another bot that raised it first.
	Earlier bool   `json:"earlier,omitempty"`
	URL     string `json:"url,omitempty"`
	// Relocated marks an earlier finding whose lines [Locator.Relocate] has brought up to date.
	Relocated bool `json:"-"`
}

// LastLine returns the line on which the quotation ends.
func (f Finding) LastLine() int { return max(f.Line, f.EndLine) }

// Drop records why the finding is not reported.
func (f Finding) Drop(reason string) Dropped {
	return Dropped{Severity: f.Severity, Path: f.Path, Quote: f.Quote, Claim: f.Claim, Reason: reason}
}

// Severity is how bad a finding is. An unknown one blocks.
type Severity string

// The severities.
const (
	Critical Severity = "critical"
	High     Severity = "high"
	Minor    Severity = "minor"
)

// Blocking reports whether a finding has to be dealt with before a merge.
func (s Severity) Blocking() bool { return s != Minor }

// A Lens is the point of view from which a finding was made.
type Lens string

// The lenses. Error handling and contracts count as correctness.
const (
	Correctness Lens = "correctness"
	Security    Lens = "security"
	Conventions Lens = "conventions"
	Tests       Lens = "tests"
	Docs        Lens = "docs"
	// Performance is a concern beside the five lenses, since it alone never requests changes.
	Performance Lens = "performance"
)

// Dropped is a claim that did not become a finding.
type Dropped struct {
	Severity Severity `json:"severity"`
	Path     string   `json:"path"`
	Quote    string   `json:"quote"`
	Claim    string   `json:"claim"`
	Reason   string   `json:"reason"`
}

// A Suggestion proposes to write a decision down. It never counts as a finding.
type Suggestion struct {
	ID      string `json:"id"`
	Subject string `json:"subject"`
	// Where is the path of the document that should hold it.
	Where string `json:"where"`
	// Why is the alternative that was rejected.
	Why string `json:"why"`
	// Rationale is quoted from the change or its description, or else is [NotStated].
	Rationale string `json:"rationale"`
}

// NotStated is the rationale of a decision for which nobody gave one. It is never translated.
const NotStated = "not stated"
