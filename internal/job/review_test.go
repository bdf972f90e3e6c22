package job_test

import (
	"encoding/json"
	"errors"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"pullgate/internal/apply"
	fake "pullgate/internal/fake/github"
	"pullgate/internal/fake/model"
	reviewjob "pullgate/internal/job/review"
	"pullgate/internal/llm"
	"pullgate/internal/render"
	"pullgate/internal/source"
)

const (
	discounting = "export function total(gross, percent) {\n  return gross - gross * percent;\n}\n"
	fractional  = `{"findings": [{"path": "src/cart.ts", "quote": "return gross - gross * percent;", "severity": "high", "lens": "correctness",
		"claim": "The percentage is used as a fraction.", "failure": "total(10, 20) returns -190.", "fix": "Divide it by 100."}]}`
)

// A reviewRig is a pull request with a defect, on a fake GitHub, and a fake model to review it.
type reviewRig struct {
	*checkout
	github  *fake.Server
	model   *model.Server
	options reviewjob.Options
}

// onBothProviders runs a test with each kind of API.
func onBothProviders(t *testing.T, test func(t *testing.T, name string)) {
	for _, name := range []string{"sonnet", "openai:small"} {
		t.Run(name, func(t *testing.T) { test(t, name) })
	}
}

func newReviewRig(t *testing.T, name string, answer func(model.Call) model.Reply) *reviewRig {
	b := &reviewRig{checkout: emptyCheckout(t), model: model.Start(t, model.World{Answer: answer})}
	world := fake.With(&fake.Pull{Reviews: []fake.Review{}, Files: []fake.File{
		{Path: "src/cart.ts", Content: discounting}, {Path: "web/banner.ts", Content: "export const banner = 'Sale';\n"},
	}})
	world.Files = texts{"settings/rates.txt": "Rates are whole numbers.\n"}
	b.github = b.serve(world)
	for _, variable := range b.model.Env() {
		name, value, _ := strings.Cut(variable, "=")
		t.Setenv(name, value)
	}
	b.options = reviewjob.Options{Scope: source.Scope{Pull: "1"}, ModelOptions: reviewjob.ModelOptions{Model: name, Price: "2/10", BudgetUSD: reviewjob.DefaultBudgetUSD}}
	return b
}

// careful looks a file up before it finds the defect, and then upholds it.
func careful(call model.Call) model.Reply {
	switch {
	case call.Asks("verdicts"):
		return model.Reply{Text: `{"verdicts": [{"id": "F1", "reason": "Rates are whole.", "verdict": "upheld", "severity": "high"}]}`}
	case !strings.Contains(call.System, "gross * percent;"):
		return content(call)
	case len(call.Messages) == 1:
		return model.Reply{ToolCalls: []llm.ToolCall{{Name: "read", Input: json.RawMessage(`{"path": "settings/rates.txt", "line": 1}`)}}}
	}
	return model.Reply{Text: fractional}
}

func content(model.Call) model.Reply { return model.Reply{Text: `{"findings": []}`} }

// review returns a result, and all that the model read for it.
func (b *reviewRig) review() (reviewed *reviewjob.Reviewed, read string) {
	b.t.Helper()
	earlier := len(b.model.Calls())
	reviewed, err := reviewjob.Run(b.t.Context(), b.runner(), b.options)
	b.must(err)
	b.must(reviewed.Unposted)
	for _, call := range b.model.Calls()[earlier:] {
		if read += call.Text(); call.Refused != "" {
			b.t.Errorf("the provider refused a call: %s", call.Refused)
		}
	}
	return reviewed, read
}

func (b *reviewRig) post() (reviewed *reviewjob.Reviewed, read string) {
	b.t.Helper()
	reviewed, read = b.review()
	b.must(b.apply(reviewed.Plan))
	return reviewed, read
}

func (b *reviewRig) govern() {
	b.github.Update(func(world *fake.World) { world.Files[".pullgate.yml"] = "extends: [governance]\n" })
}

func (b *reviewRig) change(edit func(*fake.Pull)) {
	b.github.Update(func(world *fake.World) { edit(world.Pull(1)) })
}

// wantPosted compares the states of the reviews, followed by the labels.
func (b *reviewRig) wantPosted(want ...string) {
	b.t.Helper()
	var got []string
	pull := b.github.Pull(1)
	for _, each := range pull.Reviews {
		got = append(got, each.State)
	}
	if got = append(got, pull.Labels...); !slices.Equal(got, want) {
		b.t.Errorf("posted %q, want %q", got, want)
	}
}

