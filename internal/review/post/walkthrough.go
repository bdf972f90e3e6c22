package post

import (
	"reflect"

	"pullgate/internal/finding"
	"pullgate/internal/plan"
	"pullgate/internal/policy"
	"pullgate/internal/review/report"
	"pullgate/internal/rules/ledger"
)

const walkthroughKey = "walkthrough"

// walkthroughMarker is the data in the marker of a walkthrough's own comment.
type walkthroughMarker struct {
	Outcome string `json:"outcome"`
}

// postedWalkthrough returns the marker of the walkthrough's own comment, if there is one.
func (in *input) postedWalkthrough() (posted walkthroughMarker, exists bool) {
	comments, _ := in.pull.Comments.Get()
	for _, comment := range comments {
		if marker, ok := in.identity.Marker(comment, ledger.Job); ok && marker.Key == walkthroughKey {
			exists = marker.ReadState(&posted)
		}
	}
	return posted, exists
}

// hasWalkthroughComment reports whether the walkthrough has a comment of its own. A large change's
// does, because a review cannot be kept up to date. A summary comment holds its own walkthrough.
func (in *input) hasWalkthroughComment() bool {
	_, exists := in.postedWalkthrough()
	return in.config.CommentStyle != policy.Summary && (exists || len(in.result.Walkthrough.Groups) > 0)
}

// reportHasWalkthrough reports whether a review shows a small change's sentence: the first time, and when a model rewrites it.
func (in *input) reportHasWalkthrough() bool {
	summary := in.result.Outline.Summary
	return !in.hasWalkthroughComment() && (len(in.past.Reports) == 0 || summary != "" && summary != in.past.Last().Outline.Unpack().Summary)
}

// walkthrough posts the walkthrough's comment, or edits it once for each new head or outcome.
func (in *input) walkthrough(c conclusion) []plan.Step {
	if posted, _ := in.postedWalkthrough(); !in.hasWalkthroughComment() || posted.Outcome == c.outcome() {
		return nil
	}
	comments, _ := in.pull.Comments.Get()
	marker := plan.Marker{Job: ledger.Job, Key: walkthroughKey}.WithState(walkthroughMarker{Outcome: c.outcome()})
	return in.identity.Upsert(in.pull.Ref(), comments, marker, report.NewWriter(in.result, in.config, in.pull.Dialect).Walkthrough())
}

// packOutline stores an outline for the next review. If it does not fit, its groups are left out.
func packOutline(outline finding.Outline) ledger.Packed[finding.Outline] {
	if reflect.ValueOf(outline).IsZero() {
		return ""
	} else if packed := ledger.Pack(outline); len(packed) <= outlineRoom {
		return packed
	}
	return ledger.Pack(finding.Outline{Summary: outline.Summary, Split: outline.Split})
}
