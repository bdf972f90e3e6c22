package model

import (
	"errors"
	"strings"
	"testing"

	"pullgate/internal/llm"
)

func TestOpenSaysWhatIsMissing(t *testing.T) {
	for _, variable := range []string{anthropicKey, openAIKey, openAIURL, "ANTHROPIC_BASE_URL"} {
		t.Setenv(variable, "")
	}
	t.Setenv("ANTHROPIC_AUTH_TOKEN", "not-ours")
	t.Setenv("PATH", t.TempDir())
	if meter, err := Open("none", Options{}); meter != nil || err != nil {
		t.Errorf("none: got %v, %v", meter, err)
	}
	if _, err := Open("", Options{}); !errors.Is(err, ErrNoModel) {
		t.Errorf("no name: got %v", err)
	}
	for spec, want := range map[string]string{
		"sonnet": anthropicKey, local: openAIURL, "claude": "needs the program", "sonet": "is not a model", "command:": "is not a model",
	} {
		if _, err := Open(spec, Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", spec, err)
		}
	}
	t.Setenv(openAIURL, "localhost:11434")
	if _, err := Open(local, Options{}); err == nil || !strings.Contains(err.Error(), "http or https") {
		t.Errorf("no scheme: got %v", err)
	}
	if _, err := Open("command:true", Options{BudgetUSD: -1}); err == nil {
		t.Error("a negative budget is accepted")
	}
}

func TestParsePrice(t *testing.T) {
	for text, want := range map[string]llm.Price{
		"2/10":        {Input: 2, Output: 10, CacheRead: 2, CacheWrite: 2.5},
		"4 / 20 / .2": {Input: 4, Output: 20, CacheRead: 0.2, CacheWrite: 5},
		"0/0":         {},
	} {
		if got, err := ParsePrice(text); err != nil || *got != want {
			t.Errorf("%q: got %+v, %v", text, got, err)
		}
	}
	for _, text := range []string{"2", "2/", "1/2/3/4", "-1/2", "NaN/1", "1/Inf", "cheap"} {
		if _, err := ParsePrice(text); err == nil {
			t.Errorf("%q is accepted", text)
		}
	}
}
