package report_test

import (
	"encoding/json"
	"strings"
	"testing"

	"pullgate/internal/finding"
	"pullgate/internal/review"
	"pullgate/internal/review/report"
)

func TestSARIFOfAnIncompleteReviewCanBeUploaded(t *testing.T) {
	result := &review.Result{Gaps: []string{"Time ran out."}, Findings: []finding.Finding{{ID: "abc", Lens: finding.Security, Path: "a.go", Line: 1}}}
	encoded, err := json.Marshal(report.SARIF(result, "1.0"))
	if err != nil {
		t.Fatal(err)
	}
	for _, part := range []string{`"executionSuccessful":true`, "incomplete. Time ran out.", `"shortDescription"`, `"fullDescription"`, `"help"`, `"primaryLocationLineHash":"abc:1"`} {
		if !strings.Contains(string(encoded), part) {
			t.Errorf("no %s in %s", part, encoded)
		}
	}
}
