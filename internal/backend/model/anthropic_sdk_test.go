package model

// These tests hold the client to Anthropic's own SDK, since no test can reach the API.

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/option"
	"github.com/google/go-cmp/cmp"

	"pullgate/internal/llm"
)

const messageReply = `{"id":"msg_1","type":"message","role":"assistant","model":"m","stop_reason":"tool_use",
	"content":[
		{"type":"thinking","thinking":"Hm.","signature":"c2ln"},
		{"type":"text","text":"I will read it."},
		{"type":"tool_use","id":"toolu_1","name":"read","input":{"path":"a.go"}}],
	"usage":{"input_tokens":1,"cache_creation_input_tokens":2,"cache_read_input_tokens":3,"output_tokens":4}}`

// A received is what matters of a request to the API.
type received struct {
	Line    string
	Headers map[string]string
	Body    any
}

// bothClients returns pullgate's client and the SDK's, and the requests that they have sent.
func bothClients(t *testing.T) (llm.Model, anthropic.MessageService, <-chan received) {
	t.Helper()
	requests := make(chan received, 2)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		got := received{Line: r.Method + " " + r.URL.String(), Headers: map[string]string{}}
		for _, name := range []string{"Accept", "Anthropic-Beta", "Anthropic-Version", "Authorization", "Content-Type", "X-Api-Key"} {
			got.Headers[name] = r.Header.Get(name)
		}
		if err := json.NewDecoder(r.Body).Decode(&got.Body); err != nil {
			t.Error(err)
		}
		requests <- got
		w.Header().Set("Content-Type", "application/json")
		_, _ = io.WriteString(w, messageReply)
	}))
	t.Cleanup(server.Close)
	t.Setenv(anthropicURL, server.URL+"/gateway/")
	t.Setenv(anthropicKey, "key")
	ours, err := openAnthropic("m", Options{})
	if err != nil {
		t.Fatal(err)
	}
	return ours.Model, anthropic.NewMessageService(option.WithBaseURL(server.URL+"/gateway/"), option.WithAPIKey("key")), requests
}

func TestARequestIsWhatTheSDKSends(t *testing.T) {
	ours, sdk, requests := bothClients(t)
	object := json.RawMessage(`{"type":"object"}`)
	cached := anthropic.NewCacheControlEphemeralParam()
	for name, test := range map[string]struct {
		ours llm.Request
		sdk  anthropic.MessageNewParams
	}{
		"the least": {
			llm.Request{MaxTokens: 9, Messages: []llm.Message{{Role: llm.User, Text: "Review."}}},
			anthropic.MessageNewParams{Model: "m", MaxTokens: 9, Messages: []anthropic.MessageParam{anthropic.NewUserMessage(anthropic.NewTextBlock("Review."))}},
		},
		"every field": {
			llm.Request{
				MaxTokens: 9, Effort: llm.High, Schema: object,
				System: []llm.Block{{Text: "Be exact.", Cache: true}, {Text: "Be brief."}},
				Tools:  []llm.Tool{{Name: "read", Description: "Reads.", Schema: object}},
				Messages: []llm.Message{
					{Role: llm.User, Text: "Review."},
					{Role: llm.Assistant, ToolCalls: []llm.ToolCall{{ID: "toolu_1", Name: "read", Input: object}}},
					{Role: llm.User, ToolResults: []llm.ToolResult{{ID: "toolu_1", Text: "No such file.", Failed: true}}},
					{Role: llm.Assistant, Opaque: json.RawMessage(`[{"type":"thinking","thinking":"Hm.","signature":"c2ln"}]`)},
				},
			},
			anthropic.MessageNewParams{
				Model: "m", MaxTokens: 9, CacheControl: cached,
				OutputConfig: anthropic.OutputConfigParam{
					Effort: anthropic.OutputConfigEffortHigh,
					Format: anthropic.JSONOutputFormatParam{Schema: map[string]any{"type": "object"}},
				},
				System: []anthropic.TextBlockParam{{Text: "Be exact.", CacheControl: cached}, {Text: "Be brief."}},
				Tools: []anthropic.ToolUnionParam{{OfTool: &anthropic.ToolParam{
					Name: "read", Description: anthropic.String("Reads."), InputSchema: anthropic.ToolInputSchemaParam{Type: "object"},
				}}},
				Messages: []anthropic.MessageParam{
					anthropic.NewUserMessage(anthropic.NewTextBlock("Review.")),
					anthropic.NewAssistantMessage(anthropic.NewToolUseBlock("toolu_1", object, "read")),
					anthropic.NewUserMessage(anthropic.NewToolResultBlock("toolu_1", "No such file.", true)),
					anthropic.NewAssistantMessage(anthropic.NewThinkingBlock("c2ln", "Hm.")),
				},
			},
		},
	} {
		if _, err := sdk.New(t.Context(), test.sdk); err != nil {
			t.Fatal(err)
		}
		if _, err := ours.Complete(t.Context(), test.ours); err != nil {
			t.Fatal(err)
		}
		want, got := <-requests, <-requests
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s (-SDK +pullgate):\n%s", name, diff)
		}
	}
}

func TestAReplyIsReadAsTheSDKReadsIt(t *testing.T) {
	var sdk anthropic.Message
	if err := json.Unmarshal([]byte(messageReply), &sdk); err != nil {
		t.Fatal(err)
	}
	got, err := readMessage([]byte(messageReply))
	if err != nil {
		t.Fatal(err)
	}
	thinking, text, call := sdk.Content[0], sdk.Content[1], sdk.Content[2]
	want := llm.Response{
		Stop: anthropicStop(string(sdk.StopReason)),
		Message: llm.Message{
			Text:      text.Text,
			ToolCalls: []llm.ToolCall{{ID: call.ID, Name: call.Name, Input: call.Input}},
			Opaque:    json.RawMessage("[" + thinking.RawJSON() + "," + text.RawJSON() + "," + call.RawJSON() + "]"),
		},
		Usage: llm.Usage{
			Input: int(sdk.Usage.InputTokens), CacheWrite: int(sdk.Usage.CacheCreationInputTokens),
			CacheRead: int(sdk.Usage.CacheReadInputTokens), Output: int(sdk.Usage.OutputTokens),
		},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-SDK +pullgate):\n%s", diff)
	}
}

func TestStopReasonsAreSpelledAsInTheSDK(t *testing.T) {
	for reason, want := range map[anthropic.StopReason]llm.Stop{
		anthropic.StopReasonEndTurn:                    llm.Done,
		anthropic.StopReasonToolUse:                    llm.ToolUse,
		anthropic.StopReasonMaxTokens:                  llm.Truncated,
		anthropic.StopReasonModelContextWindowExceeded: llm.Truncated,
		anthropic.StopReasonPauseTurn:                  llm.Truncated,
		anthropic.StopReasonRefusal:                    llm.Refused,
		anthropic.StopReasonSchemaEnforcementFailed:    llm.Malformed,
	} {
		if got := anthropicStop(string(reason)); got != want {
			t.Errorf("%s: got %d, want %d", reason, got, want)
		}
	}
}
