package review_test

import (
	"context"
	"strings"
	"testing"

	"pullgate/internal/diff"
	"pullgate/internal/finding"
	"pullgate/internal/llm"
	"pullgate/internal/review"
)

// As in github.com/anthropics/claude-code/issues/76255.
func TestAPushIsReviewedButNothingIsReviewedTwice(t *testing.T) {
	prior := after(run(t, adding("src/cart.ts", cart), answering(fraction())))
	model := scripted(saying(noFindings), nil)
	same := run(t, adding("src/cart.ts", cart), review.Options{Model: model, Prior: prior})
	if want(t, same, "complete, high src/cart.ts:3 earlier"); len(model.requests) > 0 || !same.Judged {
		t.Errorf("%d calls, judged %t", len(model.requests), same.Judged)
	}
	pushed := adding("src/cart.ts", cart, "src/tax.ts", "export const rate = 19;\n")
	pushed.Commit = "beef"
	result := run(t, pushed, review.Options{Model: model, Prior: prior})
	want(t, result, "complete, high src/cart.ts:3 earlier")
	mentions(t, result, `"head":"beef"`, "1 file with no change")
	mentions(t, model.requests, "rate = 19")
	omits(t, model.requests, "gross")
	if len(result.Reviewed) != 2 {
		t.Errorf("reviewed %v", result.Reviewed)
	}
}

// As in github.com/The-PR-Agent/pr-agent/issues/2037.
func TestAFindingKeepsItsIdentityWhenItsLineMoves(t *testing.T) {
	prior := after(run(t, adding("src/cart.ts", cart), answering(fraction())))
	reworded := fraction()
	reworded.Claim = "The percentage is treated as a fraction of one."
	model := scripted(saying(claiming(reworded)), saying(verifierSays("upheld", "high")))
	result := run(t, adding("src/cart.ts", "// Totals.\n\n"+cart), review.Options{Model: model, Prior: prior})
	want(t, result, "complete, high src/cart.ts:5 earlier")
	mentions(t, result.Findings, prior.Open[0].ID, prior.Open[0].URL)
}

func TestAWorseDefectOnTheSameLineIsANewFinding(t *testing.T) {
	nit := fraction()
	nit.Severity, nit.Claim, nit.Failure, nit.Fix = finding.Minor, "Cents are not rounded.", "Half a cent stays.", "Round."
	options := answering(fraction())
	options.Prior = after(run(t, adding("src/cart.ts", cart), answering(nit)))
	result := run(t, adding("src/cart.ts", cart), options)
	if want(t, result, "complete, high src/cart.ts:3, minor src/cart.ts:3 earlier"); result.Findings[0].ID == result.Findings[1].ID {
		t.Error("two findings share an id")
	}
}

// As in github.com/kirodotdev/KiroCrew/pull/3656.
func TestADismissedFindingDoesNotReturnOnAnotherLine(t *testing.T) {
	prior := review.Prior{Dismissed: []finding.Dismissed{{Finding: run(t, adding("src/cart.ts", cart), answering(fraction())).Findings[0]}}}
	elsewhere := fraction()
	elsewhere.Quote = "export function total(items, percent) {"
	model := scripted(saying(claiming(elsewhere)), saying(verifierSays("upheld", "high")))
	result := run(t, adding("src/cart.ts", "// Totals.\n"+cart), review.Options{Model: model, Prior: prior})
	want(t, result, "complete, 1 dropped")
	mentions(t, result.Dropped, "dismissed")
	mentions(t, model.requests[0].Messages, "used as a fraction")
}

type unreadableTree struct{ diff.MemoryTree }

func (unreadableTree) Read(context.Context, string) (string, error) { return "", diff.ErrPartialTree }

