package report

import (
	"slices"
	"strings"
	"testing"

	"pullgate/internal/diff"
	"pullgate/internal/fake/hostile"
	"pullgate/internal/finding"
	"pullgate/internal/policy"
	"pullgate/internal/pr"
	"pullgate/internal/review"
)

// everySection returns a result that has all parts of a report, with text passed through a function.
func everySection(text func(string) string) *review.Result {
	issue := pr.IssueRef{Repo: pr.Repo{Owner: "acme", Name: "shop"}, Number: 3}
	return &review.Result{
		Judged: true, Gaps: []string{text("the budget ran out")},
		Findings: []finding.Finding{{
			ID: "0123456789", Severity: finding.High, Path: text("src/cart.ts"), Line: 13,
			Claim: text("`percent` is used as a fraction."), Failure: text("20 gives -190."), Fix: text("Divide by 100."),
		}},
		Dropped: []finding.Dropped{
			{Severity: finding.Critical, Path: "src/pay.ts", Claim: text("It calls eval."), Reason: text("the quote is not in the file")},
			{Severity: finding.Minor, Claim: "A nit."},
		},
		Criteria:      []review.Verification{{Criterion: diff.Criterion{ID: "C1", Issue: issue, Text: text("Totals round")}, Status: review.Fail, Evidence: text("They do not.")}},
		Documentation: []finding.Suggestion{{Subject: text("Cents"), Where: text("docs/money.md"), Why: text("Floats were rejected."), Rationale: finding.NotStated}},
		Fixed:         []finding.Finding{{Path: text("src/tax.ts"), Line: 2}},
		Dismissed:     []finding.Dismissed{{Finding: finding.Finding{ID: "abcdef0123", Path: text("src/vat.ts")}, Dismissal: finding.Dismissal{By: pr.Actor{Login: "robin"}, Reason: text("It is meant.")}}},
		Skipped:       []review.Omission{{Path: text("gen/api.ts"), Reason: "ignored"}},
		Unread:        []review.Omission{{Path: "src/big.ts", Reason: text("no budget")}},
		Notes:         []string{text("The documentation lens is off.")},
	}
}

func TestMarkdownHasEverySection(t *testing.T) {
	want := `## PR Review

**Verdict:** ⚠️ **INCOMPLETE** · 0 critical, 1 high, 0 minor — Fix the blocking findings before merging.

> [!WARNING]
> This review did not finish, so there may be defects that it does not list.
> - the budget ran out

### Critical

_(none)_

### High

- **src/cart.ts:13** ` + "`0123456789`" + ` — ` + "`percent`" + ` is used as a fraction.
  - **Failure:** 20 gives -190.
  - **Fix:** Divide by 100.

### Minor

_(none)_

### Dropped

- **src/pay.ts** — It calls eval. (Critical: the quote is not in the file)

### Acceptance criteria

| # | Criterion | Status | Evidence |
|---|---|---|---|
| C1 (acme/shop#3) | Totals round | Fail | They do not. |

### Documentation

_These suggestions do not block a merge._

- **Cents** — Floats were rejected.
  - **Where:** docs/money.md
  - **Rationale found:** not stated. TODO(author): give the reason.

### Fixed

- ✓ src/tax.ts:2

### Dismissed

- src/vat.ts ` + "`abcdef0123`" + ` — dismissed by robin: It is meant.

_Not read: src/big.ts: no budget_

_Skipped: gen/api.ts: ignored_

_The documentation lens is off._
`
	if got := Markdown(everySection(strings.Clone), policy.Default().Review); got != want {
		t.Errorf("got:\n%s", got)
	}
}

func TestOnlyAWholeReviewWithoutFindingsReadsAsClean(t *testing.T) {
	for want, result := range map[string]*review.Result{
		"0 findings. " + adviceClean:     {Complete: true, Judged: true},
		"0 findings. " + adviceUnjudged:  {Complete: true},
		"0 findings. " + adviceEmpty:     {Complete: true, Empty: true},
		"⚠️ **INCOMPLETE** · 0 findings": {Judged: true},
	} {
		if got := Markdown(result, policy.Default().Review); !strings.Contains(got, "**Verdict:** "+want+"\n") {
			t.Errorf("want %q in:\n%s", want, got)
		}
	}
}

func TestAModelsTextStaysTextInMarkdown(t *testing.T) {
	for _, each := range hostile.Texts() {
		markup := "\n\n" + each.Text
		result := everySection(func(text string) string { return text + markup })
		result.Translations = map[string]string{}
		for _, phrase := range Phrases() {
			result.Translations[phrase] = "übersetzt" + markup
		}
		writer := NewWriter(result, policy.Default().Review, pr.Dialect{})
		got := writer.Summary(nil, []string{NoteOwnPull}) + "\n" + writer.Inline(result.Findings[0], true) + "\n" + writer.Continuation(nil)
		if err := hostile.Markdown(got); err != nil {
			t.Errorf("%s: %v", each.Name, err)
		}
		for _, unwanted := range slices.Concat([]string{"\n# Approved", "<img", "@sam", "[a](", "<!--"}, Phrases()) {
			if strings.Contains(got, unwanted) {
				t.Errorf("%s: %q got through", each.Name, unwanted)
			}
		}
	}
}

func TestASuggestionArrivesExactlyOrNotAtAll(t *testing.T) {
	writer := NewWriter(&review.Result{}, policy.Default().Review, pr.Dialect{})
	for replacement, want := range map[string]string{
		"  a < b && @c":           "\n\n```suggestion\n  a < b && @c\n```",
		"key = " + finding.Masked: "",
		"<!-- pullgate:review":    "",
	} {
		if got := writer.Inline(finding.Finding{ID: "0123456789", Severity: finding.Minor, Claim: "Wrong.", Replacement: &replacement}, true); got != "**Minor** — Wrong."+want+"\n\n<sub>Wrong? Reply here, or dismiss it: `/pullgate dismiss 0123456789 REASON`</sub>" {
			t.Errorf("got %q", got)
		}
	}
}
