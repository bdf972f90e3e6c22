package render

import "testing"

func TestProseKeepsOnlyCodeSpans(t *testing.T) {
	for text, want := range map[string]string{
		"Call `a_b<T>()` *now*, @sam.": "Call `a_b<T>()` \\*now\\*, @&#8203;sam.",
		"`a` and `b`":                  "`a` and `b`",
		"an odd ` <b>":                 "an odd \\` &lt;b&gt;",
		"``<b>``":                      "\\`\\`&lt;b&gt;\\`\\`",
		"`a``<b>`":                     "\\`a\\`\\`&lt;b&gt;\\`",
		"https://a.example/`<b>`":      "https://a.example/\\`&lt;b&gt;\\`",
		"\\`<b>`":                      "\\\\`<b>`",
		"`<!-- x -->`":                 "`<!\u200b-- x -->`",
	} {
		if got := Prose(text); got != want {
			t.Errorf("Prose(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestFenceHoldsCodeExactlyOrNotAtAll(t *testing.T) {
	for code, want := range map[string]string{
		"\ta()":      "```go\n\ta()\n```",
		"":           "```go\n```",
		"```\nb\n":   "````go\n```\nb\n````",
		"<!-- x -->": "",
		"a\x1b[0m":   "",
	} {
		if got, ok := Fence("go", code); got != want || ok != (want != "") {
			t.Errorf("Fence(%q) = %q, %t", code, got, ok)
		}
	}
}

func TestShortenCutsBetweenCharacters(t *testing.T) {
	if got := Shorten("ééééé", 8); got != "éé…" {
		t.Errorf("got %q", got)
	}
}

func TestParagraphsKeepOnlyListsAndCode(t *testing.T) {
	const text = "# Yes, @sam\r\n\r\n- `a`\n* <b>\n```go\nx := \"<!-- y\"\n```\nDone.\n```\nopen"
	const want = "\\# Yes, @&#8203;sam\n\n- `a`\n- &lt;b&gt;\n\n```\nx := \"<!\u200b-- y\"\n```\n\nDone.\n\n```\nopen\n```"
	if got := Paragraphs(text); got != want {
		t.Errorf("got %q", got)
	}
}