func TestWhenAnEarlierFindingIsFixed(t *testing.T) {
	prior := after(run(t, adding("src/cart.ts", cart), answering(fraction())))
	guarded, withheld, unreadable := adding("src/cart.ts", "percent /= 100;\n"+cart), adding("src/cart.ts", "x\n"), adding("src/tax.ts", "x\n")
	withheld.Files[0].Hunks, withheld.Files[0].Unread = nil, true
	unreadable.Head = unreadableTree{}
	saysFixed := review.Options{Answer: &finding.Answer{Fixed: []string{prior.Open[0].ID}}}
	verifying := func(find reply, verdict string) review.Options {
		return review.Options{Model: scripted(find, saying(verifierSays(verdict, "high")))}
	}
	for name, test := range map[string]struct {
		change  diff.Change
		options review.Options
		want    string
	}{
		"its code is gone":      {adding("src/cart.ts", strings.Replace(cart, "percent;", "percent / 100;", 1)), answering(), "complete, 1 fixed"},
		"the verifier refutes":  {guarded, verifying(saying(noFindings), "refuted"), "complete, 1 fixed"},
		"the verifier upholds":  {guarded, verifying(saying(noFindings), "upheld"), "complete, high src/cart.ts:4 earlier"},
		"its file went unread":  {guarded, verifying(stopping(llm.Refused, nil), "refuted"), "incomplete, high src/cart.ts:4 earlier, 1 unread"},
		"the agent says so":     {guarded, saysFixed, "complete, 1 fixed"},
		"but nothing changed":   {adding("src/cart.ts", cart), saysFixed, "complete, high src/cart.ts:3 earlier"},
		"the agent is silent":   {guarded, answering(), "complete, high src/cart.ts:4 earlier"},
		"its patch is withheld": {withheld, saysFixed, "incomplete, high src/cart.ts:3 earlier, 1 unread"},
		"the tree lacks it":     {unreadable, answering(), "complete, high src/cart.ts:3 earlier"},
	} {
		t.Run(name, func(t *testing.T) {
			test.options.Prior = prior
			want(t, run(t, test.change, test.options), test.want)
		})
	}
	saysFixed.Prior = prior
	mentions(t, run(t, adding("src/cart.ts", cart), saysFixed).Notes, prior.Open[0].ID, "--full")
	omits(t, run(t, guarded, saysFixed).Notes, "--full")
}

func TestWhatAnotherBotRaisedIsLinked(t *testing.T) {
	for name, test := range map[string]struct {
		line         int
		claim, after string
	}{
		"the same":      {3, "Percentage is treated as a fraction", " earlier"},
		"another claim": {3, "Rename gross to subtotal", ""},
		"other lines":   {30, "Percentage is treated as a fraction", ""},
	} {
		t.Run(name, func(t *testing.T) {
			options := answering(fraction())
			options.Prior.Others = []finding.Finding{{Path: "src/cart.ts", Line: test.line, Claim: test.claim, URL: "https://example.com/bot"}}
			result := run(t, adding("src/cart.ts", cart), options)
			if want(t, result, "complete, high src/cart.ts:3"+test.after); (result.Findings[0].URL != "") != (test.after != "") {
				t.Errorf("its URL is %q", result.Findings[0].URL)
			}
		})
	}
}

func TestRewordedCodeThatNobodyReadFixesNothing(t *testing.T) {
	prior := after(run(t, adding("src/cart.ts", cart+"<<<<<<< HEAD\na\n=======\nb\n>>>>>>> topic\n"), answering(fraction())))
	reworded := adding("src/cart.ts", strings.Replace(cart, "gross * percent", "percent * gross", 1))
	for _, options := range []review.Options{{}, {Model: scripted(saying("Fine."), nil)}, {Answer: &finding.Answer{Read: &[]string{}}}} {
		options.Prior = prior
		want(t, run(t, reworded, options), "incomplete, high src/cart.ts:3 earlier, 1 fixed, 1 unread")
	}
	want(t, run(t, reworded, review.Options{Prior: prior, Answer: &finding.Answer{}}), "complete, 2 fixed")
}

func TestSilenceSettlesNoCriterion(t *testing.T) {
	change, pushed := adding("src/cart.ts", cart), adding("src/cart.ts", cart, "src/tax.ts", "export {};\n")
	change.Criteria = []diff.Criterion{{ID: "C1", Text: "Tax applies."}}
	pushed.Criteria = change.Criteria
	model := scripted(saying(noFindings), nil)
	model.replies["criteria"] = saying(`{"criteria":[{"id":"C1","status":"fail","evidence":"No tax."}]}`)

	failed := run(t, change, review.Options{Model: model, Prior: after(run(t, change, answering()))})
	mentions(t, failed.Criteria, `"fail"`)
	for _, options := range []review.Options{answering(), {ModelOff: true}} {
		options.Prior = after(failed)
		mentions(t, run(t, pushed, options).Criteria, `"fail"`)
	}
}

func TestWhatAnAuthorDismissedAsMinorReturnsIfItBlocks(t *testing.T) {
	earlier := run(t, adding("src/cart.ts", cart), answering(fraction())).Findings[0]
	earlier.Severity = finding.Minor
	for onlyMinor, wanted := range map[bool]string{false: "complete, 1 dropped", true: "complete, high src/cart.ts:3 earlier"} {
		options := answering(fraction())
		options.Prior.Dismissed = []finding.Dismissed{{Finding: earlier, Dismissal: finding.Dismissal{OnlyMinor: onlyMinor}}}
		result := run(t, adding("src/cart.ts", cart), options)
		if want(t, result, wanted); len(result.Dismissed)+len(result.Findings) != 1 {
			t.Errorf("it should be listed once: %+v", result.Dismissed)
		}
	}
}
