package model

import (
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"math"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	fake "pullgate/internal/fake/model"
	"pullgate/internal/llm"
)

const (
	local = "openai:small"
	// The properties are out of alphabetical order, and one is optional.
	schema = `{"type":"object","properties":{"why":{"type":"string"},"holds":{"type":"boolean"}},"required":["holds"],"additionalProperties":false}`
)

func providers(t *testing.T, test func(t *testing.T, spec string)) {
	t.Helper()
	for _, spec := range []string{"sonnet", local} {
		t.Run(spec, func(t *testing.T) { test(t, spec) })
	}
}

func serve(t *testing.T, world fake.World) *fake.Server {
	t.Helper()
	server := fake.Start(t, world)
	for _, variable := range append(server.Env(), "PULLGATE_CACHE_DIR="+t.TempDir()) {
		name, value, _ := strings.Cut(variable, "=")
		t.Setenv(name, value)
	}
	return server
}

func script(t *testing.T, replies ...fake.Reply) *fake.Server {
	t.Helper()
	return serve(t, fake.World{Answer: fake.Script(replies...)})
}

// A session is an open model, with what it has waited and logged.
type session struct {
	*llm.Meter
	waits []time.Duration
	log   strings.Builder
}

func open(t *testing.T, spec string) *session {
	t.Helper()
	opened := &session{}
	var err error
	opened.Meter, err = Open(spec, Options{
		BudgetUSD: DefaultBudgetUSD,
		Log:       slog.New(slog.NewTextHandler(&opened.log, &slog.HandlerOptions{Level: slog.LevelDebug})),
		Sleep: func(_ context.Context, wait time.Duration) error {
			opened.waits = append(opened.waits, wait)
			return nil
		},
	})
	if err != nil {
		t.Fatal(err)
	}
	return opened
}

func question() llm.Request {
	return llm.Request{Messages: []llm.Message{{Role: llm.User, Text: "Review this."}}}
}

func fullQuestion() llm.Request {
	request := question()
	request.System = append(slices.Repeat([]llm.Block{{Text: "Be exact.", Cache: true}}, 5), llm.Block{})
	request.Tools = []llm.Tool{{Name: "read", Description: "Reads a file.", Schema: json.RawMessage(`{"type":"object"}`)}}
	request.Schema, request.Effort, request.MaxTokens = json.RawMessage(schema), llm.Medium, 32_000
	return request
}

func converse(t *testing.T, model llm.Model) llm.Response {
	t.Helper()
	request := fullQuestion()
	first, err := model.Complete(t.Context(), request)
	if err != nil || first.Stop != llm.ToolUse || len(first.Message.ToolCalls) != 2 {
		t.Fatalf("got %+v, %v", first, err)
	}
	calls := first.Message.ToolCalls
	request.Messages = append(request.Messages, first.Message, llm.Message{Role: llm.User, Text: "Now answer.", ToolResults: []llm.ToolResult{
		{ID: calls[0].ID, Text: "read " + strings.ReplaceAll(string(calls[0].Input), " ", "")}, {ID: calls[1].ID, Failed: true},
	}})
	second, err := model.Complete(t.Context(), request)
	if err != nil {
		t.Fatal(err)
	}
	return second
}

func TestAConversationWithToolsIsPaidForOnce(t *testing.T) {
	providers(t, func(t *testing.T, spec string) {
		read := llm.ToolCall{Name: "read", Input: json.RawMessage(`{"path":"a.go"}`)}
		server := script(t, fake.Reply{ToolCalls: []llm.ToolCall{read, read}}, fake.Reply{Text: `{"holds":true}`})
		if answer := converse(t, open(t, spec)); answer.Stop != llm.Done || answer.Message.Text != `{"holds":true}` {
			t.Errorf("got %+v", answer)
		}
		calls := server.Calls()
		last := calls[len(calls)-1]
		if !strings.Contains(string(last.Schema)+last.Text(), schema) || last.Effort != "medium" || last.MaxTokens != 32_000 ||
			!slices.Equal(last.Tools, []string{"read"}) || !strings.Contains(last.Text(), `read {"path":"a.go"}`) {
			t.Errorf("sent %s", last.Body)
		}
		if spec == "sonnet" && strings.Count(last.Body, `"ephemeral"`) != 4 {
			t.Errorf("breakpoints in %s", last.Body)
		}
		again := open(t, spec)
		if converse(t, again); len(server.Calls()) != len(calls) || again.Spent().Hits != 2 {
			t.Errorf("a repeat spent %+v", again.Spent())
		}
	})
}

