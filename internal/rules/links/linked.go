package links

import (
	"errors"
	"slices"

	"pullgate/internal/pr"
)

// Linked returns the issues that a pull request is for: those that GitHub has
// linked, then those that its description closes or names after one of the
// labels. GitHub links nothing on a stacked pull request. With an error,
// GitHub's own links may be missing.
func Linked(pull *pr.Snapshot, labels ...string) ([]pr.IssueRef, error) {
	refs, err := pull.Closes.Get()
	refs = slices.Concat(refs, Parse(pull.Body, pull.Repo).Closing)
	for _, label := range labels {
		refs = append(refs, Labelled(pull.Body, pull.Repo, label)...)
	}
	var linked []pr.IssueRef
	for _, ref := range refs {
		if len(linked) < maxLinked && !ref.Is(pull.Ref()) && !slices.ContainsFunc(linked, ref.Is) {
			linked = append(linked, ref)
		}
	}
	if len(linked) == maxLinked {
		err = errTooMany
	}
	return linked, err
}

// maxLinked bounds the requests that one description can cause.
const maxLinked = 50

var errTooMany = errors.New("it links 50 issues or more, which is too many to read")
