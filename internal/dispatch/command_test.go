package dispatch

import (
	"testing"

	"pullgate/internal/pr"
)

func TestOnlyTheFirstLineIsACommand(t *testing.T) {
	for body, want := range map[string]string{
		"/pullgate ready":             "ready",
		"/Pullgate  Triage\r\nThanks": "triage",
		"/pullgate review please":     "review",
		"/ai-pr-review":               "review",
		"/ai-pr-reviewer":             "",
		"/pullgate fix":               "",
		"/pullgate\nready":            "",
		"Try\n/pullgate ready":        "",
		"> /pullgate ready":           "",
		"    /pullgate ready":         "",
		"":                            "",
	} {
		if got := commandIn(pr.Comment{Body: body}).Job; got != want {
			t.Errorf("%q asks for %q, want %q", body, got, want)
		}
	}
}
