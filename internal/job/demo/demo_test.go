package demojob

import (
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"

	"pullgate/internal/render"
)

func TestEachDemoTellsItsStoryInTwoScreens(t *testing.T) {
	const width, twoScreens = 100, 100
	stories := map[string][]string{
		"ready":  {"MERGE", "WAIT", "FIX"},
		"check":  {"issue", "PLAN"},
		"review": {"Scripted:", "The percentage is used as a fraction", "002_drop_coupons.sql:1"},
		"fix":    {"Scripted:", "proved", "+  echo $(($1 - $1 * $2 / 100))"},
		"triage": {"comment on acme/shop#43", "team:checkout"},
		"inbox":  {"priority:high", "Review it", "acme/shop#41", "acme/shop#42", "acme/shop#43"},
		"merge":  {"blocked", "update", "Scripted:", "pending", "ready", "c41d0e7"},
	}
	for _, name := range Names() {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			text, err := Run(t.Context(), name, render.Terminal{Width: width})
			if err != nil || len(stories[name]) == 0 || strings.Count(text, "\n") > twoScreens || strings.Contains(text, "not read") {
				t.Fatalf("%v:\n%s", err, text)
			}
			for line := range strings.Lines(text) {
				if ansi.StringWidth(line) > width {
					t.Errorf("too wide: %s", line)
				}
			}
			for _, want := range stories[name] {
				if !strings.Contains(text, want) {
					t.Errorf("no %q in:\n%s", want, text)
				}
			}
		})
	}
}
