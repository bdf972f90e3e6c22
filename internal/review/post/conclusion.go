package post

import (
	"fmt"
	"slices"

	"pullgate/internal/finding"
	"pullgate/internal/plan"
	"pullgate/internal/pr"
	"pullgate/internal/render"
	"pullgate/internal/review"
	"pullgate/internal/rules/ci"
	"pullgate/internal/rules/ledger"
)

// A conclusion is what a review decides, apart from its findings.
type conclusion struct {
	head, base       string
	complete, judged bool
	// event is the one decided on, which GitHub may not take.
	event plan.Event
	// failed holds the ids of the criteria that are not met.
	failed []string
	// unassessed says that nobody looked at some criterion.
	unassessed bool
	// objection is the caller's reason not to approve.
	objection string
	escalated bool
	// notApproved says why a review with no findings does not approve.
	notApproved string
	// ciFailed says that CI has failed, and green that all of it has passed.
	ciFailed, ciPassed bool
}

// outcome returns a digest of the conclusion. A conclusion with the same digest as the last is
// not posted again.
func (v conclusion) outcome() string {
	return plan.Digest(append([]string{v.head, v.base, string(v.event), v.objection, fmt.Sprint(v.complete, v.judged, v.escalated)}, v.failed...)...)
}

func (v conclusion) withoutApproval(why string) conclusion {
	v.event, v.notApproved = plan.CommentOnly, why
	return v
}

func (d *input) conclude() conclusion {
	result := d.result
	v := conclusion{
		head: d.pull.Head.SHA, base: d.pull.Base.Name, complete: result.Complete, judged: result.Judged,
		event: plan.CommentOnly, objection: d.options.WithholdApproval, escalated: d.options.Escalate,
	}
	for _, each := range result.Criteria {
		if each.Status == review.Fail {
			v.failed = append(v.failed, each.ID)
		}
		v.unassessed = v.unassessed || !each.Assessed()
	}
	checks := ci.Classify(d.pull, d.policy.Ready.CI)
	problem := ciProblem(checks)
	v.ciFailed, v.ciPassed = len(ci.With(checks.Results, ci.Failed)) > 0, problem == ""
	switch {
	case !d.config.Decide, v.escalated:
	case slices.ContainsFunc(result.Findings, demandsChange):
		v.event = plan.RequestChanges
	case len(result.Findings) > 0, v.objection != "":
	case v.unassessed && v.complete && v.judged && !d.fails(v):
		return v.withoutApproval("an acceptance criterion was not assessed")
	case !d.passes(v):
	case problem != "":
		return v.withoutApproval(problem)
	case len(checks.Results) == 0:
		return v.withoutApproval("no CI has reported on this commit")
	default:
		v.event = plan.Approve
	}
	return v
}

// demandsChange is the decision tree: a critical finding does, and a high one
// unless it is about something other than correctness or security.
func demandsChange(each finding.Finding) bool {
	lesser := []finding.Lens{finding.Performance, finding.Conventions, finding.Tests, finding.Docs}
	return each.Severity == finding.Critical || each.Severity.Blocking() && !slices.Contains(lesser, each.Lens)
}

// ciProblem says why CI is not known to have finished and passed, or "".
func ciProblem(checks ci.Summary) string {
	const named = 3
	failed := ci.With(checks.Results, ci.Failed, ci.Flaky)
	pending := slices.DeleteFunc(slices.Clone(checks.Results), func(result ci.Result) bool { return !result.Outcome.Pending() })
	switch {
	case len(failed) > 0:
		return "CI has failed (" + render.List(ci.Names(failed), named) + ")"
	case len(pending) > 0:
		return "CI has not finished (" + render.List(ci.Names(pending), named) + ")"
	case checks.Err != nil:
		return "CI could not be read (" + checks.Err.Error() + ")"
	}
	return ""
}

// fails reports whether the review found something that has to change.
func (d *input) fails(v conclusion) bool { return d.result.Blocking() || len(v.failed) > 0 }

// passes reports whether the review looked at everything, and nothing has to change.
func (d *input) passes(v conclusion) bool {
	return v.complete && v.judged && !v.unassessed && !d.fails(v)
}

func (d *input) ownPull() bool { return d.identity.Is(d.pull.Author) }

