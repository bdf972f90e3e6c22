package post

import (
	"errors"

	"pullgate/internal/plan"
	"pullgate/internal/policy"
	"pullgate/internal/pr"
	"pullgate/internal/render"
	"pullgate/internal/review/inspect"
	"pullgate/internal/review/report"
	"pullgate/internal/rules/ledger"
)

// Answer returns the one reply that a discussion gets. Its replies must all be from people with write access.
func Answer(pull *pr.Snapshot, config *policy.Policy, talk ledger.Discussion, verdict inspect.Verdict) (plan.Reply, error) {
	const maxReasonBytes = 2000
	// A withdrawal rests on the last reply. If the author wrote any, their word may have decided it.
	basis := talk.Replies[len(talk.Replies)-1]
	for _, reply := range talk.Replies {
		if reply.Author.Is(pull.Author) {
			basis = reply
		}
	}
	restricted := errors.Is(ledger.MayDismiss(pull, config, basis.Author, talk.Finding), ledger.ErrOwnChange)
	answer := ledger.Answer{To: basis.ID, Withdrawn: verdict.Withdrawn && !restricted, Reason: verdict.Reason}
	template, _ := messages.ReadFile("messages/answer.md") // It is embedded.
	words, err := render.Fill("answer", string(template), map[string]any{
		"Withdrawn": answer.Withdrawn, "NeedsOther": verdict.Withdrawn && restricted, "Restricted": restricted, "ByAuthor": basis.Author.Is(pull.Author),
		"Reason": render.Prose(render.Shorten(verdict.Reason, maxReasonBytes)), "Command": render.Code("/pullgate dismiss " + talk.Finding.ID + " REASON"),
	})
	marker := answer.Marker(*talk.Thread)
	context := "On " + render.Link(report.Location(talk.Finding), basis.URL) + ":\n\n"
	return plan.Reply{On: pull.Ref(), To: talk.Thread.Opening().ID, Body: plan.WithMarker(words, marker), Otherwise: plan.WithMarker(context+words, marker)}, err
}
