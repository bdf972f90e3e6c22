package command

import (
	"fmt"
	"slices"

	"pullgate/internal/plan"
	"pullgate/internal/pr"
)

// A Reply is what pullgate's one answer to a comment records. It is stored in
// the answer's marker, so its JSON is a stored format.
type Reply struct {
	// To is the comment's author.
	To string `json:"to"`
	// Head and Base are the pull request's when the comment was answered.
	Head string `json:"head"`
	Base string `json:"base"`
	// Overrides are the ids of the overrides that were accepted.
	Overrides []string `json:"overrides,omitempty"`
	// Dismissals are the ids of the findings whose dismissal was accepted.
	Dismissals []string `json:"dismissals,omitempty"`
	// Relabelled says that a command has set or cleared a label.
	Relabelled bool `json:"relabelled,omitempty"`
}

// Changed reports whether the commands may have changed the verdict.
func (r Reply) Changed() bool { return r.Relabelled || len(r.Overrides)+len(r.Dismissals) > 0 }

const markerJob = "command"

// Marker returns the marker of the reply to a comment.
func Marker(to pr.Comment) plan.Marker { return plan.Marker{Job: markerJob, Key: fmt.Sprint(to.ID)} }

// Comments returns the comments that may hold commands: the conversation's, then the threads'.
func Comments(pull *pr.Snapshot) []pr.Comment {
	comments, _ := pull.Comments.Get()
	threads, _ := pull.Threads.Get()
	comments = slices.Clone(comments)
	for _, thread := range threads {
		comments = append(comments, thread.Comments...)
	}
	return comments
}

// ReplyTo finds pullgate's reply to a comment. The identities are the policy's.
func ReplyTo(pull *pr.Snapshot, identities []string, comment pr.Comment) (Reply, bool) {
	reply, found := Replies(pull, identities)[Marker(comment).Key]
	return reply, found
}

// Replies returns pullgate's replies on a pull request, by their markers' keys.
func Replies(pull *pr.Snapshot, identities []string) map[string]Reply {
	viewer, _ := pull.Viewer.Get() // Without it, only the identities are trusted.
	identity, replies := plan.NewIdentity(viewer, identities), map[string]Reply{}
	for _, comment := range Comments(pull) {
		if marker, ok := identity.Marker(comment, markerJob); ok {
			var reply Reply
			marker.ReadState(&reply)
			replies[marker.Key] = reply
		}
	}
	return replies
}
