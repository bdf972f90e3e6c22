package finding

// An Answer is what a model or an agent says about a change, before any of it is checked.
type Answer struct {
	Findings    []Claim
	Criteria    []Criterion
	Suggestions []Suggestion
	Outline     Outline
	Remarks     []Remark
	Causes      []Cause
	// Fixed holds the ids of earlier findings that no longer hold.
	Fixed []string
	// DiffID names the diff that was reviewed, and Read its files that were; nil if the answer does not say.
	DiffID string
	Read   *[]string
	// Incomplete says that the answer calls itself so.
	Incomplete bool
	// Translations holds the report's fixed phrases in its language, by their English.
	Translations map[string]string
}

// A Claim is a finding as it was stated. [Locator.Ground] checks it.
type Claim struct {
	// ID is the name that the answer gave it, if any.
	ID    string `json:"-"`
	Path  string `json:"path"`
	Quote string `json:"quote"`
	// Line only picks among equal matches of the quotation; 0 if none was given.
	Line        int      `json:"line,omitempty"`
	Lens        Lens     `json:"lens"`
	Claim       string   `json:"claim"`
	Failure     string   `json:"failure"`
	Fix         string   `json:"fix"`
	Replacement *string  `json:"replacement,omitempty"`
	Severity    Severity `json:"severity"`
}

// Drop records why the claim did not become a finding.
func (c Claim) Drop(reason string) Dropped {
	return Dropped{Severity: c.Severity, Path: c.Path, Quote: c.Quote, Claim: c.Claim, Reason: reason}
}

// A Criterion is what an answer says of one acceptance criterion.
type Criterion struct {
	ID string
	// Status is "pass", "fail" or "unclear".
	Status   string
	Evidence string
	// Tested says whether a test covers it; nil if the answer does not say.
	Tested *bool
	// Path and Quote are the code that it is about.
	Path, Quote string
}
