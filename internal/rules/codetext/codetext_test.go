package codetext

import (
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestViews(t *testing.T) {
	for _, test := range []struct{ file, text, uncommented, code string }{
		{"a.go", `f("//") // x`, `f("//")     `, `f("  ")     `},
		{"a.go", "`\\` /* a\nb */c", "`\\`     \n    c", "` `     \n    c"},
		{"a.py", `"""a"b""" # c`, `"""a"b"""    `, `"""   """    `},
		{"a.js", `'a\'b' /it's/`, `'a\'b' /it's/`, `'    ' /it's/`},
		{"a.sql", `"t" 'x' -- y`, `"t" 'x'     `, `"t" ' '     `},
	} {
		if got := Of(test.file, test.text); got != (Text{test.uncommented, test.code}) {
			t.Errorf("Of(%q) = %q", test.text, got)
		}
	}
}

func TestOffsetsAreKept(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		file := rapid.SampledFrom([]string{"a.go", "a.py", "a.sql", "a.rs", "a.xml"}).Draw(t, "file")
		text := rapid.StringOf(rapid.RuneFrom([]rune("\"'`\\/*#-\n aé"))).Draw(t, "text")
		if code := Of(file, text).Code; len(code) != len(text) || strings.Count(code, "\n") != strings.Count(text, "\n") {
			t.Fatalf("got %q", code)
		}
	})
}
