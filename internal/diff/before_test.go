package diff_test

import (
	"testing"

	"pullgate/internal/diff"
)

func TestBefore(t *testing.T) {
	const refused = "(refused)"
	for name, test := range map[string]struct{ patch, after, want string }{
		"a changed line":      {"@@ -1,3 +1,3 @@\n a\n-b\n+B\n c\n", "a\nB\nc\nd\n", "a\nb\nc\nd\n"},
		"two hunks":           {"@@ -1 +1,2 @@\n a\n+b\n@@ -3,2 +4 @@\n-x\n d\n", "a\nb\nc\nd\n", "a\nc\nx\nd\n"},
		"a bare removal":      {"@@ -2 +1,0 @@\n-b\n", "a\nc\n", "a\nb\nc\n"},
		"the first line goes": {"@@ -1 +0,0 @@\n-a\n", "b\n", "a\nb\n"},
		"a new file":          {"@@ -0,0 +1,2 @@\n+a\n+b\n", "a\nb\n", ""},
		"CRLF":                {"@@ -1,2 +1,2 @@\n a\r\n-b\r\n+B\r\n", "a\r\nB\r\n", "a\r\nb\r\n"},
		"another text":        {"@@ -1 +1 @@\n-a\n+A\n", "Z\n", refused},
		"a shorter text":      {"@@ -9 +9 @@\n-a\n+A\n", "A\n", refused},
		"a text cut short":    {"@@ -1 +1,2 @@\n a\n+b\n", "a", refused},
	} {
		hunks, err := diff.ParseHunks(test.patch)
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		got, ok := diff.File{Hunks: hunks}.Before(test.after)
		if !ok {
			got = refused
		}
		if got != test.want {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}
