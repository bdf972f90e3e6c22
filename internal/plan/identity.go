package plan

import (
	"fmt"
	"slices"

	"pullgate/internal/pr"
)

// A Identity is who pullgate speaks as, and who else it has spoken as.
type Identity struct {
	viewer     pr.Actor
	identities []string
}

// NewIdentity returns the voice of an account.
func NewIdentity(viewer pr.Actor, identities []string) Identity {
	return Identity{viewer: viewer, identities: identities}
}

// IdentityOf returns the voice of the token that read a pull request.
func IdentityOf(pull *pr.Snapshot, identities []string) (Identity, error) {
	viewer, err := pull.Viewer.Get()
	if err != nil {
		return Identity{}, fmt.Errorf("cannot tell whose token this is: %w", err)
	}
	return NewIdentity(viewer, identities), nil
}

// Is reports whether an account is the one that is speaking now.
func (v Identity) Is(account pr.Actor) bool { return account.Is(v.viewer) }

// Trusts reports whether an account is one that pullgate runs as. The Actions
// account of any forge stands for that of the others, so one policy serves them all.
func (v Identity) Trusts(account pr.Actor) bool {
	isActions := func(name string) bool { return pr.ParseActor(name).IsActions() }
	return v.Is(account) || account.In(v.identities) || account.IsActions() && slices.ContainsFunc(v.identities, isActions)
}

// Marker returns a comment's marker for a job, if pullgate wrote the comment
// and nobody else has edited it. Where the forge names no editor, an edit is
// taken for pullgate's own if the comment is [Intact].
func (v Identity) Marker(comment pr.Comment, job string) (Marker, bool) {
	edited := comment.Editor != pr.Actor{} && !v.Trusts(comment.Editor)
	if comment.Editor == pr.UnknownEditor() {
		edited = !Intact(comment.Body)
	}
	marker, ok := MarkerIn(comment.Body)
	if !ok || marker.Job != job || !v.Trusts(comment.Author) || edited {
		return Marker{}, false
	}
	return marker, true
}

// Latest returns the marker of what pullgate said last for a job, among those that match.
func (v Identity) Latest(comments []pr.Comment, job string, matches func(Marker) bool) (latest Marker, found bool) {
	var said pr.Comment
	for _, comment := range comments {
		if marker, ok := v.Marker(comment, job); ok && matches(marker) && !comment.SaidAt().Before(said.SaidAt()) {
			latest, found, said = marker, true, comment
		}
	}
	return latest, found
}

// Upsert returns the step that makes the words our one comment with this marker:
// none if they are what was last said, an edit if we have such a comment, and
// else a new one. The comments must be all that there are.
func (v Identity) Upsert(on pr.IssueRef, comments []pr.Comment, marker Marker, words string) []Step {
	body := WithMarker(words, marker)
	signed, _ := MarkerIn(body)
	if last, ok := v.Latest(comments, marker.Job, func(other Marker) bool { return other.Key == marker.Key }); ok && last.Digest == signed.Digest {
		return nil
	}
	step := Step(Comment{On: on, Body: body})
	for _, comment := range comments {
		if other, ok := MarkerIn(comment.Body); ok && v.Is(comment.Author) && other.Job == marker.Job && other.Key == marker.Key {
			if comment.Body == body {
				return nil
			}
			step = Edit{On: on, ID: comment.ID, Body: body}
		}
	}
	return []Step{step}
}
