package pr

import "time"

// A Comment is something said in the conversation, a review or a thread.
type Comment struct {
	ID     int64  `json:"id"`
	Author Actor  `json:"author"`
	Body   string `json:"body"`
	URL    string `json:"url,omitempty"`
	// Editor is whoever last edited the body; zero if nobody did.
	Editor    Actor     `json:"editor,omitzero"`
	CreatedAt time.Time `json:"created_at"`
	EditedAt  time.Time `json:"edited_at,omitzero"`
	Hidden    bool      `json:"hidden,omitempty"`
	// Commit is the commit that a review or a thread's comment was written on.
	Commit string `json:"commit,omitempty"`
	// Severity is the grade in GitHub's own field, which only Copilot fills.
	Severity string `json:"severity,omitempty"`
}

// SaidAt returns when the body got its present text.
func (c Comment) SaidAt() time.Time {
	if c.EditedAt.After(c.CreatedAt) {
		return c.EditedAt
	}
	return c.CreatedAt
}

// Edited reports whether anybody has changed the body.
func (c Comment) Edited() bool { return c.Editor != Actor{} || !c.EditedAt.IsZero() }

// Moment returns when the comment was written. Gitea numbers comments and pushes in one sequence.
func (c Comment) Moment() Moment { return Moment{At: c.CreatedAt, Order: c.ID} }

// A Review is a submitted review.
type Review struct {
	Comment
	State ReviewState `json:"state"`
	// Writer says that the author may push to the repository.
	Writer bool `json:"writer,omitempty"`
}

// ReviewState is what a review says of the change.
type ReviewState string

// The states of a submitted review.
const (
	Approved         ReviewState = "APPROVED"
	ChangesRequested ReviewState = "CHANGES_REQUESTED"
	Commented        ReviewState = "COMMENTED"
	Dismissed        ReviewState = "DISMISSED"
)

// ReviewDecision is the forge's summary of the reviews. It is often empty,
// which means neither "unreviewed" nor "no review needed".
type ReviewDecision string

// The decisions that a forge gives.
const (
	DecisionApproved         ReviewDecision = "APPROVED"
	DecisionChangesRequested ReviewDecision = "CHANGES_REQUESTED"
	DecisionReviewRequired   ReviewDecision = "REVIEW_REQUIRED"
)

// A Request asks an account or a team for a review. Both are empty for a
// team that the token may not see.
type Request struct {
	Reviewer Actor `json:"reviewer,omitzero"`
	// Team is "organisation/slug".
	Team      string `json:"team,omitempty"`
	CodeOwner bool   `json:"code_owner,omitempty"`
}

// Name returns the reviewer as CODEOWNERS would write it.
func (r Request) Name() string {
	switch {
	case r.Team != "":
		return "@" + r.Team
	case r.Reviewer.Login != "":
		return "@" + r.Reviewer.String()
	}
	return "a team"
}

// A Thread is a discussion on a line of the diff.
type Thread struct {
	ID   string `json:"id"`
	Path string `json:"path"`
	// Line is where the thread is now, or where it was if Outdated; 0 on a whole file.
	Line       int       `json:"line"`
	Resolved   bool      `json:"resolved,omitempty"`
	ResolvedBy Actor     `json:"resolved_by,omitzero"`
	Outdated   bool      `json:"outdated,omitempty"`
	Comments   []Comment `json:"comments"`
}

// Opening returns the comment that started the thread.
func (t Thread) Opening() Comment {
	if len(t.Comments) == 0 {
		return Comment{}
	}
	return t.Comments[0]
}