func TestEveryStopReason(t *testing.T) {
	for spec, reasons := range map[string]map[string]llm.Stop{
		"sonnet": {
			"end_turn": llm.Done, "max_tokens": llm.Truncated, "model_context_window_exceeded": llm.Truncated, "pause_turn": llm.Truncated,
			"refusal": llm.Refused, "schema_enforcement_failed": llm.Malformed,
			"stop_sequence": llm.StopUnknown, "tool_use": llm.StopUnknown, "novel": llm.StopUnknown,
		},
		local: {"stop": llm.Done, "length": llm.Truncated, "content_filter": llm.Refused, "tool_calls": llm.StopUnknown, "novel": llm.StopUnknown},
	} {
		for reason, want := range reasons {
			script(t, fake.Reply{Text: `{"findings":[]}`, Stop: reason})
			response, err := open(t, spec).Complete(t.Context(), question())
			if err != nil || response.Stop != want || (response.Message.Text == "") != (want == llm.Malformed) {
				t.Errorf("%s, %s: got %+v, %v", spec, reason, response, err)
			}
		}
	}
}

func TestAConversationGoesOnAfterACutOffToolCall(t *testing.T) {
	for spec, reason := range map[string]string{"sonnet": "max_tokens", local: "length"} {
		script(t, fake.Reply{Stop: reason, ToolCalls: []llm.ToolCall{{Name: "read", Input: json.RawMessage(`{}`)}}}, fake.Reply{Text: "ok"})
		model, request := open(t, spec), question()
		cut, _ := model.Complete(t.Context(), request)
		request.Messages = append(request.Messages, cut.Message, llm.Message{Role: llm.User, Text: "Again."})
		if _, err := model.Complete(t.Context(), request); err != nil || cut.Stop != llm.Truncated {
			t.Errorf("%s: got %v after %+v", spec, err, cut)
		}
	}
}

func TestUsageIsPriced(t *testing.T) {
	usage := llm.Usage{Input: 1000, CacheWrite: 2000, CacheRead: 100_000, Output: 100}
	for spec, want := range map[string]float64{"": 0.028, "opus": 0.056, "haiku": 0.007} {
		script(t, fake.Reply{Text: "ok", Usage: usage})
		model := open(t, spec)
		_, err := model.Complete(t.Context(), question())
		if spent := model.Spent(); err != nil || spent.Usage != usage || math.Abs(*spent.CostUSD-want) > 1e-9 {
			t.Errorf("%q: $%v for %+v, %v", spec, *spent.CostUSD, spent, err)
		}
	}
}

func TestAModelWithoutAPriceIsCappedInTokens(t *testing.T) {
	script(t, fake.Reply{Text: "ok", Stop: "length", Usage: llm.Usage{CacheRead: DefaultTokenCap}})
	model := open(t, local)
	_, first := model.Complete(t.Context(), question())
	_, second := model.Complete(t.Context(), question())
	if spent := model.Spent(); first != nil || !errors.Is(second, llm.ErrBudget) || spent.CostUSD != nil || spent.CacheRead != DefaultTokenCap {
		t.Errorf("got %v, then %v, and %+v", first, second, spent)
	}
}

