package review_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"pullgate/internal/diff"
	"pullgate/internal/llm"
	"pullgate/internal/policy"
	"pullgate/internal/review"
)

func TestTheVerifierDecidesWhatStays(t *testing.T) {
	for name, test := range map[string]struct {
		verify     reply
		want, says string
	}{
		"upheld":         {saying(verifierSays("upheld", "high")), "complete, high src/cart.ts:3", `"source":"model"`},
		"lowered":        {saying("So:\n```json\n" + verifierSays("upheld", "minor") + "\n```"), "complete, minor src/cart.ts:3", ""},
		"never raised":   {saying(verifierSays("upheld", "critical")), "complete, high src/cart.ts:3", ""},
		"refuted":        {saying(verifierSays("refuted", "high")), "complete, 1 dropped", "refuted: The caller divides."},
		"needs running":  {saying(verifierSays("unsettled", "high")), "complete, high src/cart.ts:3", `"unsettled":"Only running it can tell. The caller divides."`},
		"restated":       {saying(claiming(fraction())), "complete, high src/cart.ts:3", ""},
		"lone duplicate": {saying(verifierSays("duplicate", "high")), "incomplete, high src/cart.ts:3", "It was not verified"},
		"no verdict":     {saying(`{"verdicts":[]}`), "incomplete, high src/cart.ts:3", "It was not verified"},
		"out of budget":  {stopping(llm.Done, llm.ErrBudget), "incomplete, high src/cart.ts:3", "budget"},
	} {
		t.Run(name, func(t *testing.T) {
			model := scripted(saying(claiming(fraction())), test.verify)
			result := run(t, adding("src/cart.ts", cart), review.Options{Model: model})
			want(t, result, test.want)
			mentions(t, result, test.says)
			if verify := model.requests[1]; len(verify.Messages) != 1 || asJSON(verify.System) != asJSON(model.requests[0].System) {
				t.Error("the verifier needs a conversation of its own, after the same cached brief")
			}
		})
	}
}

// As in github.com/The-PR-Agent/pr-agent/issues/2522 and github.com/The-PR-Agent/pr-agent/issues/1623.
func TestAnAnswerThatIsNotOneNeverLooksClean(t *testing.T) {
	for name, test := range map[string]struct {
		find  reply
		calls int
	}{
		"empty":     {saying(""), 2},
		"prose":     {saying("Looks good to me."), 2},
		"malformed": {stopping(llm.Malformed, nil), 2},
		"cut off":   {stopping(llm.Truncated, nil), 1},
		"refused":   {stopping(llm.Refused, nil), 1},
		"unknown":   {stopping(llm.StopUnknown, nil), 1},
		"budget":    {stopping(llm.Done, llm.ErrBudget), 1},
	} {
		t.Run(name, func(t *testing.T) {
			model := scripted(test.find, nil)
			result := run(t, adding("src/cart.ts", cart), review.Options{Model: model})
			want(t, result, "incomplete, 1 unread")
			if len(model.requests) != test.calls || result.Judged || len(result.Reviewed) > 0 {
				t.Errorf("%d calls, judged %t, reviewed %v", len(model.requests), result.Judged, result.Reviewed)
			}
		})
	}
}

// As in github.com/The-PR-Agent/pr-agent/issues/1623.
func TestAnUnparseableAnswerIsRepairedOnce(t *testing.T) {
	model := scripted(saying("The percentage looks off.", claiming(fraction())), saying(verifierSays("upheld", "high")))
	want(t, run(t, adding("src/cart.ts", cart), review.Options{Model: model}), "complete, high src/cart.ts:3")
}

// As in github.com/thiagomiranda3/Getman/pull/55.
func TestALargeDiffIsSplitAndWhatTheBudgetMissedIsListed(t *testing.T) {
	model := scripted(func(ctx context.Context, request llm.Request) (llm.Response, error) {
		if strings.Contains(request.System[1].Text, "src/z.ts") {
			return llm.Response{}, llm.ErrBudget
		}
		return saying(noFindings)(ctx, request)
	}, nil)
	result := run(t, adding("src/a.ts", bulk("a"), "src/b.ts", bulk("b"), "src/z.ts", bulk("z")+bulk("z")), review.Options{Model: model})
	want(t, result, "incomplete, 1 unread")
	mentions(t, result.Unread, "src/z.ts", "budget")
	if len(model.requests) != 4 || len(result.Reviewed) != 2 {
		t.Errorf("%d calls, reviewed %v", len(model.requests), result.Reviewed)
	}
}