// allowedEvent returns the event to send: GitHub takes only comments on one's own pull request.
func (d *input) allowedEvent(v conclusion) plan.Event {
	if d.ownPull() {
		return plan.CommentOnly
	}
	return v.event
}

// dismissChangeRequests dismisses our own requests for changes once a complete review finds no
// reason for them. A later comment would not lift them, and an approval may be refused.
func (d *input) dismissChangeRequests() []plan.Step {
	if !d.result.Complete || !d.result.Judged && !d.result.Empty || slices.ContainsFunc(d.result.Findings, demandsChange) {
		return nil
	}
	reviews, _ := d.pull.Reviews.Get()
	var steps []plan.Step
	superseded := map[pr.Actor]bool{}
	for _, each := range slices.Backward(reviews) {
		_, ours := d.identity.Marker(each.Comment, ledger.Job)
		if ours && each.State == pr.ChangesRequested && !superseded[each.Author] {
			steps = append(steps, plan.Dismiss{On: d.pull.Ref(), ID: each.ID, Message: "The review of " + pr.Short(d.pull.Head.SHA) + " found no ground for this any more."})
		}
		superseded[each.Author] = superseded[each.Author] || each.State == pr.Approved
	}
	return steps
}

// dismissApprovals dismisses our own approval once a review no longer approves. A later
// comment would leave it in force, even for new commits.
func (d *input) dismissApprovals(v conclusion) []plan.Step {
	if d.approves(v) {
		return nil
	}
	reviews, _ := d.pull.Reviews.Get()
	var steps []plan.Step
	// A request for changes that is about to be sent takes the place of that account's approval.
	superseded := map[string]bool{d.viewer.String(): d.allowedEvent(v) == plan.RequestChanges}
	for _, each := range slices.Backward(reviews) {
		_, ours := d.identity.Marker(each.Comment, ledger.Job)
		author := each.Author.String()
		if ours && each.State == pr.Approved && !superseded[author] {
			steps = append(steps, plan.Dismiss{On: d.pull.Ref(), ID: each.ID, Message: "The review of " + pr.Short(v.head) + " does not approve."})
		}
		superseded[author] = superseded[author] || each.State != pr.Commented
	}
	return steps
}

// labels replaces the label of the last outcome. A review that neither passes nor fails leaves none.
func (d *input) labels(v conclusion) []plan.Step {
	names := d.config.Labels
	var wanted string
	switch {
	case d.fails(v):
		wanted = names.Failed
	case d.passes(v) && !d.result.SecretInSkippedFile:
		wanted = names.Passed
	}
	steps := relabel(d.pull.Ref(), d.pull.Labels, wanted, map[string]string{names.Passed: "0e8a16", names.Failed: "b60205"})
	for i, step := range steps {
		if label, ok := step.(plan.Label); ok && pr.Labels(label.Add).Has(names.Passed) {
			label.Passing = true
			steps[i] = label
		}
	}
	return steps
}

// issueLabels shows on the linked issues how far repairs have got.
func (d *input) issueLabels(v conclusion) []plan.Step {
	if d.options.Round == 0 {
		return nil
	}
	names := d.config.Labels
	wanted := names.Fixing
	if d.passes(v) && v.ciPassed && v.objection == "" && !v.escalated {
		wanted = names.Fixed
	}
	var steps []plan.Step
	for _, issue := range d.ownIssues() {
		steps = append(steps, relabel(issue.IssueRef, issue.Labels, wanted, map[string]string{names.Fixing: "1d76db", names.Fixed: "fbca04"})...)
	}
	return steps
}

// relabel leaves the wanted one of a set of labels, which are given with their colours.
func relabel(on pr.IssueRef, labels pr.Fact[pr.Labels], wanted string, colors map[string]string) []plan.Step {
	var others []string
	for name := range colors {
		if name != "" && name != wanted {
			others = append(others, name)
		}
	}
	slices.Sort(others)
	have, err := labels.Get()
	if err != nil {
		have = others // Assume the worst. The labels are read again before they are written.
	}
	return plan.Relabel(on, have, []string{wanted}, others, colors)
}

func (d *input) ownIssues() []pr.Issue {
	issues, _ := d.pull.Issues.Get()
	return slices.DeleteFunc(slices.Clone(issues), func(issue pr.Issue) bool { return issue.Absent || !issue.Repo.Is(d.pull.Repo) })
}
