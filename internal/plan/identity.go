package plan

import (
	"fmt"
	"slices"

	"pullgate/internal/pr"
)

// An Identity is the account that pullgate runs as now, and the others that it also runs as.
type Identity struct {
	viewer     pr.Actor
	identities []string
}

// NewIdentity returns the identity of an account.
func NewIdentity(viewer pr.Actor, identities []string) Identity {
	return Identity{viewer: viewer, identities: identities}
}

// IdentityOf returns the identity of the token that read a pull request.
func IdentityOf(pull *pr.Snapshot, identities []string) (Identity, error) {
	viewer, err := pull.Viewer.Get()
	if err != nil {
		return Identity{}, fmt.Errorf("cannot tell whose token this is: %w", err)
	}
	return NewIdentity(viewer, identities), nil
}

// Is reports whether an account is the one that pullgate runs as now.
func (id Identity) Is(account pr.Actor) bool { return account.Is(id.viewer) }

// Trusts reports whether an account is one that pullgate runs as. The Actions
// account of any forge stands for that of the others, so one policy serves them all.
func (id Identity) Trusts(account pr.Actor) bool {
	isActions := func(name string) bool { return pr.ParseActor(name).IsActions() }
	return id.Is(account) || account.In(id.identities) || account.IsActions() && slices.ContainsFunc(id.identities, isActions)
}

// Marker returns a comment's marker for a job, if pullgate wrote the comment
// and nobody else has edited it. Where the forge names no editor, an edit is
// taken for pullgate's own if the comment is [Intact].
func (id Identity) Marker(comment pr.Comment, job string) (Marker, bool) {
	edited := comment.Editor != pr.Actor{} && !id.Trusts(comment.Editor)
	if comment.Editor == pr.UnknownEditor() {
		edited = !Intact(comment.Body)
	}
	marker, ok := MarkerIn(comment.Body)
	if !ok || marker.Job != job || !id.Trusts(comment.Author) || edited {
		return Marker{}, false
	}
	return marker, true
}

// Latest returns the marker of what pullgate said last for a job, among those that match.
func (id Identity) Latest(comments []pr.Comment, job string, matches func(Marker) bool) (latest Marker, found bool) {
	var said pr.Comment
	for _, comment := range comments {
		if marker, ok := id.Marker(comment, job); ok && matches(marker) && !comment.SaidAt().Before(said.SaidAt()) {
			latest, found, said = marker, true, comment
		}
	}
	return latest, found
}

// Upsert returns the steps that leave us one comment with this marker, holding these words.
// There are none if the words are what was last said. The comments must be all that there are.
func (id Identity) Upsert(on pr.IssueRef, comments []pr.Comment, marker Marker, words string) []Step {
	create := Comment{On: on, Body: WithMarker(words, marker), OnePer: id.viewer}
	kept, deletes := create.Duplicates(comments)
	wanted, _ := MarkerIn(create.Body)
	last, said := id.Latest(comments, marker.Job, func(other Marker) bool { return other.Key == marker.Key })
	switch {
	case kept.Body == create.Body, said && last.Digest == wanted.Digest && len(deletes) == 0:
		return deletes
	case kept.Body == "":
		return []Step{create}
	}
	return append([]Step{Edit{On: on, ID: kept.ID, Body: create.Body}}, deletes...)
}

// Duplicates finds our comments with this one's job and key. It returns the oldest, and the
// steps that delete the others. Every run keeps the same one, so two runs never delete both.
func (s Comment) Duplicates(comments []pr.Comment) (kept pr.Comment, deletes []Step) {
	for _, comment := range comments {
		switch {
		case !comment.Author.Is(s.OnePer) || !s.SameKey(comment.Body):
		case kept.Body == "":
			kept = comment
		default:
			deletes = append(deletes, Delete{On: s.On, ID: comment.ID})
		}
	}
	return kept, deletes
}
