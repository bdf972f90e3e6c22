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
func (d *input) postedWalkthrough() (posted walkthroughMarker, exists bool) {
	comments, _ := d.pull.Comments.Get()
	for _, comment := range comments {
		if marker, ok := d.identity.Marker(comment, ledger.Job); ok && marker.Key == walkthroughKey {
			exists = marker.ReadState(&posted)
		}
	}
	return posted, exists
}

// hasWalkthroughComment reports whether the walkthrough has a comment of its own. A large change's
// does, because a review cannot be kept up to date. A summary comment holds its own walkthrough.
func (d *input) hasWalkthroughComment() bool {
	_, exists := d.postedWalkthrough()
	return d.config.CommentStyle != policy.Summary && (exists || len(d.result.Walkthrough.Groups) > 0)
}

// reportHasWalkthrough reports whether a review shows a small change's sentence: the first time, and when a model rewrites it.
func (d *input) reportHasWalkthrough() bool {
	summary := d.result.Outline.Summary
	return !d.hasWalkthroughComment() && (len(d.past.Reports) == 0 || summary != "" && summary != d.past.Last().Outline.Unpack().Summary)
}

// walkthrough posts the walkthrough's comment, or edits it once for each new head or outcome.
func (d *input) walkthrough(v conclusion) []plan.Step {
	if posted, _ := d.postedWalkthrough(); !d.hasWalkthroughComment() || posted.Outcome == v.outcome() {
		return nil
	}
	comments, _ := d.pull.Comments.Get()
	marker := plan.Marker{Job: ledger.Job, Key: walkthroughKey}.WithState(walkthroughMarker{Outcome: v.outcome()})
	return d.identity.Upsert(d.pull.Ref(), comments, marker, report.NewWriter(d.result, d.config, d.pull.Dialect).Walkthrough())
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
