package check

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"pullgate/internal/plan"
	"pullgate/internal/policy"
	"pullgate/internal/pr"
	"pullgate/internal/render"
	"pullgate/internal/rules/links"
	"pullgate/internal/rules/markdown"
)

// IssuesToRead returns the linked issues that must be read. A phase, a verdict or a report needs all
// of them. Otherwise only those that the forge has not linked are read, to see that they exist.
func IssuesToRead(pull *pr.Snapshot, config policy.Check) []pr.IssueRef {
	linked, _ := links.Linked(pull, config.LinkLabels...)
	if len(config.Phase.Pass) > 0 || config.Verdict || config.Reports.Issue {
		return linked
	}
	closes, _ := pull.Closes.Get()
	return slices.DeleteFunc(linked, func(ref pr.IssueRef) bool { return slices.ContainsFunc(closes, ref.Is) })
}

// linkedIssues returns the linked issues with whatever was read of them, less
// those that turned out not to exist.
func linkedIssues(pull *pr.Snapshot, config policy.Check) ([]pr.Issue, error) {
	linked, err := links.Linked(pull, config.LinkLabels...)
	read, readErr := pull.Issues.Get()
	closes, _ := pull.Closes.Get()
	var issues []pr.Issue
	for _, ref := range linked {
		switch at := slices.IndexFunc(read, func(issue pr.Issue) bool { return issue.Is(ref) }); {
		case at >= 0 && read[at].Absent:
		case at >= 0 && read[at].URL == "" && ref.Repo.Is(pull.Repo) && !slices.ContainsFunc(closes, ref.Is):
			// The issue could not be read, so it may not exist. That is tolerated only in other repositories,
			// which a token often cannot see.
			_, cause := read[at].Labels.Get()
			err = cmp.Or(err, cause, pr.ErrNotRead)
		case at >= 0:
			issues = append(issues, read[at])
		case slices.ContainsFunc(closes, ref.Is):
			cause := cmp.Or(readErr, pr.ErrNotRead)
			issues = append(issues, pr.Issue{IssueRef: ref, Labels: pr.Unknown[pr.Labels](cause), Comments: pr.Unknown[[]pr.Comment](cause)})
		default:
			err = cmp.Or(err, readErr, pr.ErrNotRead)
		}
	}
	return issues, err
}

func (in *input) name(issue pr.Issue) string { return issue.From(in.pull.Repo) }

func (in *input) linkedIssue() Requirement {
	const action = `Link an issue: add a line such as "Fixes #NUMBER" to the description.`
	var names []string
	for _, issue := range in.issues {
		name := in.name(issue)
		if closes, _ := in.pull.Closes.Get(); issue.URL == "" && !slices.ContainsFunc(closes, issue.Is) {
			name += " (which this token cannot see)"
		}
		names = append(names, name)
	}
	switch found := links.In(in.pull); {
	case len(names) > 0:
		return graded(Pass, "%s", render.List(names, 5))
	case in.issuesErr != nil:
		return unknown(in.issuesErr)
	case len(found.Closing) > 0:
		return graded(Fail, "%s is not an issue", found.Closing[0].From(in.pull.Repo)).do(action)
	case len(found.Bare) > 0:
		return graded(Fail, "none; #%d is mentioned, but with no closing keyword", found.Bare[0]).do(action)
	}
	return graded(Fail, "none").do(action)
}

// ownIssues leaves out other owners' issues, which anyone could make and label.
func (in *input) ownIssues() []pr.Issue {
	return slices.DeleteFunc(slices.Clone(in.issues), func(issue pr.Issue) bool { return !strings.EqualFold(issue.Repo.Owner, in.pull.Repo.Owner) })
}

// eachIssue grades every linked issue, and returns the worst grade.
func (in *input) eachIssue(grade func(pr.Issue) Requirement) Requirement {
	var all []Requirement
	for _, issue := range in.ownIssues() {
		all = append(all, grade(issue))
	}
	if in.issuesErr != nil {
		all = append(all, unknown(in.issuesErr))
	}
	if len(all) == 0 {
		return graded(Pending, "needs a linked issue of this project")
	}
	return worst(all)
}

func phaseName(label string) string { return strings.ToUpper(label[strings.LastIndex(label, ":")+1:]) }

