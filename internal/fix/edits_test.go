package fix

import (
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"pullgate/internal/finding"
)

func TestAnEdit(t *testing.T) {
	const masked = "key = " + finding.Masked
	for name, test := range map[string]struct{ text, old, new, want string }{
		"a new file":            {"", "", "a\n", "a\n"},
		"at the end":            {"a\n", "", "b\n", "a\nb\n"},
		"after no line end":     {"a", "", "b\n", "a\nb\n"},
		"CRLF":                  {"a\r\nb\r\n", "a\nb", "c\nd", "c\r\nd\r\n"},
		"around a secret":       {"a\nkey = hunter2\nb\n", "a\n" + masked, "c\n\n" + masked, "c\n\nkey = hunter2\nb\n"},
		"a secret is taken out": {"key = hunter2\n", masked, "key = env()", "key = env()\n"},
		"a secret's line":       {"key = hunter2\n", "key", "name", "it would write the mask"},
		"not there":             {"a\n", "b", "c", "its old text occurs 0 times"},
		"there twice":           {"a\na\n", "a", "c", "its old text occurs 2 times"},
	} {
		file := draft{actual: test.text, seen: strings.ReplaceAll(test.text, "hunter2", finding.Masked)}
		if err := file.replace(edit{Old: test.old, New: test.new}); err == nil && file.actual != test.want || err != nil && !strings.HasPrefix(err.Error(), test.want) {
			t.Errorf("%s: got %q, %v", name, file.actual, err)
		}
	}
}

func TestEditsNeverWriteTheMask(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var file draft
		for i := range rapid.IntRange(1, 6).Draw(t, "lines") {
			file.actual += fmt.Sprintf("%d %s\n", i, rapid.SampledFrom([]string{"code", "§"}).Draw(t, "line"))
		}
		hide := strings.NewReplacer("§", finding.Masked).Replace
		file.seen = hide(file.actual)
		for range 3 {
			lines := strings.SplitAfter(file.seen, "\n")
			from := rapid.IntRange(0, len(lines)-1).Draw(t, "from")
			old := strings.Join(lines[from:rapid.IntRange(from, len(lines)).Draw(t, "to")], "")
			if file.replace(edit{Old: old, New: rapid.SampledFrom([]string{"", "new\n", old + "new\n", "new\n" + old, "new " + old}).Draw(t, "new")}) != nil {
				return
			}
			if strings.Contains(file.actual, finding.Masked) || hide(file.actual) != file.seen {
				t.Fatalf("%q is seen as %q", file.actual, file.seen)
			}
		}
	})
}
