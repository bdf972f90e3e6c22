package policy

import (
	"strings"
	"testing"
	"time"
)

func TestPeriods(t *testing.T) {
	const day, refused = 24 * time.Hour, -1
	for text, want := range map[string]time.Duration{
		"36h": 36 * time.Hour, "3d": 3 * day, "2 Weeks": 14 * day, "1.5d": 36 * time.Hour, "1h30m": 90 * time.Minute, "off": 0, "false": 0, "0": 0,
		"3": refused, "true": refused, "-1d": refused, "soon": refused, "d": refused, "infd": refused, "99999999w": refused,
	} {
		loaded, err := Load(Sources{Config: &File{Name: "trial.yml", Text: "nudge:\n  after: " + text}})
		if want == refused {
			if err == nil || !strings.Contains(err.Error(), "such as 36h") {
				t.Errorf("%s: got %v", text, err)
			}
		} else if err != nil || loaded.Nudge.After.Duration() != want {
			t.Errorf("%s: got %v, want %v", text, err, want)
		}
	}
}