// phaseOf matches labels by their exact name: "ai:review-requested" is no phase.
func (in *input) phaseOf(issue pr.Issue) (phase string, passes bool) {
	labels, _ := issue.Labels.Get()
	config := in.policy.Check.Phase
	for i, label := range slices.Concat(config.Pass, config.Fail) {
		if labels.Has(label) {
			return strings.ToLower(phaseName(label)), i < len(config.Pass)
		}
	}
	return "", false
}

func (in *input) phase() Requirement {
	wanted := in.policy.Check.Phase.Pass[0]
	return in.eachIssue(func(issue pr.Issue) Requirement {
		phase, passes := in.phaseOf(issue)
		switch _, err := issue.Labels.Get(); {
		case passes:
			return graded(Pass, "%s is in %s", in.name(issue), phaseName(phase))
		case err != nil:
			return unknown(err)
		case phase == "":
			return graded(Pending, "%s has no phase label", in.name(issue)).do("Label %s with its phase; merging needs %s.", in.name(issue), wanted)
		}
		return graded(Fail, "%s is in %s", in.name(issue), phaseName(phase)).do("Take %s on to the %s phase.", in.name(issue), phaseName(wanted))
	})
}

// An issueVerdict is a "VERDICT:" line in a comment on an issue.
type issueVerdict struct {
	by     pr.Actor
	passes bool
}

// issueVerdicts returns an issue's verdicts, the latest first.
func issueVerdicts(issue pr.Issue) []issueVerdict {
	comments, _ := issue.Comments.Get()
	var found []issueVerdict
	for _, comment := range comments {
		if _, ours := plan.MarkerIn(comment.Body); ours || !strings.Contains(strings.ToUpper(comment.Body), "VERDICT") {
			continue
		}
		for _, line := range markdown.ProseLines(comment.Body) {
			if passes, ok := verdictLine(line); ok {
				found = append(found, issueVerdict{comment.Author, passes})
			}
		}
	}
	slices.Reverse(found)
	return found
}

// verdictLine reads "VERDICT: PASS", but not a form's "VERDICT: PASS/FAIL".
func verdictLine(line string) (passes, ok bool) {
	label, rest, _ := strings.Cut(strings.ToUpper(line), ":")
	words := strings.FieldsFunc(rest, func(r rune) bool { return r < 'A' || r > 'Z' })
	if strings.TrimSpace(label) != "VERDICT" || len(words) == 0 || words[0] != "PASS" && words[0] != "FAIL" {
		return false, false
	}
	placeholder := len(words) > 1 && words[0] == "PASS" && (words[1] == "FAIL" || words[1] == "OR")
	return words[0] == "PASS", !placeholder
}

// VerdictAuthors returns the accounts whose role must be looked up next: for each issue, the author of
// the latest verdict whose role is not known yet.
func VerdictAuthors(pull *pr.Snapshot) []pr.Actor {
	issues, _ := pull.Issues.Get()
	var authors []pr.Actor
	for _, issue := range issues {
		if last, err := lastVerdict(pull, issue); errors.Is(err, pr.ErrNotRead) && !slices.Contains(authors, last.by) {
			authors = append(authors, last.by)
		}
	}
	return authors
}

// lastVerdict returns the latest verdict by someone with write access. If an author's role is unknown,
// it returns that author's verdict with an error.
func lastVerdict(pull *pr.Snapshot, issue pr.Issue) (*issueVerdict, error) {
	for _, each := range issueVerdicts(issue) {
		if permission, err := pull.Permissions[each.by.String()].Get(); err != nil {
			return &each, fmt.Errorf("the role of @%s: %w", each.by, err)
		} else if permission.CanWrite() {
			return &each, nil
		}
	}
	return nil, nil
}

func (in *input) verdict() Requirement {
	return in.eachIssue(func(issue pr.Issue) Requirement {
		last, err := lastVerdict(in.pull, issue)
		_, commentsErr := issue.Comments.Get()
		switch err = cmp.Or(commentsErr, err); {
		case err != nil:
			return unknown(err)
		case last == nil:
			return graded(Pending, "none on %s yet", in.name(issue)).do("Get a passing verdict on %s from someone with write access.", in.name(issue))
		case !last.passes:
			return graded(Fail, "FAIL on %s, by @%s", in.name(issue), last.by).do("Return %s to development, and get a new verdict.", in.name(issue))
		}
		return graded(Pass, "PASS on %s, by @%s", in.name(issue), last.by)
	})
}
