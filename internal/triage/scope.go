package triage

import (
	"pullgate/internal/plan"
	"pullgate/internal/render"
	"pullgate/internal/rules/ledger"
)

// noteSeparateChanges passes on a review's opinion that this head holds several unrelated
// changes. That is a model's judgement, so it is advice and never holds a pull request back.
func (r *Result) noteSeparateChanges() {
	pull := r.facts.Pull
	identity, err := plan.IdentityOf(pull, r.policy.Identities)
	if err != nil {
		return
	}
	reviews, _ := ledger.Read(pull, identity) // Advice can do without what is unread.
	last := reviews.Last()
	if parts := last.Outline.Unpack().Split; len(parts) > 1 && last.Head == pull.Head.SHA {
		r.found("scope", Note, "the review sees "+render.Count(len(parts), "change")+" that could be separate pull requests", parts...)
	}
}
