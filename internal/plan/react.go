package plan

import "pullgate/internal/pr"

// React adds a reaction to a comment. Adding it again changes nothing, and a refusal only skips the step.
type React struct {
	On      pr.IssueRef `json:"on"`
	Comment int64       `json:"comment"`
	// InThread says that the comment is in a review thread.
	InThread bool   `json:"in_thread,omitempty"`
	Content  string `json:"content"`
}

// The reactions that both forges have.
const (
	ThumbsUp = "+1"
	Confused = "confused"
)

func (React) Kind() string     { return "react" }
func (React) Effect() Effect   { return Effect{} }
func (s React) String() string { return "react to a comment on " + s.On.String() }