func TestADeadlineGivesWhatWasFoundAndCancellingAnError(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		hang := func(ctx context.Context, _ llm.Request) (llm.Response, error) {
			<-ctx.Done()
			return llm.Response{}, ctx.Err()
		}
		options := review.Options{Policy: policy.Default(), Model: scripted(saying(claiming(fraction())), hang)}
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		for _, outline := range []string{"incomplete, high src/cart.ts:3", "incomplete, 1 unread"} {
			result, err := review.Run(ctx, adding("src/cart.ts", cart), options)
			if err != nil {
				t.Fatal(err)
			}
			want(t, result, outline)
			mentions(t, result.Gaps, "time ran out")
		}
		ctx, cancel = context.WithCancel(t.Context())
		time.AfterFunc(time.Second, cancel)
		if _, err := review.Run(ctx, adding("src/cart.ts", cart), options); !errors.Is(err, context.Canceled) {
			t.Errorf("got %v", err)
		}
	})
}

func calling(calls ...llm.ToolCall) llm.Response {
	return llm.Response{Stop: llm.ToolUse, Message: llm.Message{Role: llm.Assistant, ToolCalls: calls}}
}

func TestToolsSeeOnlyTheTree(t *testing.T) {
	change := adding("src/cart.ts", cart)
	change.Head.(diff.MemoryTree)["src/lib/sum.ts"] = "// Adds.\nexport const sum = add;\n"
	for _, test := range []struct{ tool, input, says string }{
		{"read", `{"path":"./src/lib/sum.ts","line":2}`, `2  export const sum = add;`},
		{"read", `{"path":"../elsewhere.ts"}`, `"Failed":true`},
		{"read", `{"path":7}`, "schema"},
		{"grep", `{"pattern":"const s.m","path":"*.ts"}`, "src/lib/sum.ts:2: export"},
		{"grep", `{"pattern":"sum","path":"docs"}`, "Nothing found."},
		{"grep", `{"pattern":"("}`, "not a regular expression"},
		{"list", `{"path":"src/"}`, `\ncart.ts\nlib/\n`},
		{"list", `{}`, `\nsrc/\n`},
		{"write", `{}`, "no tool"},
	} {
		model := scripted(func(ctx context.Context, request llm.Request) (llm.Response, error) {
			if len(request.Messages) == 1 {
				return calling(llm.ToolCall{ID: "1", Name: test.tool, Input: []byte(test.input)}), nil
			}
			return saying(noFindings)(ctx, request)
		}, nil)
		want(t, run(t, change, review.Options{Model: model}), "complete")
		mentions(t, model.requests[1].Messages[2].ToolResults, test.says)
	}
}

func TestToolsAreBounded(t *testing.T) {
	model := scripted(func(context.Context, llm.Request) (llm.Response, error) {
		read := llm.ToolCall{Name: "read", Input: []byte(`{"path":"src/a.ts"}`)}
		return calling(read, read, read, read, read), nil
	}, nil)
	want(t, run(t, adding("src/a.ts", bulk("a")), review.Options{Model: model}), "incomplete, 1 unread")
	last := model.requests[len(model.requests)-1]
	if size := len(asJSON(last.Messages[1:])); len(model.requests) > 20 || size > 400_000 {
		t.Errorf("%d calls, with %d bytes of results", len(model.requests), size)
	}
	model = scripted(saying(noFindings), nil)
	model.noTools = true
	if run(t, adding("src/cart.ts", cart), review.Options{Model: model}); model.requests[0].Tools != nil {
		t.Error("a model that uses no tools got some")
	}
}

func TestAnAgentRunsBoundedToolsItself(t *testing.T) {
	var results []llm.ToolResult
	model := scripted(func(ctx context.Context, request llm.Request) (llm.Response, error) {
		for range 1000 {
			results = append(results, request.RunTool(ctx, llm.ToolCall{Name: "read", Input: []byte(`{"path":"src/cart.ts"}`)}))
		}
		return saying(noFindings)(ctx, request)
	}, nil)
	want(t, run(t, adding("src/cart.ts", cart), review.Options{Model: model}), "complete")
	mentions(t, results[100], "const gross")
	mentions(t, results[999], "no more tool calls")
}

