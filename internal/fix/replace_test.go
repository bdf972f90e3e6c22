package fix

import (
	"testing"

	"pullgate/internal/finding"
)

func TestReplaceLines(t *testing.T) {
	at := func(line, end int, code string) finding.Finding {
		return finding.Finding{Line: line, EndLine: end, Replacement: &code}
	}
	for name, test := range map[string]struct {
		text     string
		findings []finding.Finding
		want     string
	}{
		"two, and one grows": {"a\nb\nc\nd\n", []finding.Finding{at(1, 0, "A\nA"), at(3, 4, "C")}, "A\nA\nb\nC\n"},
		"overlapping":        {"a\nb\nc\n", []finding.Finding{at(1, 2, "X"), at(2, 3, "Y")}, "a\nY\n"},
		"CRLF":               {"a\r\nb", []finding.Finding{at(1, 0, "A\nA"), at(2, 0, "B\nB")}, "A\r\nA\r\nB\r\nB"},
		"past the end":       {"a", []finding.Finding{at(5, 0, "X")}, "a"},
	} {
		if got := replaceLines(test.text, test.findings); got != test.want {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}
