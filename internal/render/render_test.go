package render

import (
	"encoding/json"
	"os/exec"
	"strings"
	"testing"
	"time"
)

func TestLineDisarmsText(t *testing.T) {
	for text, want := range map[string]string{
		"a\x1b[2J\x1b]0;title\x07 b": "a b",
		"one\r\n\ttwo":               "one two",
		"a\u009b1m\u202eb":           "a1mb",
		"  ::error::boom":            ": :error::boom",
		"x ##[error]y":               "x ## [error]y",
		"std::vector 日本語":            "std::vector 日本語",
	} {
		if got := Line(text); got != want {
			t.Errorf("Line(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestMarkdownStaysText(t *testing.T) {
	for got, want := range map[string]string{
		Markdown("@all <!-- x --> [a](b) | *c*"):  `@&#8203;all &lt;!-- x --&gt; \[a\](b) \| \*c\*`,
		Markdown("# Heading"):                     `\# Heading`,
		Code("a `` <!-- b"):                       "``` a `` <!\u200b-- b ```",
		Link("x", "javascript:alert(1)"):          "x",
		Link("x", "https://h.example/a)?q=<b> c"): "[x](https://h.example/a%29?q=%3Cb%3E%20c)",
	} {
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestJSONKeepsItsMeaning(t *testing.T) {
	const text = "a\u009b\u202e ##[error]"
	encoded, _ := json.Marshal(text)
	safe := JSON(string(encoded))
	var back string
	if err := json.Unmarshal([]byte(safe), &back); err != nil || back != text || safe != Block(safe) {
		t.Errorf("%s came back as %q, %v", safe, back, err)
	}
}

func TestCommandsSurviveTheShell(t *testing.T) {
	if _, err := exec.LookPath("sh"); err != nil {
		t.Skip("needs sh")
	}
	words := []string{"--a-long-flag-that-is-continued", "--and-another-one", "$(echo x)", "it's -a", "", "a;b", "*"}
	command := Terminal{Width: 40}.Command("  ", "printf %s, "+Command(words...))
	out, err := exec.CommandContext(t.Context(), "sh", "-c", command).Output()
	if want := strings.Join(words, ",") + ","; err != nil || string(out) != want || !strings.Contains(command, "\\\n") {
		t.Errorf("%s\ngave %q, %v; want %q", command, out, err, want)
	}
}

func TestHangWrapsUnderTheText(t *testing.T) {
	got := Terminal{Width: 30}.Hang("  > ", "one two three four five ::six seven")
	if want := "  > one two three four five\n    : :six seven\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestWords(t *testing.T) {
	for got, want := range map[string]string{
		Count(1, "file"):                      "1 file",
		Count(1002003, "line"):                "1,002,003 lines",
		List([]string{"a", "b", "c"}, 3):      "a, b and c",
		List([]string{"a", "b", "c", "d"}, 2): "a, b and 2 more",
		Ago(-time.Hour):                       "just now",
		Ago(72 * time.Hour):                   "3d ago",
	} {
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
