// Package post turns a review's result into writes on its pull request.
//
// [ReadPrior] reads what earlier reviews left there, for the next one to build on.
// [Plan] then says only what is new. Both are pure functions of a snapshot, and
// all that they remember is in the markers that package ledger reads.
//
// A plan goes from what matters most to what depends on it: the review, the
// threads that it resolves, the block or approval that it lifts, the accounts
// of it, and last the labels. Each part looks for itself whether it is still to
// be done, so a plan made after a crash holds the rest.
package post

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"pullgate/internal/plan"
	"pullgate/internal/policy"
	"pullgate/internal/pr"
	"pullgate/internal/review"
	"pullgate/internal/rules/ledger"
)

// Options are what a plan depends on beside the result and the pull request.
type Options struct {
	Now time.Time
	// Round counts the re-reviews that follow pushed repairs. It is 0 for any other review.
	Round int
	// WithholdApproval says why the review may not approve, whatever it found.
	WithholdApproval string
	// Escalate asks for a person, as repairs have reached their cap.
	Escalate bool
	// Full says that the review's prior had nothing in Reviewed. A marker never
	// authorises an approval: see [NeedsFullReview].
	Full bool
}

// A docket is a result with all that bears on posting it.
type docket struct {
	history
	result  *review.Result
	config  policy.Review
	options Options
	sorted  sorting
}

func newDocket(result *review.Result, pull *pr.Snapshot, config *policy.Policy, options Options) (*docket, error) {
	if result.Head != "" && result.Head != pull.Head.SHA {
		return nil, fmt.Errorf("the review is of %s, but the pull request is at %s", pr.Short(result.Head), pr.Short(pull.Head.SHA))
	}
	past, err := historyOf(pull, config)
	if err != nil {
		return nil, err
	}
	return &docket{history: past, result: result, config: config.Review, options: options, sorted: past.sort(result)}, nil
}

// Plan returns the writes that post a result. It fails if it cannot tell what has been said.
func Plan(result *review.Result, pull *pr.Snapshot, config *policy.Policy, options Options) (plan.Plan, error) {
	d, err := newDocket(result, pull, config, options)
	if err != nil {
		return plan.For(pull), err
	}
	verdict := d.judge()
	if result.Empty {
		return plan.For(pull, append(d.tidy(), d.labels(verdict)...)...), nil
	}
	if d.approvesOnHearsay(verdict) {
		verdict = verdict.withheld("some files were not read again, and an approval does not rest on an earlier review")
	}
	if d.addsNothing(verdict) {
		if result.Complete && !d.fails(verdict) {
			return plan.For(pull), nil // The analysers alone do not undo a model's label.
		}
		return plan.For(pull, d.labels(verdict)...), nil
	}
	accounts, err := d.accounts(verdict)
	if err != nil {
		return plan.For(pull), err
	}
	return plan.For(pull, slices.Concat(
		d.report(verdict), d.resolutions(), d.dismissals(), d.withdrawals(verdict), accounts, d.issueLabels(verdict), d.labels(verdict),
	)...), nil
}

// NeedsFullReview reports whether all that keeps a result from approving is that it
// may have built on an earlier review. The caller should then review again, with
// no Reviewed in the prior, and plan that result with Afresh set.
func NeedsFullReview(result *review.Result, pull *pr.Snapshot, config *policy.Policy, options Options) bool {
	d, err := newDocket(result, pull, config, options)
	return err == nil && !result.Empty && d.approvesOnHearsay(d.judge())
}

// approvesOnHearsay reports whether a verdict would send an approval that rests on a marker.
func (d *docket) approvesOnHearsay(v verdict) bool {
	if d.options.Full || d.sendable(v) != plan.Approve || !d.sendsEvent(v) {
		return false
	}
	reviewed, _ := d.groundwork()
	for _, file := range d.result.Change.Files {
		if digest, ok := reviewed[file.Path]; ok && digest == cmp.Or(d.result.Reviewed[file.Path], file.Digest()) {
			return true
		}
	}
	return false
}

// isNews reports whether the last report no longer says it all.
func (d *docket) isNews(v verdict) bool {
	return d.past.Last().Outcome != v.outcome() || d.sorted.changed
}

// addsNothing reports whether this run saw less of a head than the last report did, and nothing else.
func (d *docket) addsNothing(v verdict) bool {
	last, result := d.past.Last(), d.result
	weaker := last.Complete && (!result.Complete || last.Judged && !result.Judged)
	doubts := slices.ContainsFunc(result.Dropped, isBlockingClaim) || v.escalated || v.objection != "" || len(v.failed) > 0
	return last.Head == v.head && last.Base == v.base && weaker && !doubts && !d.sorted.changed
}

// resolutions resolves the threads of fixed findings. One that an earlier report
// found fixed is tried again only on the same head, as a person may reopen it.
func (d *docket) resolutions() []plan.Step {
	var steps []plan.Step
	for _, entry := range d.past.Entries {
		due := d.sorted.fixedNow[entry.Ref()] || entry.Fixed && d.past.Last().Head == d.pull.Head.SHA
		if thread := entry.Thread; due && thread != nil && !thread.Resolved {
			steps = append(steps, plan.Resolve{Thread: thread.ID, Path: thread.Path, Line: thread.Line})
		}
	}
	return steps
}

// tidy is for an empty review, which posts nothing, and so notes what is
// fixed in the last report's marker. Without that note, a thread that a person's
// token resolved would pass for one that the person dismissed.
func (d *docket) tidy() []plan.Step {
	last := d.past.Last()
	switch {
	case len(d.sorted.fixedNow) == 0:
		return d.resolutions()
	case !d.voice.Is(last.Comment.Author) && d.viewer.Bot:
		return d.resolutions()
	case !d.voice.Is(last.Comment.Author):
		return nil
	}
	last.Fixed = ledger.PackWithin(d.sorted.fixed, fixedRoom)
	body := plan.Sign(plan.Visible(last.Comment.Body), last.Marker(ledger.ReportKey))
	note := plan.Step(plan.Edit{On: d.pull.Ref(), ID: last.Comment.ID, Body: body})
	if last.InReview {
		note = plan.EditReview{On: d.pull.Ref(), ID: last.Comment.ID, Body: body}
	}
	return append([]plan.Step{note}, d.resolutions()...)
}
