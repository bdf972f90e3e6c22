package plan

import (
	"fmt"
	"slices"
	"strings"

	"pullgate/internal/pr"
	"pullgate/internal/render"
)

// An Event is what a review says of the change.
type Event string

// The events of a review.
const (
	Approve        Event = "APPROVE"
	RequestChanges Event = "REQUEST_CHANGES"
	CommentOnly    Event = "COMMENT"
)

// Review posts one review, pinned to a commit.
type Review struct {
	On     pr.IssueRef `json:"on"`
	Commit string      `json:"commit"`
	Form
	// Fallbacks say the same in ever plainer ways. If the forge refuses a form,
	// the next one that lacks what it refused is sent.
	Fallbacks []Form `json:"fallbacks"`
}

// SameKey reports whether another body has this review's job and key.
func (s Review) SameKey(body string) bool { return Comment{Body: s.Body}.SameKey(body) }

// A Form is one way to post a review.
type Form struct {
	// Event is empty for a plain comment in place of a review.
	Event    Event    `json:"event"`
	Body     string   `json:"body"`
	Comments []Inline `json:"comments,omitempty"`
	// More are comments that follow, with what the body has no room for.
	More []string `json:"more,omitempty"`
}

// An Inline is a comment on lines of the new file.
type Inline struct {
	Path string `json:"path"`
	// Line is the last line of a range, and StartLine is 0 without one.
	StartLine int    `json:"start_line,omitempty"`
	Line      int    `json:"line"`
	Body      string `json:"body"`
}

// Conclusion is a comment that names the event of a review earlier in its plan.
// It is posted with the body Otherwise if the forge did not take that event.
type Conclusion struct {
	Comment
	Pull      pr.IssueRef `json:"pull"`
	Commit    string      `json:"commit"`
	Event     Event       `json:"event"`
	Otherwise string      `json:"otherwise"`
}

// Given returns the comment that matches how the review was really posted.
func (s Conclusion) Given(reviews []pr.Review) Comment {
	var posted pr.ReviewState
	for _, review := range reviews {
		if _, marked := MarkerIn(review.Body); marked && review.Commit == s.Commit {
			posted = review.State
		}
	}
	states := map[Event]pr.ReviewState{Approve: pr.Approved, RequestChanges: pr.ChangesRequested}
	if posted != states[s.Event] {
		s.Body = s.Otherwise
	}
	return s.Comment
}

// EditReview replaces the body of one of our own reviews.
type EditReview struct {
	On   pr.IssueRef `json:"on"`
	ID   int64       `json:"id"`
	Body string      `json:"body"`
}

// Resolve resolves one of our own threads. A token that may not do so leaves it open.
type Resolve struct {
	On     pr.IssueRef `json:"on"`
	Thread string      `json:"thread"`
	Path   string      `json:"path"`
	Line   int         `json:"line"`
	// Otherwise, if set, is applied when the thread cannot be resolved.
	Otherwise *EditInline `json:"otherwise,omitempty"`
}

// EditInline replaces the body of one of our own comments in a thread.
type EditInline struct {
	On   pr.IssueRef `json:"on"`
	ID   int64       `json:"id"`
	Body string      `json:"body"`
}

// Reply adds a comment to a thread. A forge that cannot do that gets Otherwise, in the conversation.
type Reply struct {
	On pr.IssueRef `json:"on"`
	// To is the id of the comment that opened the thread.
	To        int64  `json:"to"`
	Body      string `json:"body"`
	Otherwise string `json:"otherwise"`
}

// Dismiss withdraws one of our own reviews. A token that may not do so leaves it standing.
type Dismiss struct {
	On      pr.IssueRef `json:"on"`
	ID      int64       `json:"id"`
	Message string      `json:"message"`
}

// RequestReview asks people, and teams by their slugs, for a review, as far as the forge allows.
type RequestReview struct {
	On        pr.IssueRef `json:"on"`
	Reviewers []string    `json:"reviewers"`
	Teams     []string    `json:"teams"`
}

func (Review) Kind() string        { return "review" }
func (EditReview) Kind() string    { return "edit-review" }
func (EditInline) Kind() string    { return "edit-inline" }
func (Reply) Kind() string         { return "reply" }
func (Resolve) Kind() string       { return "resolve" }
func (Dismiss) Kind() string       { return "dismiss" }
func (RequestReview) Kind() string { return "request-review" }

func (s Review) String() string {
	return fmt.Sprintf("review %s at %s as %s", s.On, pr.Short(s.Commit), s.Form)
}

func (f Form) String() string {
	text := string(f.Event)
	if f.Event == "" {
		text = "a plain comment"
	}
	if len(f.Comments) > 0 {
		text += " with " + render.Count(len(f.Comments), "inline comment")
	}
	if len(f.More) > 0 {
		text += " and " + render.Count(len(f.More), "further comment")
	}
	return text
}

func (s EditReview) String() string { return "update our review of " + s.On.String() }
func (s EditInline) String() string { return "update our inline comment on " + s.On.String() }
func (s Reply) String() string      { return "reply in a thread of " + s.On.String() }
func (s Resolve) String() string    { return "resolve our thread on " + render.Place(s.Path, s.Line) }
func (s Dismiss) String() string    { return "dismiss our request for changes on " + s.On.String() }

func (s RequestReview) String() string {
	return fmt.Sprintf("ask %s to review %s", strings.Join(slices.Concat(s.Reviewers, s.Teams), ", "), s.On)
}

func (s Reply) Words() string { return Visible(s.Body) }

func (s Review) Words() string {
	parts := []string{Visible(s.Body)}
	for _, inline := range s.Comments {
		parts = append(parts, "On "+render.Line(render.Place(inline.Path, inline.Line))+":\n"+Visible(inline.Body))
	}
	for _, body := range s.More {
		parts = append(parts, Visible(body))
	}
	return strings.Join(parts, "\n\n")
}