func TestCriteria(t *testing.T) {
	change := adding("src/cart.ts", cart)
	change.Criteria = []diff.Criterion{{ID: "C1", Text: "Discounts apply."}, {ID: "C2", Text: "Tax applies."}, {ID: "C3", Text: "It is quick."}}
	model := scripted(saying(noFindings), nil)
	want(t, run(t, change, review.Options{Model: model}), "incomplete")

	model.replies["criteria"] = saying(`{"criteria":[
		{"id":"C1","status":"pass","evidence":"total subtracts it.","tested":false,"path":"src/cart.ts","quote":"const gross = sum(items);"},
		{"id":"C2","status":"fail","evidence":"No tax.","tested":false,"path":"","quote":""}]}`)
	first := run(t, change, review.Options{Model: model})
	want(t, first, "complete, high :0, high src/cart.ts:2")
	mentions(t, first.Criteria, `"pass","evidence":"total`, `"fail"`, `"It is quick.","status":"unclear"`)

	again := run(t, change, review.Options{Prior: after(first)})
	want(t, again, "complete, high :0 earlier, high src/cart.ts:2 earlier")
	mentions(t, again.Criteria, asJSON(first.Criteria))

	tested := adding("src/cart.ts", cart, "src/cart.test.ts", "test('discount', check);\n")
	tested.Criteria = change.Criteria
	model.replies["criteria"] = saying(`{"criteria":[{"id":"C1","status":"pass","evidence":"Tested.","tested":true}]}`)
	want(t, run(t, tested, review.Options{Model: model, Prior: after(first)}), "complete, high :0 earlier, 1 fixed")

	reworded := change
	reworded.Criteria = []diff.Criterion{change.Criteria[0], {ID: "C2", Text: "Sales tax applies."}}
	model.replies["criteria"] = saying(`{"criteria":[{"id":"C2","status":"pass","evidence":"Reworded.","tested":true}]}`)
	model.replies["verdicts"] = saying(verifierSays("upheld", "high"))
	want(t, run(t, reworded, review.Options{Model: model, Prior: after(first)}), "complete, high src/cart.ts:2 earlier, 1 fixed")
}

func TestCriteriaAreJudgedAgainWhenAFileLeavesTheChange(t *testing.T) {
	tested, untested := adding("src/cart.ts", cart, "src/cart.test.ts", "test('discount', check);\n"), adding("src/cart.ts", cart)
	tested.Criteria = []diff.Criterion{{ID: "C1", Text: "Discounts apply."}}
	untested.Criteria = tested.Criteria
	model := scripted(saying(noFindings), nil)
	model.replies["criteria"] = saying(`{"criteria":[{"id":"C1","status":"pass","evidence":"It subtracts.","tested":true}]}`)
	prior := after(run(t, tested, review.Options{Model: model}))
	model.replies["criteria"] = saying(`{"criteria":[{"id":"C1","status":"pass","evidence":"It subtracts.","tested":false}]}`)
	want(t, run(t, untested, review.Options{Model: model, Prior: prior}), "complete, high :0")
}

func TestHeadingsAreTranslatedOrTheFallBackIsDisclosed(t *testing.T) {
	model, config := scripted(saying(noFindings), nil), policy.Default()
	config.Review.Language = "es"
	options := review.Options{Policy: config, Model: model, Phrases: []string{"Verdict"}}
	result := run(t, adding("src/cart.ts", cart), options)
	want(t, result, "complete")
	mentions(t, result.Notes, "in English")

	model.replies["phrases"] = saying(`{"phrases":[{"english":"Verdict","translation":"Veredicto"},{"english":"high","translation":"alta"}]}`)
	result = run(t, adding("src/cart.ts", cart), options)
	mentions(t, []any{result.Translations, result.Notes}, `[{"Verdict":"Veredicto"},[]]`)
}

func TestOnlyWholeAnswersAreWorthCaching(t *testing.T) {
	change := adding("src/cart.ts", cart)
	change.Criteria = []diff.Criterion{{ID: "C1", Text: "Discounts apply."}}
	met := `{"criteria":[{"id":"c1","status":"pass","evidence":"It subtracts."}]}`
	model := scripted(saying(claiming(fraction())), saying(verifierSays("upheld", "high")))
	model.replies["criteria"] = saying(met)
	run(t, change, review.Options{Model: model})

	for pass, answers := range map[string]map[string]bool{
		"findings": {noFindings: true, `{"findings":[],"read":[]}`: false},
		"verdicts": {verifierSays("Refuted", "high"): true, verifierSays("maybe", "high"): false, `{"verdicts":[]}`: false},
		"criteria": {met: true, `{"criteria":[]}`: false},
	} {
		request := model.requests[slices.IndexFunc(model.requests, func(each llm.Request) bool { return strings.Contains(string(each.Schema), `"`+pass+`"`) })]
		for text, whole := range answers {
			if request.Accept(llm.Response{Message: llm.Message{Text: text}}) != whole {
				t.Errorf("%s: want it cached: %v", text, whole)
			}
		}
	}
}

func TestADraftDoesNotStandInForAVerdictThatWasCutOff(t *testing.T) {
	final := verifierSays("upheld", "high")
	model := scripted(saying(claiming(fraction())), saying(verifierSays("refuted", "high")+"\nNo, the caller does not divide.\n"+final[:len(final)/2]))
	want(t, run(t, adding("src/cart.ts", cart), review.Options{Model: model}), "incomplete, high src/cart.ts:3")
}
