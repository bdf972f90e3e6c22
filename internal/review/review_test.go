package review_test

import (
	"context"
	"strings"
	"testing"

	"pullgate/internal/diff"
	"pullgate/internal/finding"
	"pullgate/internal/policy"
	"pullgate/internal/review"
)

func ignoring(globs ...string) *policy.Policy {
	config := policy.Default()
	config.Review.IgnorePaths = globs
	return config
}

func TestWithoutAModelTheAnalysersStillRun(t *testing.T) {
	change := adding("db/migrations/2.sql", "DROP TABLE orders;\n", "src/cart.ts", cart)
	want(t, run(t, change, review.Options{}), "incomplete, high db/migrations/2.sql:1, 2 unread")
	off := run(t, change, review.Options{ModelOff: true})
	if want(t, off, "complete, high db/migrations/2.sql:1"); off.Judged || len(off.Reviewed) > 0 {
		t.Error("nothing judged the code")
	}
}

func TestAWhollySkippedDiffCallsNoModel(t *testing.T) {
	model := scripted(nil, nil)
	result := run(t, adding("go.sum", "a v1\n"), review.Options{Model: model})
	if want(t, result, "complete"); !result.Empty || result.Judged || len(model.requests) > 0 {
		t.Errorf("empty %t, judged %t, %d calls", result.Empty, result.Judged, len(model.requests))
	}
	mentions(t, result, `"gaps":[],"findings":[],"dropped":[]`, `"unread":[],"criteria":[],"documentation":[],"fixed":[],"dismissed":[],"notes":[]`, "lock file")
}

func TestASecretIsNeverRepeated(t *testing.T) {
	secret := "ghp_" + "Zq7Lm2XcV9bN4kP8" + "tR1wY6uH3jD5fG0sA2eK"
	line := "export const token = '" + secret + "';"
	change := adding("src/cart.ts", cart, "src/client.ts", line, "gen/client.ts", line)
	leaky, lost := fraction(), fraction()
	leaky.Claim, leaky.Replacement = "It sends "+secret, new("return '"+secret+"';")
	lost.Quote, lost.Claim = "send("+secret+")", secret
	model := scripted(saying(claiming(leaky, lost)), saying(strings.Replace(verifierSays("unsettled", "high"), "caller", secret, 1)))
	result := run(t, change, review.Options{Model: model, Policy: ignoring("gen/")})
	want(t, result, "complete, critical src/client.ts:1, high src/cart.ts:3, 1 dropped")
	mentions(t, result.Notes, "gen/client.ts")
	prepared, err := review.Prepare(t.Context(), change, review.Options{Policy: policy.Default()}, 0)
	if err != nil {
		t.Fatal(err)
	}
	omits(t, []any{result, result.Change.Files, model.requests, prepared, run(t, change, answering(leaky, lost))}, secret)
}

func TestAnAgentsAnswerIsChecked(t *testing.T) {
	change := adding("src/cart.ts", cart, "src/tax.ts", "tax();\n", "gen/api.ts", "api();\n")
	claim := func(path string, severity finding.Severity) []finding.Claim {
		return []finding.Claim{{Path: path, Quote: "api();", Severity: severity, Claim: "It leaks.", Failure: "Always."}}
	}
	both := &[]string{"./src/cart.ts", "src/tax.ts"}
	for name, test := range map[string]struct {
		answer     finding.Answer
		strict     bool
		want, says string
	}{
		"grounded":         {finding.Answer{Findings: []finding.Claim{fraction(), fraction()}}, false, "complete, high src/cart.ts:3", `"source":"agent"`},
		"misquoted":        {finding.Answer{Findings: claim("src/cart.ts", finding.High)}, false, "incomplete, 1 dropped", "): It leaks."},
		"misquoted, minor": {finding.Answer{Findings: claim("src/cart.ts", finding.Minor)}, false, "complete, 1 dropped", ""},
		"ignored path":     {finding.Answer{Findings: claim("gen/api.ts", finding.Critical)}, false, "complete, 1 dropped", "ignored"},
		"another diff":     {finding.Answer{DiffID: "0123", Read: both}, false, "incomplete, 2 unread", "0123"},
		"a file unread":    {finding.Answer{Read: &[]string{"src/cart.ts"}}, false, "incomplete, 1 unread", "src/tax.ts"},
		"strict":           {finding.Answer{DiffID: change.ID(), Read: both}, true, "complete", ""},
		"strict, no id":    {finding.Answer{Read: both}, true, "incomplete, 2 unread", "no diff_id"},
		"strict, no list":  {finding.Answer{DiffID: change.ID()}, true, "incomplete, 2 unread", "under read"},
	} {
		t.Run(name, func(t *testing.T) {
			result := run(t, change, review.Options{Policy: ignoring("gen/"), Answer: &test.answer, Strict: test.strict})
			want(t, result, test.want)
			mentions(t, result, test.says)
		})
	}
}

