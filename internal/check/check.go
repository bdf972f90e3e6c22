// Package check says whether a pull request meets its project's requirements.
//
// [Judge] is pure: each requirement is one function of the snapshot that
// returns its status, a note and what to do about it. What could not be read is
// pending. [Result.Propose] then plans the comment and the reports.
package check

import (
	"fmt"
	"slices"

	"pullgate/internal/plan"
	"pullgate/internal/policy"
	"pullgate/internal/pr"
	"pullgate/internal/rules/override"
)

// Schema is the version of a result's JSON.
const Schema = 1

// A Result is how one head commit meets the requirements. Its JSON is a stable format.
type Result struct {
	Schema int    `json:"schema"`
	Repo   string `json:"repo"`
	Number int    `json:"number"`
	Head   string `json:"head"`
	// Issue and Phase are the first linked issue's; null without one.
	Issue        *int          `json:"issue"`
	Phase        *string       `json:"phase"`
	Status       Overall       `json:"status"`
	Requirements []Requirement `json:"requirements"`
	Actions      []string      `json:"actions"`
	Plan         plan.Plan     `json:"plan"`
	// Overrides are those that waive a requirement.
	Overrides []override.Override `json:"overrides,omitempty"`

	Enforcement policy.Enforcement `json:"-"`

	input *input
	// report and comment are the two messages, in Markdown.
	report, comment string
}

// Overall is the status of the whole. The zero value is unknown.
type Overall string

// The overall statuses.
const (
	ReadyToMerge  Overall = "READY_TO_MERGE"
	PendingReview Overall = "PENDING_REVIEW"
	Blocked       Overall = "BLOCKED"
)

// A Requirement is one thing that the project asks for.
type Requirement struct {
	ID     string `json:"id"`
	Status Status `json:"status"`
	Note   string `json:"note"`

	title  string
	action string
	// unread says that it is pending only because something could not be read.
	unread bool
}

// Status is a requirement's grade. Any value but these counts as pending.
type Status string

// The grades of a requirement.
const (
	Pass    Status = "PASS"
	Skip    Status = "SKIP"
	Pending Status = "PENDING"
	Fail    Status = "FAIL"
)

// Met reports whether nothing is left to do about the requirement.
func (r Requirement) Met() bool { return r.Status == Pass || r.Status == Skip }

func graded(status Status, format string, args ...any) Requirement {
	return Requirement{Status: status, Note: fmt.Sprintf(format, args...)}
}

func (r Requirement) do(format string, args ...any) Requirement {
	r.action = fmt.Sprintf(format, args...)
	return r
}

func unknown(cause error) Requirement {
	unread := graded(Pending, "could not check: %v", cause)
	unread.unread = true
	return unread.do("Run the check again, as part of the pull request could not be read.")
}

// worst returns the first failure, else the first that is pending, else the first.
func worst(all []Requirement) Requirement {
	failed := slices.IndexFunc(all, func(each Requirement) bool { return each.Status == Fail })
	unmet := slices.IndexFunc(all, func(each Requirement) bool { return !each.Met() })
	if failed >= 0 {
		return all[failed]
	}
	return all[max(unmet, 0)]
}

// input is the pull request being judged.
type input struct {
	pull   *pr.Snapshot
	policy *policy.Policy
	// issues are the linked issues that exist; issuesErr is why there may be more.
	issues    []pr.Issue
	issuesErr error
}

// Judge checks a pull request against the requirements. It returns an error only if a message template
// in the policy is broken.
func Judge(pull *pr.Snapshot, config *policy.Policy) (*Result, error) {
	in := &input{pull: pull, policy: config}
	in.issues, in.issuesErr = linkedIssues(pull, config.Check)
	result := &Result{
		Schema: Schema, Repo: pull.Repo.String(), Number: pull.Number, Head: pull.Head.SHA,
		Requirements: in.requirements(), Actions: []string{}, Plan: plan.For(pull), Enforcement: config.Check.EnforcementLevel, input: in,
	}
	result.waive(override.InForce(pull, config))
	if len(in.issues) > 0 {
		result.Issue = &in.issues[0].Number
		if phase, _ := in.phaseOf(in.issues[0]); phase != "" {
			result.Phase = &phase
		}
	}
	switch lowest := worst(result.Requirements); {
	case lowest.Met():
		result.Status = ReadyToMerge
	case lowest.Status == Fail:
		result.Status = Blocked
	default:
		result.Status = PendingReview
	}
	for _, requirement := range result.Requirements {
		if requirement.action != "" && !slices.Contains(result.Actions, requirement.action) {
			result.Actions = append(result.Actions, requirement.action)
		}
	}
	return result, result.fillMessages()
}

// waive skips the unmet requirements that people have overridden, unless they are only unread.
func (r *Result) waive(overrides map[string]override.Override) {
	for i, requirement := range r.Requirements {
		if given, overridden := overrides[requirement.ID]; overridden && !requirement.Met() && !requirement.unread {
			waived := &r.Requirements[i]
			waived.Status, waived.action = Skip, ""
			waived.Note = fmt.Sprintf("%s (overridden by @%s: %s)", requirement.Note, given.By, given.Reason)
			r.Overrides = append(r.Overrides, given)
		}
	}
}

func (in *input) requirements() []Requirement {
	config := in.policy.Check
	var all []Requirement
	add := func(id, title string, grade func() Requirement) {
		requirement := graded(Skip, "not required here")
		if !slices.Contains(config.Skip, policy.Requirement(id)) {
			requirement = grade()
		}
		requirement.ID, requirement.title = id, title
		all = append(all, requirement)
	}
	add("linked-issue", "Linked issue", in.linkedIssue)
	if len(config.Phase.Pass) > 0 {
		add("phase", phaseName(config.Phase.Pass[0])+" phase", in.phase)
	}
	if config.Verdict {
		add("verdict", "Issue verdict", in.verdict)
	}
	add("ci", "CI checks", in.ci)
	add("review-requested", "Review requested", in.reviewRequested)
	add("approved", "Approved", in.approved)
	add("description", "Description", in.description)
	add("mergeable", "Mergeable", in.mergeable)
	if !in.pull.PolicyChange.IsZero() {
		add("policy", "Policy", in.policyChange)
	}
	for _, custom := range config.Custom {
		add(custom.ID, custom.ID, func() Requirement { return in.custom(custom) })
	}
	return all
}
