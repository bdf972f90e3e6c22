package review_test

import (
	"context"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"pullgate/internal/backend/model"
	"pullgate/internal/diff"
	fake "pullgate/internal/fake/model"
	"pullgate/internal/finding"
	"pullgate/internal/llm"
	"pullgate/internal/policy"
	"pullgate/internal/review"
)

// featureChange adds 39 lines to each of its files of 100 lines, and has acceptance criteria.
func featureChange(files int) diff.Change {
	head := diff.MemoryTree{}
	base := diff.MemoryTree{"AGENTS.md": strings.Repeat("- Keep money in integer cents, and round only when it is shown.\n", 100)}
	change := diff.Change{Head: head, Base: base, Criteria: []diff.Criterion{{ID: "C1", Text: "Rates apply."}}}
	for n := range files {
		path, hunk := fmt.Sprintf("src/area%d/module%d.ts", n/7, n), diff.Hunk{OldStart: 1, NewStart: 1}
		for i := 1; i <= 100; i++ {
			line := diff.Line{Op: diff.Add, New: i, Text: fmt.Sprintf("    sum%d += rate(order.lines, taxes, %d);", n, i)}
			if i <= 61 {
				line.Op, line.Old = diff.Context, i
				base[path] += line.Text + "\n"
			}
			head[path] += line.Text + "\n"
			hunk.Lines = append(hunk.Lines, line)
		}
		change.Files = append(change.Files, diff.File{Path: path, Change: "MODIFIED", Hunks: []diff.Hunk{hunk}})
	}
	return change
}

// typicalReviewer reads two files in each of its tool turns, and finds one defect in each bundle.
// Its output counts include thinking.
func typicalReviewer(toolTurns int) func(fake.Call) fake.Reply {
	module := regexp.MustCompile(`src/area\d+/module(\d+)\.ts`)
	return func(call fake.Call) fake.Reply {
		answer := func(tokens int, text string) fake.Reply {
			if tokens > call.MaxTokens {
				return fake.Reply{Stop: "max_tokens", Usage: llm.Usage{Output: call.MaxTokens}}
			}
			return fake.Reply{Text: text, Usage: llm.Usage{Output: tokens}}
		}
		switch told := len(call.Messages) > 1 && call.Messages[len(call.Messages)-1].Text != ""; {
		case call.Asks("verdicts"):
			return answer(2000, `{"verdicts":[{"id":"F1","verdict":"upheld"}]}`)
		case call.Asks("criteria"):
			return answer(2000, `{"criteria":[{"id":"C1","status":"pass","evidence":"Each order is rated.","tested":true}]}`)
		case len(call.Messages) < 2*toolTurns && !told:
			read := llm.ToolCall{Name: "read", Input: []byte(`{"path":"src/area0/module0.ts","line":1}`)}
			return fake.Reply{ToolCalls: []llm.ToolCall{read, read}, Usage: llm.Usage{Output: 700}}
		}
		files := module.FindAllStringSubmatch(call.System, -1)
		last := files[len(files)-1]
		return answer(3600, fmt.Sprintf(`{"findings":[{"path":%q,"quote":"sum%s += rate(order.lines, taxes, 100);","severity":"high","lens":"correctness",
			"claim":"The last rate is added twice.","failure":"The sum is too high.","fix":"Remove it."}]}`, last[0], last[1]))
	}
}

// simulate reviews a change with the default model, budget and time limit, on a
// fake clock. The model starts after two seconds and writes 60 tokens a second.
func simulate(t *testing.T, change diff.Change, answer func(fake.Call) fake.Reply) (result *review.Result, spent llm.Spent) {
	t.Helper()
	server := fake.New(fake.World{Answer: answer, PromptCache: true, Latency: func(usage llm.Usage) time.Duration {
		return 2*time.Second + time.Duration(usage.Output)*time.Second/60
	}})
	for _, variable := range server.Env() {
		name, value, _ := strings.Cut(variable, "=")
		t.Setenv(name, value)
	}
	network := http.DefaultTransport
	http.DefaultTransport = server
	defer func() { http.DefaultTransport = network }()
	var took time.Duration
	synctest.Test(t, func(t *testing.T) {
		meter, err := model.Open("sonnet", model.Options{BudgetUSD: model.DefaultBudgetUSD, NoCache: true})
		if err != nil {
			t.Fatal(err)
		}
		ctx, cancel := context.WithTimeout(t.Context(), 5*time.Minute)
		defer cancel()
		started := time.Now()
		if result, err = review.Run(ctx, change, review.Options{Model: meter, Policy: policy.Default()}); err != nil {
			t.Fatal(err)
		}
		spent, took = meter.Spent(), time.Since(started)
	})
	t.Logf("$%.2f in %s: %d findings, %d calls, %+v", *spent.CostUSD, took.Round(time.Second), len(result.Findings), spent.Calls, spent.Usage)
	return result, spent
}

func TestCostOfALargeChange(t *testing.T) {
	result, spent := simulate(t, featureChange(77), typicalReviewer(2))
	// Each bundle has one finding, and takes two tool turns, an answer and a verification. The criteria take one call.
	if !result.Complete || *spent.CostUSD > 1 || len(result.Findings) < 4 || spent.Calls != 4*len(result.Findings)+1 {
		t.Errorf("%d findings in %d calls, gaps: %v", len(result.Findings), spent.Calls, result.Gaps)
	}
}

func TestTheBudgetDecidesHowLongToolsAreUsed(t *testing.T) {
	small := featureChange(5)
	result, spent := simulate(t, small, typicalReviewer(100))
	if !result.Complete || spent.Calls < 12 || *spent.CostUSD > 1 {
		t.Errorf("a small change: %d calls, gaps: %v", spent.Calls, result.Gaps)
	}
	if result, _ := simulate(t, featureChange(77), typicalReviewer(100)); !result.Complete {
		t.Errorf("a large change: gaps: %v", result.Gaps)
	}
}

func TestABudgetThatRunsOutLeavesVerifiedFindings(t *testing.T) {
	result, spent := simulate(t, featureChange(300), typicalReviewer(2))
	verified := slices.DeleteFunc(result.Findings, func(each finding.Finding) bool { return each.Unsettled != "" })
	// How many depends on the order in which concurrent calls get the last of the budget.
	if result.Complete || len(verified) < 2 || *spent.CostUSD > 1 {
		t.Errorf("%d verified findings, gaps: %v", len(verified), result.Gaps)
	}
}
