package finding

import (
	"cmp"
	"encoding/json"
)

// An Outline is a model's part of a walkthrough, before it is checked against the change.
// It is stored in a review's marker, so its JSON only gains fields.
type Outline struct {
	// Summary says what the change does.
	Summary string `json:"summary,omitempty"`
	// Groups are in the order in which to read them.
	Groups []Group `json:"groups,omitempty"`
	Focus  []Focus `json:"focus,omitempty"`
	// Checked lists what the reviewer traced and found to be right.
	Checked []string `json:"checked,omitempty"`
	// Split names the unrelated changes that this one holds, if it holds several.
	Split []string `json:"split,omitempty"`
}

// A Group is files that are best read together.
type Group struct {
	Title string   `json:"title"`
	Paths []string `json:"paths"`
	// Note says what changes in them.
	Note string `json:"note"`
}

// A Focus is a file that deserves a person's closest attention.
type Focus struct {
	Path string `json:"path"`
	Why  string `json:"why"`
}

// Add joins the outline of more files to this one. The first summary and split are kept.
func (o *Outline) Add(more Outline) {
	o.Summary = cmp.Or(o.Summary, more.Summary)
	o.Groups, o.Focus, o.Checked = append(o.Groups, more.Groups...), append(o.Focus, more.Focus...), append(o.Checked, more.Checked...)
	if len(o.Split) == 0 {
		o.Split = more.Split
	}
}

// A Remark is something that a maintainer may want to raise, and that is not a defect.
// It never blocks or counts. Its JSON is a stable format.
type Remark struct {
	Path  string `json:"path"`
	Line  int    `json:"line"`
	Quote string `json:"quote"`
	Claim string `json:"claim"`
	// Likelihood is the model's estimate, from 0 to 1, that a maintainer would raise it.
	Likelihood float64 `json:"likelihood"`
}

// A Cause is an answer's claim that some changed code makes a CI job fail.
type Cause struct{ Job, Path, Quote, Reason string }

// wireExtras is the optional parts of an answer. A malformed one is left out, so that it cannot cost the findings.
type wireExtras struct {
	Walkthrough json.RawMessage `json:"walkthrough"`
	Remarks     json.RawMessage `json:"remarks"`
	Causes      json.RawMessage `json:"ci_causes"`
}

func (w wireExtras) addTo(answer *Answer) {
	// Decoding skips a field of the wrong type and keeps the others. A bare string is the summary.
	_ = json.Unmarshal(w.Walkthrough, &answer.Outline)
	_ = json.Unmarshal(w.Walkthrough, &answer.Outline.Summary)
	_ = json.Unmarshal(w.Remarks, &answer.Remarks)
	_ = json.Unmarshal(w.Causes, &answer.Causes)
}
