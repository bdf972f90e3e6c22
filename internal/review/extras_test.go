package review_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pullgate/internal/diff"
	"pullgate/internal/finding"
	"pullgate/internal/policy"
	"pullgate/internal/review"
	"pullgate/internal/review/linter"
)

func TestRemarksAreGroundedRankedAndCapped(t *testing.T) {
	remark := func(quote, claim string, likelihood float64) finding.Remark {
		return finding.Remark{Path: "src/cart.ts", Quote: quote, Claim: claim, Likelihood: likelihood}
	}
	options := answering(fraction())
	options.Answer.Remarks = []finding.Remark{
		remark("const gross", "Unlikely.", 0.1),
		remark("const gross", "Third.", 0.3),
		remark("not in the file", "Invented.", 0.9),
		remark(fraction().Quote, "The percentage looks like a fraction.", 0.9),
		remark("export function", "Second.", 0),
		remark("sum(items)", "First.", 0.8),
	}
	for most, claims := range map[int][]string{5: {"First.", "Second.", "Third."}, 1: {"First."}, 0: nil} {
		options.Policy = policy.Default()
		options.Policy.Review.MaxRemarks = most
		result := run(t, adding("src/cart.ts", cart), options)
		want(t, result, "complete, high src/cart.ts:3")
		var got []string
		for _, each := range result.Remarks {
			got = append(got, each.Claim)
		}
		if !slices.Equal(got, claims) {
			t.Errorf("at most %d: got %q, want %q", most, got, claims)
		}
	}
}

func TestAModelsWalkthroughSurvivesAPushToOneFile(t *testing.T) {
	var files []string
	for i := range 8 {
		files = append(files, fmt.Sprintf("src/f%d.ts", i), "export {};\n")
	}
	first := run(t, adding(files...), review.Options{Model: scripted(saying(`{"findings": [], "remarks": "malformed", "walkthrough": {
		"summary": "Adds carts.", "groups": [{"title": "The core", "paths": ["src/f0.ts", "src/f1.ts"]}],
		"focus": [{"path": "src/f0.ts", "why": "Outdated."}, {"path": "src/f1.ts", "why": "Rounding."}]}}`), nil)})
	files[1] = "export default 1;\n"
	prior := after(first)
	prior.Outline = first.Outline
	second := run(t, adding(files...), review.Options{Prior: prior, Model: scripted(saying(`{"findings": [], "walkthrough": "Changes f0."}`), nil)})

	mentions(t, second.Walkthrough, "Adds carts.", "The core", "Rounding.", "A model read all 8 files.")
	omits(t, second.Walkthrough, "Outdated.")
}

func TestAFailedJobsLogReachesTheBriefAndNamesItsCause(t *testing.T) {
	token := "ghp_" + "x7Kq2Lm9Zt4Rv8Bn1Cd6Fg3Hj5Ps0Wy2AeUi"
	change := adding("web/src/cart.ts", cart)
	change.CI = diff.CI{Passed: []string{"lint"}, Failed: []diff.FailedJob{
		{Name: "build", Log: strings.Repeat("installing\n", 500) + "2026-03-02T12:00:00.1Z using " + token +
			"\n\x1b[31msrc/cart.ts(2,17): error: Cannot find name 'sum'.\n##[error]Exit code 2.\nCleaning up"},
		{Name: "e2e", Log: "other.ts:2: timed out"},
		{Name: "unit"},
	}}
	prepared, err := review.Prepare(t.Context(), change, review.Options{Policy: policy.Default()}, 0)
	if err != nil {
		t.Fatal(err)
	}
	mentions(t, prepared.Shared, "lint", "Cannot find name", "unit")
	for _, noise := range []string{token, "Cleaning up", "2026-03-02", "[31m"} {
		omits(t, prepared.Shared, noise)
	}

	result := run(t, change, review.Options{Answer: &finding.Answer{Causes: []finding.Cause{
		{Job: "e2e", Path: "web/src/cart.ts", Quote: "not in the file", Reason: "Invented."},
		{Job: "unit", Path: "web/src/cart.ts", Quote: fraction().Quote, Reason: "The total is negative."},
	}}})
	var got []string
	for _, cause := range result.CI {
		got = append(got, fmt.Sprint(cause.Job, ":", cause.Line))
	}
	if !slices.Equal(got, []string{"build:2", "unit:3"}) {
		t.Errorf("got %q", got)
	}
}

func TestALintersResultMustBeInTheChangedFileItself(t *testing.T) {
	change := adding("src/cart.ts", cart)
	change.Head.(diff.MemoryTree)["old/src/cart.ts"] = cart
	at := func(path string, line int) linter.Result {
		return linter.Result{Tool: "lint", Rule: "R", Message: "The same words on every line.", Path: path, Line: line, EndLine: line}
	}
	options := review.Options{ModelOff: true, Linters: linter.Report{Tools: []string{"lint"}, Results: []linter.Result{
		at("./src/cart.ts", 1), at(`C:\shop\src\cart.ts`, 2), at("/shop/old/src/cart.ts", 3), at("src/cart.ts", 99),
	}}}
	first := run(t, change, options)
	want(t, first, "complete, minor src/cart.ts:1, minor src/cart.ts:2")

	options.Prior, options.Linters.Results = after(first), []linter.Result{at("src/cart.ts", 2), at("src/cart.ts", 3)}
	want(t, run(t, change, options), "complete, minor src/cart.ts:2 earlier, minor src/cart.ts:3, 1 fixed")
	options.Linters.Unfinished = []string{"lint"}
	want(t, run(t, change, options), "incomplete, minor src/cart.ts:1 earlier, minor src/cart.ts:2 earlier, minor src/cart.ts:3")
}

func TestTwoRulesOnOneLineAreTwoFindings(t *testing.T) {
	result := func(rule, message string) linter.Result {
		return linter.Result{Tool: "lint", Rule: rule, Message: message, Path: "a.py", Line: 1, EndLine: 1}
	}
	sorting, unused := result("I001", "Import block is unsorted"), result("F401", "os is imported but unused")
	options := review.Options{ModelOff: true, Linters: linter.Report{Tools: []string{"lint"}, Results: []linter.Result{sorting, unused, unused}}}
	first := run(t, adding("a.py", "import os\n"), options)
	want(t, first, "complete, minor a.py:1, minor a.py:1")

	options.Prior, options.Linters.Results = after(first), []linter.Result{unused}
	second := run(t, adding("a.py", "import os\n"), options)
	want(t, second, "complete, minor a.py:1 earlier, 1 fixed")
	mentions(t, second.Findings, "F401")
}
