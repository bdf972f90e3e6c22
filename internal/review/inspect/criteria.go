package inspect

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"pullgate/internal/diff"
	"pullgate/internal/finding"
	"pullgate/internal/llm"
	"pullgate/internal/render"
	"pullgate/internal/review/brief"
)

// overviewSize bounds the bundles that go with a question about the whole change.
const overviewSize = 130_000

// judgeCriteria asks whether the change meets its acceptance criteria.
func (in *inspector) judgeCriteria(ctx context.Context) Outcome {
	if len(in.Change.Criteria) == 0 {
		return Outcome{}
	}
	in.report("Checking the acceptance criteria (%s)", render.Number(len(in.Change.Criteria)))
	q := question{pass: "criteria", promptData: in.promptData(), code: in.overview(nil), maxTokens: criteriaTokens}
	criteria, err := ask(ctx, in, q, func(text string) ([]finding.Criterion, error) {
		criteria, err := llm.DecodeList[finding.Criterion](text, "criteria")
		if err == nil {
			return criteria, nil
		}
		// A review that is silent on the criteria leaves them unclear.
		if answer, other := finding.ParseAnswer(text); other == nil {
			return answer.Criteria, nil
		}
		return nil, err
	}, func(given []finding.Criterion) bool {
		return !slices.ContainsFunc(in.Change.Criteria, func(asked diff.Criterion) bool {
			return !slices.ContainsFunc(given, func(each finding.Criterion) bool { return strings.EqualFold(each.ID, asked.ID) })
		})
	})
	if err != nil {
		return Outcome{Gaps: []string{fmt.Sprintf("The acceptance criteria were not checked: %s.", explain(err))}}
	}
	return Outcome{Criteria: criteria}
}

// overview joins as many bundles as fit. It prefers those that hold the findings' files.
func (in *inspector) overview(about []finding.Finding) string {
	bundles := slices.DeleteFunc(slices.Clone(in.Brief.Bundles), func(bundle brief.Bundle) bool {
		return !slices.ContainsFunc(about, func(each finding.Finding) bool { return slices.Contains(bundle.Paths, each.Path) })
	})
	if len(bundles) == 0 {
		bundles = in.Brief.Bundles
	}
	var text strings.Builder
	for _, bundle := range bundles {
		if text.Len() == 0 || text.Len()+len(bundle.Text) <= overviewSize {
			text.WriteString(bundle.Text)
		}
	}
	return text.String()
}
