package review

import (
	"cmp"
	"context"
	"slices"

	"pullgate/internal/finding"
)

// A remark below leastLikelihood is dropped. One that gives no likelihood counts as evenOdds.
const (
	leastLikelihood = 0.2
	evenOdds        = 0.5
)

// addRemarks keeps the likeliest remarks that quote changed files and repeat nothing that is already said.
func (r *run) addRemarks(ctx context.Context, remarks []finding.Remark) {
	remarks = slices.Clone(remarks)
	for i, each := range remarks {
		if each.Likelihood > 1 {
			each.Likelihood = min(each.Likelihood/100, 1) // It is a percentage.
		}
		remarks[i].Likelihood = cmp.Or(each.Likelihood, evenOdds)
	}
	slices.SortStableFunc(remarks, func(a, b finding.Remark) int { return cmp.Compare(b.Likelihood, a.Likelihood) })
	said := slices.Concat(r.result.Findings, r.dismissed, r.Prior.Others)
	for _, each := range remarks {
		if len(r.result.Remarks) >= r.Policy.Review.MaxRemarks || each.Likelihood < leastLikelihood {
			return
		}
		// A remark has no failure scenario, which grounding otherwise requires.
		found, err := r.ground(ctx, finding.Claim{Path: each.Path, Quote: each.Quote, Line: each.Line, Claim: each.Claim, Failure: each.Claim})
		if _, changed := r.skipped[found.Path]; err != nil || !changed || slices.ContainsFunc(said, func(other finding.Finding) bool { return raisedBy(other, found) }) {
			continue
		}
		said = append(said, found)
		r.result.Remarks = append(r.result.Remarks, finding.Remark{Path: found.Path, Line: found.Line, Quote: found.Quote, Claim: found.Claim, Likelihood: each.Likelihood})
	}
}
