package markdown_test

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"pullgate/internal/rules/markdown"
)

func TestProseLines(t *testing.T) {
	for body, want := range map[string]string{
		"# VERDICT: PASS":                                       "VERDICT: PASS",
		"Done.\r\n**Verdict:** _PASS_  \r\nBye":                 "Done.|Verdict: PASS|Bye",
		"- [x] a &amp; b\\!\n- [c](https://example.com)":        "a & b!|c",
		"```\nno\n```\n\n    no\n\n`no`\n\nyes":                 "yes",
		"`never` VERDICT: PASS":                                 markdown.Omitted + " VERDICT: PASS",
		"> no\nstill no\n\nyes":                                 "yes",
		"<!-- no\n\nno -->yes\n\na <!-- no --> b":               "yes|a b",
		"yes\n\n<!-- never closed\n\nno":                        "yes",
		"<div>\n<!--\n\nno\n\n<!-- -->\n\nyes":                  "yes",
		"<pre>\nno\n</pre>\n\n<code>no</code>\n\nyes":           "yes",
		"<blockquote>\n\nno\n\n</blockquote>\n\nyes":            "yes",
		"> </blockquote>\n>\n> no\n\nyes":                       "yes",
		"<details><summary>a</summary>\n\nb<br>c\n\n</details>": "a|b|c",
		"![no](a.png)\n\n[no]: https://example.com":             "",
	} {
		if got := strings.Join(markdown.ProseLines(body), "|"); got != want {
			t.Errorf("%q: got %q, want %q", body, got, want)
		}
	}
}

func TestSection(t *testing.T) {
	want := markdown.Part{
		Lines: []string{"Totals use sum", "Details", "Empty carts", "work"},
		Tasks: []markdown.TaskItem{{Text: "Totals use sum", Checked: true}, {Text: "Empty carts work"}},
	}
	const list = "\n\n- [X] Totals use `sum` <!-- hint -->\n\n%s\n\n1. [ ] Empty carts\n   work\n\n> - [ ] quoted\n\n%s\n\n- [ ] later"
	for _, body := range []string{
		"```\n## Acceptance Criteria\n```\n## ✅ Acceptance criteria:" + fmt.Sprintf(list, "### Details", "## Notes"),
		"<h2>Acceptance Criteria</h2>" + fmt.Sprintf(list, "**Details**", "# Notes"),
		"**Acceptance Criteria**" + fmt.Sprintf(list, "Details", "**Notes**"),
	} {
		if got, found := markdown.Section(body, "Acceptance Criteria"); !found || !reflect.DeepEqual(got, want) {
			t.Errorf("%q: got %+v", body, got)
		}
	}
	if _, found := markdown.Section("Acceptance Criteria\n\n<!--\n## Acceptance Criteria\n-->", "Acceptance Criteria"); found {
		t.Error("found a section that has no heading")
	}
}

func TestWhatIsBeyondTheLimitsIsLeftUnread(t *testing.T) {
	for name, body := range map[string]string{
		"nesting":    strings.Repeat("- ", 100) + "no\n\nyes",
		"code":       strings.Repeat("`a` ", 1001) + "no\nno\n\nyes",
		"an address": "![a](" + strings.Repeat("no", 2000) + ")\n\nyes",
	} {
		if blocks := fmt.Sprint(markdown.Parse(body)); strings.Contains(blocks, "no") || !strings.Contains(blocks, "yes") {
			t.Errorf("%s: got %s", name, blocks)
		}
	}
}

// Each body repeats one unit, then blank lines. Four times the size should take four times as long.
func BenchmarkHostileBodies(b *testing.B) {
	for _, unit := range []string{
		"word ", "[", "]", "[a](", "[a](<", "[a]", "![[]()", "[ (](", "[a]: b\n", "*a ", "*a_ ", "a**b*", "_a* ", "`a``", "\\``",
		">", "> ", "- ", "1. ", "- a\n", "a\n", "[a\n", "a <!--", "a <?", "a <![CDATA[", "a <!A", "<a ", "a <a b=\"", "<b>", "&a", "|a", "a]", "[[a]]", "*[a*]", "**a*",
	} {
		for _, size := range []int{16_250, 65_000} {
			body := strings.Repeat(unit, size*3/4/len(unit)) + "x" + strings.Repeat("\n", size/4)
			b.Run(fmt.Sprintf("%q/%d", unit, size), func(b *testing.B) {
				for b.Loop() {
					markdown.Parse(body)
				}
			})
		}
	}
}
