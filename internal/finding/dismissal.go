package finding

import "pullgate/internal/pr"

// A Dismissal says who set a finding aside, and why. Its JSON is a stable format.
type Dismissal struct {
	Kind DismissalKind `json:"kind"`
	// By is zero for a hidden report, as a forge does not say who hid it.
	By pr.Actor `json:"by,omitzero"`
	// ByAuthor says that By is the pull request's author.
	ByAuthor bool   `json:"by_author,omitempty"`
	Reason   string `json:"reason,omitempty"`
	URL      string `json:"url,omitempty"`
	// OnlyMinor says that the dismissal ends if the finding turns out to block.
	OnlyMinor bool `json:"-"`
}

// DismissalKind is how a finding was set aside.
type DismissalKind string

// The kinds of dismissal.
const (
	// Commanded is a dismiss command in a comment.
	Commanded DismissalKind = "command"
	// Resolved is a thread that a person resolved.
	Resolved DismissalKind = "resolved"
	// Hidden is a report that a person folded away.
	Hidden DismissalKind = "hidden"
	// Withdrawn is a finding that pullgate took back after a person's reply.
	Withdrawn DismissalKind = "withdrawn"
)

// String says who did it and why, as in "dismissed by robin: The list is never empty."
func (d Dismissal) String() string {
	who := d.By.String()
	if d.ByAuthor {
		who += " (the author)"
	}
	text := "dismissed by " + who
	switch {
	case d.Kind == Hidden:
		text = "dismissed by hiding its report"
	case d.Kind == Resolved:
		text += ", who resolved the thread"
	case d.Kind == Withdrawn && d.ByAuthor:
		text = "withdrawn on the author's word alone (" + d.By.String() + ")"
	case d.Kind == Withdrawn:
		text = "withdrawn after a reply from " + who
	}
	if d.Reason != "" {
		text += ": " + d.Reason
	}
	return text
}

// Dismissed is a finding that has been set aside. It does not count, and is not raised again.
type Dismissed struct {
	Finding
	Dismissal Dismissal `json:"dismissal"`
}
