package model

import (
	"encoding/json"
	"strings"
	"testing"

	fake "pullgate/internal/fake/model"
	"pullgate/internal/llm"
)

func TestACutPromptIsAnErrorThatNamesTheContextSize(t *testing.T) {
	code := strings.Repeat("12 +\tconst total = items.reduce((sum, item) => sum + item.price, 0);\n", 240)
	for name, test := range map[string]struct {
		text    string
		context int
		want    string
	}{
		"far too long":      {code + code + code, 4096, "to 2,048 tokens: give the model a context size of 32,768"},
		"a little too long": {code, 4096, "context size"},
		"it fits":           {code, 8192, ""},
	} {
		server := serve(t, fake.World{Ollama: true, ContextSize: test.context, Answer: fake.Script(fake.Reply{Text: "{}"})})
		request := llm.Request{Messages: []llm.Message{{Role: llm.User, Text: test.text}}, MaxTokens: 8000}
		model := open(t, local)
		for range 2 {
			if _, err := model.Complete(t.Context(), request); (err == nil) != (test.want == "") || err != nil && !strings.Contains(err.Error(), test.want) {
				t.Errorf("%s: got %v", name, err)
			}
		}
		if cached := len(server.Calls()) == 1; cached != (test.want == "") || model.Spent().Estimated {
			t.Errorf("%s: spent %+v", name, model.Spent())
		}
	}
}

func TestTextThatMergesIntoFewTokensIsNotTakenAsCut(t *testing.T) {
	request := llm.Request{Messages: []llm.Message{{Text: strings.Repeat(strings.Repeat(" ", 60)+strings.Repeat("-", 80)+"\n", 500)}}}
	for _, reported := range []int{0, 1000} {
		if err := checkWholePrompt(request, llm.Usage{Input: reported}); err != nil {
			t.Errorf("%d tokens: %v", reported, err)
		}
	}
}

func TestToolsWorkOnOllamaAndGemini(t *testing.T) {
	read := llm.ToolCall{Name: "read", Input: json.RawMessage(`{"path":"a.go"}`)}
	for name, world := range map[string]fake.World{"Ollama": {Ollama: true}, "Gemini": {ThoughtSignatures: true}} {
		t.Run(name, func(t *testing.T) {
			world.Answer = fake.Script(fake.Reply{ToolCalls: []llm.ToolCall{read, read}}, fake.Reply{Text: `{"holds":true}`})
			server := serve(t, world)
			answer := converse(t, open(t, local))
			if calls := server.Calls(); answer.Stop != llm.Done || len(calls) != 2 || calls[1].MaxTokens != 32_000 || len(calls[1].Tools) == 0 {
				t.Errorf("got %+v after %+v", answer, calls)
			}
		})
	}
}

func TestAReasoningModelGetsTheNewerOutputLimit(t *testing.T) {
	server := script(t, fake.Reply{Text: "ok"})
	_, err := open(t, "openai:gpt-5").Complete(t.Context(), question())
	if calls := server.Calls(); err != nil || len(calls) != 1 || !strings.Contains(calls[0].Body, "max_completion_tokens") {
		t.Errorf("got %v after %+v", err, calls)
	}
}
