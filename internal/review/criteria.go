package review

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"

	"pullgate/internal/diff"
	"pullgate/internal/finding"
)

// CriteriaHeading is the heading under which an issue or a description lists its acceptance criteria.
const CriteriaHeading = "Acceptance criteria"

// criteriaSource is the source of a finding that a criterion has no test.
const criteriaSource = "criteria"

// notAssessed is the evidence of a criterion that nobody looked at.
const notAssessed = "It was not assessed."

// assessCriteria gives every criterion a status. It returns a finding for each
// that has no test, and the ids that such findings would have for those that do.
func (r *run) assessCriteria(ctx context.Context, answers []finding.Criterion) (untested []finding.Finding, tested []string) {
	for _, criterion := range r.change.Criteria {
		at := slices.IndexFunc(answers, func(answer finding.Criterion) bool { return strings.EqualFold(answer.ID, criterion.ID) })
		if at < 0 {
			r.result.Criteria = append(r.result.Criteria, r.unanswered(criterion))
			continue
		}
		answer := answers[at]
		status := CriterionStatus(strings.ToLower(answer.Status))
		if status != Fail && (status != Pass || strings.TrimSpace(answer.Evidence) == "") {
			status = Unclear
		}
		r.result.Criteria = append(r.result.Criteria, Verification{criterion, status, cmp.Or(answer.Evidence, "No evidence was given.")})
		switch {
		case answer.Tested == nil, r.result.Empty:
		case *answer.Tested:
			tested = append(tested, untestedID(criterion))
		default:
			untested = append(untested, r.untested(ctx, criterion, answer))
		}
	}
	return untested, tested
}

// criteriaNeedFullRead reports whether every file must be read again to assess the criteria.
// That is so if a criterion is new, if one is unassessed and a model is available, or if the
// only difference since the last review is that a file left the change.
func (r *run) criteriaNeedFullRead() bool {
	shrunk := len(r.pending) == 0 && len(r.selected) != len(r.Prior.Reviewed)
	return slices.ContainsFunc(r.change.Criteria, func(criterion diff.Criterion) bool {
		earlier, known := r.earlierAssessment(criterion)
		return !known || shrunk || !earlier.Assessed() && r.Model != nil && !r.ModelOff
	})
}

// obsoleteCriteriaFindings returns the ids of the "no test" findings whose criterion was since
// reworded or removed from its issue.
func (r *run) obsoleteCriteriaFindings() (ids []string) {
	for _, earlier := range r.Prior.Criteria {
		sameIssue := func(now diff.Criterion) bool { return now.Issue.Number == earlier.Issue.Number }
		sameText := func(now diff.Criterion) bool { return now.Text == earlier.Text }
		if slices.ContainsFunc(r.change.Criteria, sameIssue) && !slices.ContainsFunc(r.change.Criteria, sameText) {
			ids = append(ids, untestedID(earlier.Criterion))
		}
	}
	return ids
}

// unanswered gives the status of a criterion that the model skipped. It keeps its last status
// if the change is the same, and a failure stays a failure. Otherwise it is unclear.
func (r *run) unanswered(criterion diff.Criterion) Verification {
	unchanged := len(r.pending) == 0 && len(r.unchanged) > 0
	if earlier, ok := r.earlierAssessment(criterion); ok && (unchanged || earlier.Status == Fail && !r.result.Empty) {
		return Verification{criterion, earlier.Status, earlier.Evidence}
	}
	return Verification{criterion, Unclear, notAssessed}
}

func (r *run) earlierAssessment(criterion diff.Criterion) (Verification, bool) {
	for _, earlier := range r.Prior.Criteria {
		if earlier.IsOf(criterion) {
			return earlier, true
		}
	}
	return Verification{}, false
}

// untested returns the finding that a criterion has no test. It points at the code that
// implements the criterion if the answer quotes that code, and has no location otherwise.
func (r *run) untested(ctx context.Context, criterion diff.Criterion, answer finding.Criterion) finding.Finding {
	claim := finding.Claim{
		Path: answer.Path, Quote: answer.Quote, Severity: finding.High, Lens: finding.Tests,
		Claim:   "No test covers this acceptance criterion: " + criterion.Text,
		Failure: "The criterion can be broken while every test still passes.",
		Fix:     "Add a test that asserts it.",
	}
	found, err := r.ground(ctx, claim)
	if err != nil {
		found = finding.Finding{Severity: claim.Severity, Lens: claim.Lens, Claim: claim.Claim, Failure: claim.Failure, Fix: claim.Fix}
	}
	found.ID, found.Source = untestedID(criterion), criteriaSource
	return found
}

// untestedID derives the finding's id from the criterion, so the id is the same wherever the
// finding points.
func untestedID(criterion diff.Criterion) string {
	sum := sha256.Sum256([]byte(criterion.Text))
	return hex.EncodeToString(sum[:6])
}
