package model

import (
	"cmp"
	"io"
	"net/http"
	"strings"
	"testing"
)

func post(t *testing.T, url, key, body string) (int, string) {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, url, strings.NewReader(body))
	if err != nil {
		t.Fatal(err)
	}
	request.Header.Set("Authorization", "Bearer "+key)
	request.Header.Set("Anthropic-Version", "2026-10-21")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	reply, _ := io.ReadAll(response.Body)
	return response.StatusCode, string(reply)
}

func TestRefusesWhatTheServicesRefuse(t *testing.T) {
	const (
		chat   = "/v1/chat/completions"
		user   = `{"role":"user","content":"Hi"}`
		use    = `{"type":"tool_use","id":"a","name":"read","input":{}}`
		result = `{"role":"user","content":[{"type":"tool_result","tool_use_id":"a","content":"x"}]}`
		cached = `{"type":"text","text":"x","cache_control":{"type":"ephemeral"}}`
	)
	thinking := encode(object{"type": "thinking", "thinking": thought, "signature": signed})
	schema := func(text string) string {
		return `"output_config":{"format":{"type":"json_schema","schema":` + text + `}},`
	}
	turn := func(blocks string) string { return user + `,{"role":"assistant","content":[` + blocks + `]},` }
	server := Start(t, World{Answer: Script(Reply{Text: "Hello"})})
	for name, test := range map[string]struct {
		path, key, model, fields, turns string
		status                          int
		want                            string
	}{
		"a plain request":   {status: 200, want: "Hello"},
		"a whole tool turn": {turns: turn(thinking+","+use) + result, status: 200, want: "Hello"},
		"bad key":           {key: "other", status: 401, want: "authentication_error"},
		"retired model":     {model: "claude-sonnet-4-5", status: 404, want: "not_found_error"},
		"temperature":       {fields: `"temperature":0,`, want: "temperature"},
		"top_k":             {fields: `"top_k":5,`, want: "top_k"},
		"forced tool":       {fields: `"tool_choice":{"type":"any"},`, want: "forced"},
		"prefill":           {turns: user + `,{"role":"assistant","content":"{"}`, want: "prefill"},
		"empty text":        {turns: `{"role":"user","content":" "}`, want: "non-empty"},
		"unanswered call":   {turns: turn(thinking+","+use) + user, want: "without results"},
		"stray result":      {turns: result, want: "unexpected result"},
		"dropped thinking":  {turns: turn(use) + result, want: "thinking block"},
		"changed thinking":  {turns: turn(strings.Replace(thinking, "Is", "Was", 1)+","+use) + result, want: "signature"},
		"five breakpoints":  {fields: `"cache_control":{"type":"ephemeral"},"system":[` + strings.Repeat(cached+",", 3) + cached + `],`, want: "found 5"},
		"open object":       {fields: schema(`{"type":"array","items":{"type":"object"}}`), want: "additionalProperties"},
		"numeric bound":     {fields: schema(`{"anyOf":[{"type":"integer","minimum":0}]}`), want: "minimum"},
		"minItems":          {fields: schema(`{"type":"array","minItems":2}`), want: "minItems"},
		"oneOf":             {fields: schema(`{"oneOf":[]}`), want: "oneOf"},
		"recursion":         {fields: schema(`{"type":"array","items":{"$ref":"#"}}`), want: "recursive"},
		"chat":              {path: chat, status: 200, want: "Hello"},
		"chat bad key":      {path: chat, key: "other", status: 401, want: "invalid_api_key"},
		"chat no model":     {path: chat, model: "unknown", status: 404, want: "model_not_found"},
		"chat unanswered":   {path: chat, turns: `{"role":"assistant","tool_calls":[{"id":"a"}]},` + user, want: "without results"},
		"chat optional": {path: chat, want: "required", fields: `"response_format":{"type":"json_schema","json_schema":` +
			`{"strict":true,"schema":{"properties":{"a":{}},"additionalProperties":false}}},`},
	} {
		body := `{` + test.fields + `"model":"` + cmp.Or(test.model, "claude-sonnet-5-6") + `","max_tokens":9,"messages":[` + cmp.Or(test.turns, user) + `]}`
		status, reply := post(t, server.URL+cmp.Or(test.path, "/v1/messages"), cmp.Or(test.key, Key), body)
		if status != cmp.Or(test.status, 400) || !strings.Contains(reply, test.want) {
			t.Errorf("%s: got %d %s, want %q", name, status, reply, test.want)
		}
	}
}