func (b *reviewRig) wantReport(reviewed *reviewjob.Reviewed, words ...string) {
	b.t.Helper()
	text := reviewed.Text(render.Terminal{})
	for _, word := range words {
		if !strings.Contains(text, word) {
			b.t.Errorf("no %q in:\n%s", word, text)
		}
	}
}

func TestAModelsReviewIsPaidForOnceAndSaidOnce(t *testing.T) {
	onBothProviders(t, func(t *testing.T, name string) {
		b := newReviewRig(t, name, careful)
		reviewed, read := b.review()
		b.wantReport(reviewed, "High src/cart.ts:2", "Verdict: 0 critical, 1 high", "3 calls", "$0.0")
		if !strings.Contains(read, "Rates are whole numbers.") {
			t.Error("the model did not get the file that it asked for")
		}

		b.options.BudgetUSD = 0
		reviewed, read = b.post()
		if b.wantReport(reviewed, "Verdict: 0 critical, 1 high"); read != "" {
			t.Error("a repeat called the model")
		}

		b.options.BudgetUSD = reviewjob.DefaultBudgetUSD
		b.change(func(pull *fake.Pull) { pull.Files[1].Content = "export const banner = 'Big sale';\n" })
		reviewed, read = b.post()
		b.wantReport(reviewed, "already raised", "Not reviewed again: 1 file", "Verdict: 0 critical, 1 high")
		if !strings.Contains(read, "Big sale") || strings.Contains(read, "gross * percent") {
			t.Error("after a push, the model should read only the file that changed")
		}

		b.change(func(pull *fake.Pull) {
			pull.Files[0].Content = strings.Replace(discounting, "percent;", "percent / 100;", 1)
		})
		reviewed, _ = b.post()
		b.wantReport(reviewed, "Fixed", "Verdict: 0 findings")
		if threads := b.github.Pull(1).Threads; len(threads) != 1 || !threads[0].Resolved {
			t.Errorf("want one resolved thread, got %+v", threads)
		}
	})
}

func TestAModelThatFailsNeverApproves(t *testing.T) {
	const clean = `{"findings": []}`
	onBothProviders(t, func(t *testing.T, name string) {
		refusal, cut := "refusal", "max_tokens"
		if name != "sonnet" {
			refusal, cut = "content_filter", "length"
		}
		var reply model.Reply
		b := newReviewRig(t, name, func(model.Call) model.Reply { return reply })
		b.govern()
		b.change(func(pull *fake.Pull) { pull.Labels = []string{"ai:review-passed"} })
		for _, test := range []struct {
			reply   model.Reply
			budget  float64
			timeout time.Duration
			says    string
		}{
			{model.Reply{Text: clean, Stop: refusal}, 1, 0, "refus"},
			{model.Reply{Text: clean, Stop: cut}, 1, 0, "cut off"},
			{model.Reply{Text: "Looks good."}, 1, 0, "second try"},
			{model.Reply{Text: clean}, 0.001, 0, "budget"},
			{model.Reply{Hang: true}, 1, 200 * time.Millisecond, "time ran out"},
		} {
			reply, b.options.BudgetUSD, b.options.Timeout = test.reply, test.budget, test.timeout
			reviewed, _ := b.post()
			b.wantReport(reviewed, "INCOMPLETE", "2 files not read", "src/cart.ts", test.says)
			b.wantPosted("COMMENTED")
		}
	})
}

func TestAFindingThatWasNotVerifiedSaysSo(t *testing.T) {
	b := newReviewRig(t, "sonnet", model.Script(model.Reply{Text: fractional}, model.Reply{Text: "{", Stop: "max_tokens"}))
	reviewed, _ := b.review()
	b.wantReport(reviewed, "Unconfirmed: It was not verified", "INCOMPLETE · 0 critical, 1 high")
}

func TestAnApprovalReadsEveryFileAgain(t *testing.T) {
	b := newReviewRig(t, "sonnet", content)
	b.govern()
	b.options.NoCache = true
	b.change(func(pull *fake.Pull) { pull.Checks = []fake.Check{{Status: "IN_PROGRESS"}} })
	b.post()
	b.change(func(pull *fake.Pull) { pull.Checks = []fake.Check{{}} })
	b.options.Model = "none"
	b.post()
	b.wantPosted("COMMENTED", "ai:review-passed")

	b.options.Model = "sonnet"
	if _, read := b.post(); !strings.Contains(read, "gross * percent") {
		t.Error("the approval rests on the earlier review")
	}
	if _, read := b.post(); read != "" {
		t.Error("the model was asked again after the approval")
	}
	b.wantPosted("COMMENTED", "APPROVED", "ai:review-passed")
}

