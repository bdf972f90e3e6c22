//go:build unix

package model

import (
	"strings"
	"testing"

	"pullgate/internal/llm"
)

func TestACommandGetsTheWholeTaskAndNoToken(t *testing.T) {
	t.Setenv("PULLGATE_CACHE_DIR", t.TempDir())
	t.Setenv("GH_TOKEN", "github")
	t.Setenv("LINEAR_API_KEY", "linear")
	t.Setenv(anthropicKey, "its-own")
	model, request := open(t, `command:cat; echo "[$GH_TOKEN$LINEAR_API_KEY$ANTHROPIC_API_KEY]"`), fullQuestion()
	request.Messages = append(request.Messages, llm.Message{Role: llm.Assistant, Text: "Fine."}, llm.Message{Role: llm.User, Text: "As JSON."})
	response, err := model.Complete(t.Context(), request)
	if err != nil || response.Stop != llm.Done || model.UsesTools() || model.Name() != "command" {
		t.Fatalf("got %+v, %v", response, err)
	}
	for _, want := range []string{"Be exact.", "Review this.", "Fine.", "As JSON.", schema, "[its-own]"} {
		if !strings.Contains(response.Message.Text, want) {
			t.Errorf("%q is not in %q", want, response.Message.Text)
		}
	}
}

func TestACommandThatGivesNoAnswerIsAnError(t *testing.T) {
	t.Setenv("PULLGATE_CACHE_DIR", t.TempDir())
	t.Setenv(anthropicKey, "sk-long-enough")
	for line, want := range map[string]string{
		"true": "empty",
		`echo '{}'; seq 1000 >&2; echo "bad $ANTHROPIC_API_KEY" >&2; exit 3`: "1000 bad ***",
		"echo Please log in; exit 1":                                         "(exit status 1): Please log in",
	} {
		_, err := open(t, "command:"+line).Complete(t.Context(), question())
		if err == nil || !strings.HasSuffix(err.Error(), want) || len(err.Error()) > 2*maxQuoted {
			t.Errorf("%s: got %v", line, err)
		}
	}
}