func TestSuggestionsAreCappedAndInventNoReason(t *testing.T) {
	change := adding("src/cart.ts", "// We poll because the\n// proxy drops sockets.\n"+cart)
	stale := fraction()
	stale.Lens = finding.Docs
	options := answering(stale)
	options.Answer.Suggestions = []finding.Suggestion{
		{Subject: "Polling", Rationale: "because the proxy drops sockets"}, {Subject: "polling"},
		{Subject: "Cents", Rationale: "Floats lose precision."}, {Subject: "Third"},
	}
	result := run(t, change, options)
	mentions(t, result.Documentation, "proxy drops", `"id":"D2","subject":"Cents","where":"","why":"","rationale":"not stated"}]`)

	options.Policy = policy.Default()
	options.Policy.Review.Documentation.Enabled = false
	result = run(t, change, options)
	want(t, result, "complete, 1 dropped")
	mentions(t, result, `"documentation":[]`, "lens is off")
}

func TestPrepare(t *testing.T) {
	change := adding("src/cart.ts", cart, "src/a.ts", bulk("a"), "src/b.ts", bulk("b"), "go.sum", "a\n")
	change.Criteria = []diff.Criterion{{ID: "C1", Text: "Discounts apply."}}
	options := review.Options{Policy: policy.Default(), Phrases: []string{"Verdict"}, Prior: review.Prior{Open: run(t, change, answering(fraction())).Findings}}
	options.Policy.Review.Language, options.Policy.Review.ExtraFocus = "es", []string{"Queries name the tenant."}
	prepared, err := review.Prepare(t.Context(), change, options, 2)
	if err != nil {
		t.Fatal(err)
	}
	mentions(t, prepared, `"bundle_count":2,"bundles":[{"number":2,"paths":["src/b.ts","src/cart.ts"]`, "go.sum", "C1: Discounts apply.")
	mentions(t, prepared.Instructions, change.ID(), "## Verify", "--findings FILE", options.Prior.Open[0].ID, "Queries name the tenant.", "- Verdict", "`tested`")
	for _, number := range []int{-1, 3} {
		if _, err := review.Prepare(t.Context(), change, options, number); err == nil || !strings.Contains(err.Error(), "has 2 bundles") {
			t.Errorf("bundle %d: got %v", number, err)
		}
	}
}

func governance(t *testing.T) *policy.Policy {
	t.Helper()
	config, err := policy.Load(policy.Sources{Config: &policy.File{Name: "test.yml", Text: "extends: [governance]\n"}})
	if err != nil {
		t.Fatal(err)
	}
	return config
}

func TestASecretInANonCodeFileFailsUntilItIsRemoved(t *testing.T) {
	options := review.Options{Policy: governance(t), ModelOff: true}
	leak := adding("config/live.yaml", "token: ghp_"+"x7Kq2Lm9Zt4Rv8Bn1Cd6Fg3Hj5Ps0Wy2AeUi\n")
	first := run(t, leak, options)
	want(t, first, "complete, critical config/live.yaml:1")
	if !first.Failed() || first.Empty {
		t.Errorf("failed: %t, empty: %t", first.Failed(), first.Empty)
	}
	options.Prior = after(first)
	want(t, run(t, leak, options), "complete, critical config/live.yaml:1 earlier")
	want(t, run(t, adding("config/live.yaml", "token_file: /run/token\n"), options), "complete, 1 fixed")
}

func TestAFailedCriterionFailsOnlyAReviewThatDecides(t *testing.T) {
	change := adding("src/cart.ts", cart)
	change.Criteria = []diff.Criterion{{ID: "C1", Text: "Totals are rounded."}}
	options := review.Options{Answer: &finding.Answer{Criteria: []finding.Criterion{{ID: "C1", Status: "fail", Evidence: "Nothing rounds."}}}}
	if run(t, change, options).Failed() {
		t.Error("it failed by default")
	}
	if options.Policy = governance(t); !run(t, change, options).Failed() {
		t.Error("it passed under governance")
	}
}

func TestAnAgentsClaimsAreNotCheckedPastTheDeadline(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), 0)
	defer cancel()
	options := answering(fraction())
	options.Policy = policy.Default()
	result, err := review.Run(ctx, adding("src/cart.ts", cart), options)
	if err != nil || result.Complete {
		t.Errorf("got %s, %v", asJSON(result), err)
	}
}
