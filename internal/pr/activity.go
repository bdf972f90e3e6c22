package pr

import "time"

// Activity says when a pull request came to need someone. It dates waits, and never changes a verdict.
type Activity struct {
	// Opened is when it was created, or last marked ready for review.
	Opened time.Time `json:"opened,omitzero"`
	// Committed is the head commit's own date, which its author chose. It is zero if it was not read.
	Committed time.Time `json:"committed,omitzero"`
	// Requests are the latest requests for a review, oldest first.
	Requests []RequestEvent `json:"requests,omitempty"`
}

// A RequestEvent is the asking for a review. Its Reviewer is zero for a team.
type RequestEvent struct {
	Reviewer Actor     `json:"reviewer,omitzero"`
	At       time.Time `json:"at"`
}

// AskedAt returns when a review was last requested, or zero. All teams count as one.
func (a Activity) AskedAt(request Request) (at time.Time) {
	for _, event := range a.Requests {
		if event.Reviewer == request.Reviewer && event.At.After(at) {
			at = event.At
		}
	}
	return at
}
