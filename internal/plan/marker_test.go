package plan

import (
	"strings"
	"testing"
	"unicode/utf8"
)

// These bodies are on pull requests. They must be read, and written, for as long as v1 is.
func TestStoredMarkers(t *testing.T) {
	for _, stored := range []struct {
		marker Marker
		line   string
	}{
		{Marker{Job: "check"}, `<!-- pullgate:check v1 {"digest":"86c392ebbe60c4ea"} -->`},
		{Marker{Job: "check", Key: "acme/shop#7"}, `<!-- pullgate:check v1 {"key":"acme/shop#7","digest":"86c392ebbe60c4ea"} -->`},
		{
			Marker{Job: "triage", Key: "closing", Data: []byte(`{"closing":true}`)},
			`<!-- pullgate:triage v1 {"key":"closing","digest":"b54a28ba31dd3a02","data":{"closing":true}} -->`,
		},
	} {
		body := "Hello.\n\n" + stored.line
		if got := WithMarker("Hello.", stored.marker); got != body {
			t.Errorf("wrote %q, want %q", got, body)
		}
		got, ok := MarkerIn(body)
		if !ok || got.Job != stored.marker.Job || got.Key != stored.marker.Key || string(got.Data) != string(stored.marker.Data) {
			t.Errorf("read %+v from %q", got, body)
		}
	}
}

func TestOnlyTheLastLineIsAMarker(t *testing.T) {
	const line = `<!-- pullgate:check v1 {"digest":"1"} -->`
	for body, want := range map[string]bool{
		line:                                true,
		"Saved again.\r\n" + line + " \r\n": true,
		`<!-- pullgate:check v1 {"digest":"1","later":2} -->`: true,
		`<!-- pullgate:check v2 anything -->`:                 true,
		"> " + line:                                           false,
		line + "\nI disagree.":                                false,
		"```\n" + line + "\n```":                              false,
		`<!-- pullgate:check v1 {broken -->`:                  false,
		`<!-- pullgate:check -->`:                             false,
		"":                                                    false,
	} {
		if _, got := MarkerIn(body); got != want {
			t.Errorf("%q: got %t", body, got)
		}
	}
}

func TestALongBodyIsCutAndKeepsItsMarker(t *testing.T) {
	for _, words := range []string{strings.Repeat("é", MaxBody), "Log:\n```\n" + strings.Repeat("line\n", MaxBody)} {
		body := WithMarker(words, Marker{Job: "check"})
		_, marked := MarkerIn(body)
		if len(body) > MaxBody || !utf8.ValidString(body) || !marked || strings.Count(body, "```")%2 != 0 || !strings.Contains(body, cutNote) {
			t.Errorf("%d bytes, ending %q", len(body), body[len(body)-150:])
		}
	}
}

func FuzzMarker(f *testing.F) {
	f.Add("Hello.", "closing", "state")
	f.Add(`<!-- pullgate:review v1 {"digest":"1"} -->`, "a --> b", "\n--><script>")
	f.Add("", "\u2028 ", "")
	f.Fuzz(func(t *testing.T, words, key, state string) {
		if visible := Visible(words); len(visible) > len(words) {
			t.Fatalf("%q grew to %q", words, visible)
		}
		if !utf8.ValidString(key) || !utf8.ValidString(state) || len(words)+6*len(key+state) > MaxBody/2 {
			return
		}
		body := WithMarker(words, Marker{Job: "triage", Key: key}.WithState(state))
		var recalled string
		if marker, ok := MarkerIn(body); !ok || marker.Job != "triage" || marker.Key != key || !marker.ReadState(&recalled) || recalled != state {
			t.Fatalf("read %+v from %q", marker, body)
		}
		if _, line := splitLastLine(body); strings.Count(line, "-->") != 1 || Visible(body) != strings.TrimSpace(words) {
			t.Fatalf("the marker shows in %q", body)
		}
	})
}
