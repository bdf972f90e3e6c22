package fix

import (
	"strings"
	"testing"

	"pullgate/internal/fake/hostile"
	"pullgate/internal/finding"
	"pullgate/internal/policy"
)

func TestACommitMessageCommandsNobody(t *testing.T) {
	for _, each := range hostile.Texts() {
		item := NewItem(finding.Finding{Path: each.Text, Claim: each.Text})
		item.Outcome = Proved
		got := (&Result{Findings: []*Item{item}}).CommitMessage(1, policy.Default().Review.Severities)
		if err := hostile.Plain(got); err != nil || !strings.Contains(got, hostile.Word) {
			t.Errorf("%s: %v in %q", each.Name, err, got)
		}
		for _, unwanted := range []string{"@sam", "[skip ci]", "#9"} {
			if strings.Contains(got, unwanted) {
				t.Errorf("%s: %q got into %q", each.Name, unwanted, got)
			}
		}
	}
}
