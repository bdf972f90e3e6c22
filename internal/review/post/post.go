// Package post turns a review's result into writes on its pull request.
//
// [ReadPrior] reads what earlier reviews left there, for the next one to build on.
// [Plan] then says only what is new. Both are pure functions of a snapshot, and
// all that they remember is in the markers that package ledger reads.
//
// A plan's order is: the walkthrough, the review, the threads to resolve, the dismissals, the
// status comments, and the labels. Each part checks whether it is already
// done, so a plan made after a crash holds only what is left.
package post

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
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

// An input is a result, with the pull request and the settings that its plan depends on.
type input struct {
	history
	result  *review.Result
	config  policy.Review
	options Options
	changes changes
}

func newInput(result *review.Result, pull *pr.Snapshot, config *policy.Policy, options Options) (*input, error) {
	if result.Head != "" && result.Head != pull.Head.SHA {
		return nil, fmt.Errorf("the review is of %s, but the pull request is at %s", pr.Short(result.Head), pr.Short(pull.Head.SHA))
	}
	if zone, err := time.LoadLocation(config.Review.TimeZone); err == nil && config.Review.TimeZone != "" {
		options.Now = options.Now.In(zone)
	}
	past, err := historyOf(pull, config)
	if err != nil {
		return nil, err
	}
	return &input{history: past, result: result, config: config.Review, options: options, changes: past.compare(result)}, nil
}

// Plan returns the writes that post a result. It fails if it cannot tell what has been said.
func Plan(result *review.Result, pull *pr.Snapshot, config *policy.Policy, options Options) (plan.Plan, error) {
	in, err := newInput(result, pull, config, options)
	if err != nil {
		return plan.For(pull), err
	}
	conclusion := in.conclude()
	if result.Empty {
		return plan.For(pull, slices.Concat(in.resolveWithoutReport(), in.dismissChangeRequests(), in.labels(conclusion))...), nil
	}
	if in.approvesUnreadFiles(conclusion) {
		conclusion = conclusion.withoutApproval("some files were not read again, and an approval does not rest on an earlier review")
	}
	if in.addsNothing(conclusion) {
		if result.Complete && !in.fails(conclusion) {
			return plan.For(pull), nil // The analysers alone do not undo a model's label.
		}
		return plan.For(pull, in.labels(conclusion)...), nil
	}
	statusComments, err := in.statusComments(conclusion)
	if err != nil {
		return plan.For(pull), err
	}
	return plan.For(pull, slices.Concat(
		in.walkthrough(conclusion), in.report(conclusion), in.resolutions(), in.dismissChangeRequests(), in.dismissApprovals(conclusion), statusComments, in.ticks(), in.issueLabels(conclusion), in.labels(conclusion),
	)...), nil
}

// NeedsFullReview reports whether a result would approve, had it not reused an earlier review.
// The caller should then review every file again, and plan that result with [Options.Full]
// set.
func NeedsFullReview(result *review.Result, pull *pr.Snapshot, config *policy.Policy, options Options) bool {
	in, err := newInput(result, pull, config, options)
	return err == nil && !result.Empty && in.approvesUnreadFiles(in.conclude())
}

// approvesUnreadFiles reports whether the plan would approve although some files were judged
// only by an earlier review.
func (in *input) approvesUnreadFiles(c conclusion) bool {
	if in.options.Full || in.allowedEvent(c) != plan.Approve || !in.sendsEvent(c) {
		return false
	}
	reviewed := in.reusable().Reviewed
	for _, file := range in.result.Change.Files {
		if digest, ok := reviewed[file.Path]; ok && digest == cmp.Or(in.result.Reviewed[file.Path], file.Digest()) {
			return true
		}
	}
	return false
}

// hasUpdate reports whether the review has anything to add to the last report.
func (in *input) hasUpdate(c conclusion) bool {
	return in.past.Last().Outcome != c.outcome() || in.changes.changed
}

// addsNothing reports whether the last report covers the same head and base more thoroughly
// than this run did, and this run found nothing new.
func (in *input) addsNothing(c conclusion) bool {
	last, result := in.past.Last(), in.result
	weaker := last.Complete && (!result.Complete || last.Judged && !result.Judged)
	hasObjection := slices.ContainsFunc(result.Dropped, isBlockingClaim) || c.escalated || c.objection != "" || len(c.failed) > 0
	return last.Head == c.head && last.Base == c.base && weaker && !hasObjection && !in.changes.changed
}

// resolutions resolves the threads of fixed findings. One that an earlier report
// found fixed is tried again only on the same head, as a person may reopen it.
func (in *input) resolutions() []plan.Step {
	var steps []plan.Step
	for _, entry := range in.past.Entries {
		due := in.changes.fixedNow[entry.Ref()] || entry.Fixed && in.past.Last().Head == in.pull.Head.SHA
		if thread := entry.Thread; due && thread != nil && !thread.Resolved {
			steps = append(steps, plan.Resolve{On: in.pull.Ref(), Thread: thread.ID, Path: thread.Path, Line: thread.Line, Otherwise: in.fixedNote(thread.Opening())})
		}
	}
	return steps
}

// fixedNote returns the edit that marks a thread's opening comment as fixed, or nil if that is
// done or is not ours to do. An edit works on every forge, and notifies nobody.
func (in *input) fixedNote(opening pr.Comment) *plan.EditInline {
	const lead = "✓ **Fixed** in "
	marker, marked := in.identity.Marker(opening, ledger.Job)
	if !marked || !in.identity.Is(opening.Author) || strings.HasPrefix(opening.Body, lead) {
		return nil
	}
	note := lead + pr.Short(in.pull.Head.SHA) + ". This no longer blocks, but pullgate could not resolve the thread: please resolve it.\n\n"
	return &plan.EditInline{On: in.pull.Ref(), ID: opening.ID, Body: plan.WithMarker(note+plan.Visible(opening.Body), marker)}
}

// resolveWithoutReport resolves fixed threads after an empty review, which posts no report. It
// first records them as fixed in the last report's marker. Otherwise a thread resolved with a
// person's token would later look dismissed by that person.
func (in *input) resolveWithoutReport() []plan.Step {
	last := in.past.Last()
	switch {
	case len(in.changes.fixedNow) == 0 && last.Omitted.Digest == "":
		return in.resolutions()
	case !in.identity.Is(last.Comment.Author) && in.viewer.Bot:
		return in.resolutions()
	case !in.identity.Is(last.Comment.Author):
		return nil
	}
	last.Fixed, last.Omitted = ledger.PackWithin(in.changes.fixed, fixedRoom), ledger.Omitted{}
	body := plan.WithMarker(plan.Visible(last.Comment.Body), last.Marker(ledger.ReportKey))
	note := plan.Step(plan.Edit{On: in.pull.Ref(), ID: last.Comment.ID, Body: body})
	if last.InReview {
		note = plan.EditReview{On: in.pull.Ref(), ID: last.Comment.ID, Body: body}
	}
	return append([]plan.Step{note}, in.resolutions()...)
}