func TestBusyServersAreWaitedFor(t *testing.T) {
	providers(t, func(t *testing.T, spec string) {
		script(t, fake.RateLimited("7"), fake.RateLimited(""), fake.Overloaded(), fake.Reply{Text: "ok"})
		model := open(t, spec)
		_, err := model.Complete(t.Context(), question())
		if waits := model.waits; err != nil || len(waits) != 3 || waits[0] != 7*time.Second || waits[1] < time.Second/2 || waits[2] < waits[1] {
			t.Errorf("got %v after %v", err, waits)
		}
	})
}

func TestFailures(t *testing.T) {
	fault := func(status int, code, message string) fake.Reply {
		return fake.Reply{Fault: &fake.Fault{Status: status, Code: code, Message: message}}
	}
	providers(t, func(t *testing.T, spec string) {
		for name, test := range map[string]struct {
			reply    fake.Reply
			want     string
			requests int // for two calls
			billed   bool
		}{
			"always overloaded": {fake.Overloaded(), "answered 529: Overloaded", 2 * maxAttempts, false},
			"a long wait":       {fake.RateLimited("3600"), "no time to wait 1h", 2, false},
			"the monthly cap":   {fake.SpendLimit(), llm.ErrSpendLimit.Error(), 1, false},
			"no quota":          {fault(429, "insufficient_quota", "Pay."), llm.ErrSpendLimit.Error(), 1, false},
			"one's own limit":   {fault(400, "", "You have reached your specified API usage limits."), llm.ErrSpendLimit.Error(), 1, false},
			"an echoed key":     {fault(403, "", "not for "+fake.Key+"\x1b[2J"), "403: not for ***", 2, false},
			"a gateway's limit": {fault(504, "", "Timeout"), "504", 2, true},
			"an empty answer":   {fake.Reply{Text: " \n"}, "empty", 2, true},
		} {
			server, model := script(t, test.reply), open(t, spec)
			_, _ = model.Complete(t.Context(), question())
			_, err := model.Complete(t.Context(), question())
			if err == nil || !strings.Contains(err.Error(), test.want) || strings.Contains(err.Error(), "\x1b") || strings.Contains(model.log.String(), fake.Key) {
				t.Errorf("%s: got %q", name, err)
			}
			if len(server.Calls()) != test.requests || (model.Spent().Total() > 0) != test.billed {
				t.Errorf("%s: %d requests, %+v", name, len(server.Calls()), model.Spent())
			}
		}
	})
}

func TestARejectedKeyIsNeitherShownNorReplaced(t *testing.T) {
	providers(t, func(t *testing.T, spec string) {
		server := script(t, fake.Reply{Text: "ok"})
		t.Setenv(anthropicKey, "sk-revoked")
		t.Setenv(openAIKey, "sk-revoked")
		t.Setenv("ANTHROPIC_AUTH_TOKEN", fake.Key)
		t.Setenv("ANTHROPIC_CUSTOM_HEADERS", "X-Api-Key: "+fake.Key)
		model := open(t, spec)
		_, err := model.Complete(t.Context(), question())
		if !errors.Is(err, llm.ErrKeyRejected) || strings.Contains(err.Error()+model.log.String(), "revoked") || len(server.Calls()) != 1 {
			t.Errorf("got %v", err)
		}
	})
}

func TestAnAbandonedCallIsCountedInFull(t *testing.T) {
	providers(t, func(t *testing.T, spec string) {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		serve(t, fake.World{Answer: func(fake.Call) fake.Reply {
			cancel()
			return fake.Reply{Hang: true}
		}})
		model := open(t, spec)
		if _, err := model.Complete(ctx, question()); !errors.Is(err, context.Canceled) || model.Spent().Output != llm.DefaultMaxTokens {
			t.Errorf("got %v, %+v", err, model.Spent())
		}
	})
}

