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

// criteriaSource is the source of a finding that a criterion has no test.
const criteriaSource = "criteria"

// notAssessed is the evidence of a criterion that nobody looked at.
const notAssessed = "It was not assessed."

// weighCriteria gives every criterion a status. It returns a finding for each
// that has no test, and the ids that such findings would have for those that do.
func (r *run) weighCriteria(ctx context.Context, answers []finding.Criterion) (untested []finding.Finding, tested []string) {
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

// lacksVerdicts reports whether the criteria need the whole change read again:
// one of them is new, or has no verdict and a model to give one, or all that
// happened is that a file left the change.
func (r *run) lacksVerdicts() bool {
	shrunk := len(r.pending) == 0 && len(r.selected) != len(r.Prior.Reviewed)
	return slices.ContainsFunc(r.change.Criteria, func(criterion diff.Criterion) bool {
		earlier, known := r.earlierVerdict(criterion)
		return !known || shrunk || !earlier.Assessed() && r.Model != nil && !r.ModelOff
	})
}

// withdrawn returns the ids of the findings about criteria that their issue has
// since reworded or dropped, which no test could put right.
func (r *run) withdrawn() (ids []string) {
	for _, earlier := range r.Prior.Criteria {
		sameIssue := func(now diff.Criterion) bool { return now.Issue.Number == earlier.Issue.Number }
		sameText := func(now diff.Criterion) bool { return now.Text == earlier.Text }
		if slices.ContainsFunc(r.change.Criteria, sameIssue) && !slices.ContainsFunc(r.change.Criteria, sameText) {
			ids = append(ids, untestedID(earlier.Criterion))
		}
	}
	return ids
}

// unanswered lets the last verdict stand if the change is the one that it was about.
// A failure stands in any case, as an open finding does.
func (r *run) unanswered(criterion diff.Criterion) Verification {
	unchanged := len(r.pending) == 0 && len(r.unchanged) > 0
	if earlier, ok := r.earlierVerdict(criterion); ok && (unchanged || earlier.Status == Fail && !r.result.Empty) {
		return Verification{criterion, earlier.Status, earlier.Evidence}
	}
	return Verification{criterion, Unclear, notAssessed}
}

func (r *run) earlierVerdict(criterion diff.Criterion) (Verification, bool) {
	for _, earlier := range r.Prior.Criteria {
		if earlier.IsOf(criterion) {
			return earlier, true
		}
	}
	return Verification{}, false
}

// untested is on the code that implements a criterion if that grounds, and else on no line.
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

// untestedID comes from the criterion, so that it holds wherever the finding is anchored.
func untestedID(criterion diff.Criterion) string {
	sum := sha256.Sum256([]byte(criterion.Text))
	return hex.EncodeToString(sum[:6])
}