// As in github.com/firezone/firezone/pull/14729.
func TestAFullReviewReadsEveryFileAgain(t *testing.T) {
	b := newReviewRig(t, "sonnet", careful)
	b.options.NoCache = true
	b.post()
	b.options.Full = true
	if reviewed, read := b.post(); !strings.Contains(read, "gross * percent") || !reviewed.Blocking() {
		t.Errorf("the model read %d bytes, and found %+v", len(read), reviewed.Findings)
	}
	b.wantPosted("COMMENTED")
}

func TestCriteriaThatComeAfterAReviewAreJudgedAndPostedOnce(t *testing.T) {
	b := newReviewRig(t, "sonnet", func(model.Call) model.Reply {
		return model.Reply{Text: `{"findings": [], "criteria": [{"id": "C1", "status": "pass", "evidence": "It subtracts.", "tested": true}]}`}
	})
	b.options.NoCache = true
	b.post()
	b.github.Update(func(world *fake.World) {
		world.Issues = []*fake.Issue{{Number: 2, Body: "## Acceptance criteria\n- [ ] A discount applies"}}
	})
	b.options.Scope.Issue = 2
	reviewed, _ := b.post()
	b.wantReport(reviewed, "pass: It subtracts.")
	if _, read := b.post(); read != "" {
		t.Error("the model was asked about them again")
	}
	b.wantPosted("COMMENTED", "COMMENTED")
}

func TestOfTwoRunsThatOverlapOnlyTheFirstPosts(t *testing.T) {
	for _, reviewsRefused := range []bool{false, true} {
		b := newReviewRig(t, "sonnet", careful)
		b.github.Before(func(request fake.Request) *fake.Reply {
			if reviewsRefused && request.IsWrite() && strings.HasSuffix(request.Path, "/reviews") {
				return &fake.Reply{Status: http.StatusUnprocessableEntity, Body: `{"message": "User can only have one pending review"}`}
			}
			return nil
		})
		slower, _ := b.review()
		b.post()
		_, err := apply.Plan(t.Context(), b.runner(), slower.Plan)
		if pull := b.github.Pull(1); !errors.Is(err, apply.ErrStale) || len(pull.Reviews)+len(pull.Comments) != 1 {
			t.Errorf("got %v, %d reviews and %d comments", err, len(pull.Reviews), len(pull.Comments))
		}
	}
}

func TestAnUnattendedRunSpendsOnlyOnWhatItCanPost(t *testing.T) {
	b := newReviewRig(t, "sonnet", careful)
	b.options.Unattended, b.options.NoCache = true, true
	t.Setenv("GH_TOKEN", fake.TokenReadOnly)
	reviewed, read := b.review()
	b.wantReport(reviewed, "INCOMPLETE", "could not be posted")
	if _, err := apply.Plan(t.Context(), b.runner(), reviewed.Plan); read != "" || !errors.Is(err, apply.ErrReadOnly) {
		t.Errorf("the model read %d bytes, and posting gave %v", len(read), err)
	}

	b.options.Unattended = false
	reviewed, _ = b.review()
	b.wantReport(reviewed, "Verdict: 0 critical, 1 high")

	b.options.Unattended = true
	t.Setenv("GH_TOKEN", fake.TokenActions)
	b.post()
	earlier := len(b.github.Requests())
	b.post()
	b.wantPosted("COMMENTED")
	if slices.ContainsFunc(b.github.Requests()[earlier:], fake.Request.IsWrite) {
		t.Error("a run with nothing to ask tried a write")
	}
}

func TestASecretReachesNeitherTheModelNorGitHub(t *testing.T) {
	secret := "ghp_" + "k3Rv9TqLm2XcW8pYb5NdH7sJf4GzA6uE1oKi"
	lookUp := llm.ToolCall{Name: "read", Input: json.RawMessage(`{"path": "deploy/app.yml", "line": 1}`)}
	b := newReviewRig(t, "sonnet", model.Script(model.Reply{ToolCalls: []llm.ToolCall{lookUp}}, content(model.Call{})))
	b.govern()
	b.change(func(pull *fake.Pull) {
		pull.Body = "Try it with " + secret
		pull.Files = append(pull.Files, fake.File{Path: "deploy/app.yml", Content: "access: " + secret + "\n"})
	})
	reviewed, said := b.post()
	encoded, err := json.Marshal(reviewed)
	b.must(err)
	for _, request := range b.github.Requests() {
		said += request.Body
	}
	if strings.Contains(said+string(encoded), secret) || !strings.Contains(said, "access: ") {
		t.Error("the file should have been read, and its secret masked")
	}
	b.wantReport(reviewed, "This line adds a secret")
	b.wantPosted("CHANGES_REQUESTED", "ai:review-failed")
}
