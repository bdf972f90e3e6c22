package links

import (
	"errors"
	"slices"

	"pullgate/internal/pr"
)

// Linked returns the issues that a pull request is for: those that the forge has linked, then those
// that its description closes or names after one of the labels. With an error, the forge's own links
// may be missing.
func Linked(pull *pr.Snapshot, labels ...string) ([]pr.IssueRef, error) {
	refs, err := pull.Closes.Get()
	refs = slices.Concat(refs, In(pull).Closing)
	for _, label := range labels {
		refs = append(refs, Labelled(pull.Body, HomeOf(pull), label)...)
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
