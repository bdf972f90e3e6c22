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
	// event is the one decided on, which the forge may refuse.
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
	// ciFailed says that CI has failed, and ciPassed that all of it has passed.
	ciFailed, ciPassed bool
}

// outcome returns a digest of the conclusion. A conclusion with the same digest as the last is
// not posted again.
func (c conclusion) outcome() string {
	return plan.Digest(append([]string{c.head, c.base, string(c.event), c.objection, fmt.Sprint(c.complete, c.judged, c.escalated)}, c.failed...)...)
}

func (c conclusion) withoutApproval(why string) conclusion {
	c.event, c.notApproved = plan.CommentOnly, why
	return c
}

func (in *input) conclude() conclusion {
	result := in.result
	c := conclusion{
		head: in.pull.Head.SHA, base: in.pull.Base.Name, complete: result.Complete, judged: result.Judged,
		event: plan.CommentOnly, objection: in.options.WithholdApproval, escalated: in.options.Escalate,
	}
	for _, each := range result.Criteria {
		if each.Status == review.Fail {
			c.failed = append(c.failed, each.ID)
		}
		c.unassessed = c.unassessed || !each.Assessed()
	}
	checks := ci.Classify(in.pull, in.policy.Ready.CI)
	problem := ciProblem(checks)
	c.ciFailed, c.ciPassed = len(ci.With(checks.Results, ci.Failed)) > 0, problem == ""
	switch {
	case !in.config.Decide, c.escalated:
	case slices.ContainsFunc(result.Findings, demandsChange):
		c.event = plan.RequestChanges
	case len(result.Findings) > 0, c.objection != "":
	case c.unassessed && c.complete && c.judged && !in.fails(c):
		return c.withoutApproval("an acceptance criterion was not assessed")
	case !in.passes(c):
	case problem != "":
		return c.withoutApproval(problem)
	case len(checks.Results) == 0:
		return c.withoutApproval("no CI has reported on this commit")
	default:
		c.event = plan.Approve
	}
	return c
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
func (in *input) fails(c conclusion) bool { return in.result.Blocking() || len(c.failed) > 0 }

// passes reports whether the review looked at everything, and nothing has to change.
func (in *input) passes(c conclusion) bool {
	return c.complete && c.judged && !c.unassessed && !in.fails(c)
}

func (in *input) ownPull() bool { return in.identity.Is(in.pull.Author) }

// allowedEvent returns the event to send: a forge takes only comments on one's own pull request.
func (in *input) allowedEvent(c conclusion) plan.Event {
	if in.ownPull() {
		return plan.CommentOnly
	}
	return c.event
}

// dismissChangeRequests dismisses our own requests for changes once a complete review finds no
// reason for them. A later comment would not lift them, and an approval may be refused.
func (in *input) dismissChangeRequests() []plan.Step {
	if !in.result.Complete || !in.result.Judged && !in.result.Empty || slices.ContainsFunc(in.result.Findings, demandsChange) {
		return nil
	}
	reviews, _ := in.pull.Reviews.Get()
	var steps []plan.Step
	superseded := map[pr.Actor]bool{}
	for _, each := range slices.Backward(reviews) {
		_, ours := in.identity.Marker(each.Comment, ledger.Job)
		if ours && each.State == pr.ChangesRequested && !superseded[each.Author] {
			steps = append(steps, plan.Dismiss{On: in.pull.Ref(), ID: each.ID, Message: "The review of " + pr.Short(in.pull.Head.SHA) + " found no ground for this any more."})
		}
		superseded[each.Author] = superseded[each.Author] || each.State == pr.Approved
	}
	return steps
}

// dismissApprovals dismisses our own approval once a review no longer approves. A later
// comment would leave it in force, even for new commits.
func (in *input) dismissApprovals(c conclusion) []plan.Step {
	if in.approves(c) {
		return nil
	}
	reviews, _ := in.pull.Reviews.Get()
	var steps []plan.Step
	// A request for changes that is about to be sent takes the place of that account's approval.
	superseded := map[string]bool{in.viewer.String(): in.allowedEvent(c) == plan.RequestChanges}
	for _, each := range slices.Backward(reviews) {
		_, ours := in.identity.Marker(each.Comment, ledger.Job)
		author := each.Author.String()
		if ours && each.State == pr.Approved && !superseded[author] {
			steps = append(steps, plan.Dismiss{On: in.pull.Ref(), ID: each.ID, Message: "The review of " + pr.Short(c.head) + " does not approve."})
		}
		superseded[author] = superseded[author] || each.State != pr.Commented
	}
	return steps
}

// labels replaces the label of the last outcome. A review that neither passes nor fails leaves none.
func (in *input) labels(c conclusion) []plan.Step {
	names := in.config.Labels
	var wanted string
	switch {
	case in.fails(c):
		wanted = names.Failed
	case in.passes(c) && !in.result.SecretInSkippedFile:
		wanted = names.Passed
	}
	steps := relabel(in.pull.Ref(), in.pull.Labels, wanted, map[string]string{names.Passed: "0e8a16", names.Failed: "b60205"})
	for i, step := range steps {
		if label, ok := step.(plan.Label); ok && pr.Labels(label.Add).Has(names.Passed) {
			label.Passing = true
			steps[i] = label
		}
	}
	return steps
}

// issueLabels shows on the linked issues how far repairs have got.
func (in *input) issueLabels(c conclusion) []plan.Step {
	if in.options.Round == 0 {
		return nil
	}
	names := in.config.Labels
	wanted := names.Fixing
	if in.passes(c) && c.ciPassed && c.objection == "" && !c.escalated {
		wanted = names.Fixed
	}
	var steps []plan.Step
	for _, issue := range in.ownIssues() {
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

func (in *input) ownIssues() []pr.Issue {
	issues, _ := in.pull.Issues.Get()
	return slices.DeleteFunc(slices.Clone(issues), func(issue pr.Issue) bool { return issue.Absent || !issue.Repo.Is(in.pull.Repo) })
}