func TestARedirectIsNotFollowed(t *testing.T) {
	providers(t, func(t *testing.T, spec string) {
		server := script(t, fake.Reply{Text: "ok"})
		moved := httptest.NewServer(http.RedirectHandler(server.URL+"/v1/messages", http.StatusTemporaryRedirect))
		defer moved.Close()
		t.Setenv("ANTHROPIC_BASE_URL", moved.URL)
		t.Setenv(openAIURL, moved.URL)
		if _, err := open(t, spec).Complete(t.Context(), question()); err == nil || len(server.Calls()) > 0 {
			t.Errorf("got %v", err)
		}
	})
}

func TestAnOlderModelGoesWithoutEffort(t *testing.T) {
	server := script(t, fake.Reply{Text: "ok"})
	if _, err := open(t, "anthropic:claude-haiku-4-5").Complete(t.Context(), fullQuestion()); err != nil || len(server.Calls()) != 2 {
		t.Errorf("got %v after %d requests", err, len(server.Calls()))
	}
}

func TestAnUnknownModelIsNamed(t *testing.T) {
	for _, spec := range []string{"anthropic:claude-sonnet-4-5", "openai:unknown"} {
		server, model := script(t, fake.Reply{Text: "ok"}), open(t, spec)
		if _, err := model.Complete(t.Context(), fullQuestion()); err == nil || !strings.Contains(err.Error(), model.Name()) || len(server.Calls()) != 1 {
			t.Errorf("%s: got %v", spec, err)
		}
	}
}

// As in github.com/The-PR-Agent/pr-agent/issues/1623.
func TestASmallServerIsConstrainedAsFarAsItAllows(t *testing.T) {
	for unsupported, want := range map[string]string{
		"max_tokens":       `"max_completion_tokens":32000`,
		"reasoning_effort": `"json_schema"`,
		"json_schema":      `"json_object"`,
		"tools":            `"json_schema"`,
		"tools json_object json_schema reasoning_effort max_tokens": "JSON Schema",
	} {
		server := serve(t, fake.World{Keyless: true, Lacks: strings.Fields(unsupported), Answer: fake.Script(fake.Reply{Text: "<think>{hm}</think>\n{}"})})
		t.Setenv(openAIKey, "")
		model, request := open(t, local), fullQuestion()
		request.Messages = append(request.Messages, llm.Message{Role: llm.Assistant, Text: "Fine."}, llm.Message{Role: llm.User, Text: "As JSON."})
		if response, err := model.Complete(t.Context(), request); err != nil || response.Message.Text != "{}" {
			t.Fatalf("%s: got %+v, %v", unsupported, response, err)
		}
		learning := len(server.Calls())
		request.Messages[0].Text = "And this."
		_, _ = model.Complete(t.Context(), request)
		later := server.Calls()[learning:]
		if len(later) != 1 || !strings.Contains(later[0].Body, want) || later[0].Header.Get("Authorization") != "" || model.UsesTools() == strings.Contains(unsupported, "tools") {
			t.Errorf("%s: then sent %+v", unsupported, later)
		}
	}
}

func TestRequestsShareThePromptCacheOnlyWithOneSchema(t *testing.T) {
	const other = `{"type":"object","properties":{"verdict":{"type":"string"}},"required":["verdict"],"additionalProperties":false}`
	for _, shared := range []json.RawMessage{nil, []byte(schema)} {
		server := serve(t, fake.World{Answer: fake.Script(fake.Reply{Text: "{}"}), PromptCache: true})
		model, request := open(t, "sonnet"), question()
		request.System, request.SharedSchema = []llm.Block{{Text: strings.Repeat("Be exact. ", 1000), Cache: true}}, shared
		for _, own := range []string{schema, other} {
			request.Schema = []byte(own)
			if _, err := model.Complete(t.Context(), request); err != nil {
				t.Fatal(err)
			}
		}
		if spent := model.Spent(); (spent.CacheRead > 0) != (shared != nil) {
			t.Errorf("with the shared schema %q: %+v", shared, spent.Usage)
		}
		if shared != nil && !strings.Contains(server.Calls()[1].Messages[0].Text, `"verdict"`) {
			t.Error("the request's own schema is not in its prompt")
		}
	}
}
