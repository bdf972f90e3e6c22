package bots

import (
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"pullgate/internal/policy"
	"pullgate/internal/pr"
)

// findingOn returns the finding for a thread of a bot that has no phrases of its own.
func remarkOn(body string) (Finding, bool) {
	return threadFinding(thread(acme, body), policy.Bot{})
}

var markers = []struct {
	body, grade string
	blocking    bool
	headline    string
}{
	{"_⚠️ Potential issue_ | _🟠 Major_\n\n**The total can go negative.**", "major", true, "The total can go negative."},
	{"_🔴 Critical_ | _🔒 Security_\r\n\r\nLeaks the key.", "critical", true, "Leaks the key."},
	{"_🎯 Correctness_ | _⚡ Quick win_ | _🟡 Minor_\n\n🛑 must fix", "minor", false, "🛑 must fix"},
	{"_🧹 Nitpick_ | _🔵 Trivial_\n\nRename `n`.", "trivial", false, "Rename n."},
	{"<!-- metadata:{\"confidence\":8} -->\nP0: Drops the table.", "p0", true, "Drops the table."},
	{"<!-- one\n\ntwo --><!-- three -->P2: A blocking call.", "p2", false, "A blocking call."},
	{"_🐛 Bug_ | _🟡 Minor_\n<details>\n<summary>Analysis</summary>\nRan it.\n</details>\n\n**Wrong sign.**", "minor", false, "Wrong sign."},
	{"**P1** Off by one.", "p1", true, "Off by one."},
	{"[P3] Typo.", "p3", false, "Typo."},
	{"P1: 2 callers still pass nil.", "p1", true, "2 callers still pass nil."},
	{`<a href="#"><img alt="P1" src="https://b.example/p1.svg"></a> **Leak**`, "p1", true, "Leak"},
	{"**<sub><sub>![P1 Badge](https://b.example/1)</sub></sub>  Keep the sign**", "p1", true, "Keep the sign"},
	{"![medium](m.svg) ![security-high](h.svg)\n\nSee [the docs](https://d.example).", "high", true, "See the docs."},
	{"<h3><picture>\n<img src=\"https://b.example/severity_major.svg\"/>\n</picture>Unused</h3>", "major", true, "Unused"},
	{"### Missing export\n\n**High Severity**\n\nText.", "high", true, "Missing export"},
	{"### Stale flag\n\n<!-- **Low Severity** -->\n\nBlocking read.", "low", false, "Stale flag"},
	{"**[Critical]** SQL injection", "critical", true, "SQL injection"},
	{"🔴 **Severity:** High\n\nRace.", "high", true, "Race."},
	{"**Suggestion:** Check nil. [possible issue, importance: 9]", "importance 9", true, "Check nil. [possible issue, importance: 9]"},
	{"**Suggestion:** Tidy.\nThen test. [general, importance: 8]", "importance 8", false, "Tidy."},

	{"A critical section with high contention, like P1: see below.", "", false, "A critical section with high contention, like P1: see below."},
	{"High-level note: fine.", "", false, "High-level note: fine."},
	{"### Critical section is long\n\nShorten it.", "", false, "Critical section is long"},
	{"Rename it.\n\n**High Severity**", "", false, "Rename it."},
	{"```\nP0: x\n```\nP1: y", "", false, "y"},
	{"    P0: indented code", "", false, ""},
	{"`P0:` is parsed wrongly.", "", false, "P0: is parsed wrongly."},
	{"> _🔴 Critical_\n\nThat was too strong.", "", false, "That was too strong."},
	{"## Scan\n| Critical | High |\n|-|-|", "", false, "Scan"},
	{"## Scan\n**Critical:** 0, **High:** 0", "", false, "Scan"},
	{"![high resolution](a.png)\nBlurry\x1b[2J.", "", false, "Blurry [2J."},
}

func TestGradeComesFromTheMarkerAtTheTop(t *testing.T) {
	for _, test := range markers {
		got, _ := remarkOn(test.body)
		if got.Grade.String() != test.grade || got.Blocking != test.blocking || got.Headline != test.headline {
			t.Errorf("%q\n got %q, %t, %q\nwant %q, %t, %q", test.body, got.Grade, got.Blocking, got.Headline, test.grade, test.blocking, test.headline)
		}
	}
}

func TestSeverityFieldOutranksTheText(t *testing.T) {
	for severity, blocking := range map[string]bool{"HIGH": true, "MEDIUM": false, "LOW": false} {
		open := thread(acme, "You must fix this.")
		open.Comments[0].Severity = severity
		if got, _ := threadFinding(open, policy.Bot{}); got.Blocking != blocking || got.Grade.String() != strings.ToLower(severity) {
			t.Errorf("%s: got %+v", severity, got)
		}
	}
}

var wordings = map[string]bool{
	"🛑 Drops the table.":                          true,
	"You MUST FIX this.":                          true,
	"**Must-fix**: the leak":                      true,
	"This is _blocking_.":                         true,
	"Blocking: no input is validated.":            true,
	"Must fix: none of the callers check it.":     true,
	"Do not merge, blocking.":                     true,
	"The first is non-blocking; this is blocking": true,
	"It is not safe and you must fix it.":         true,
	"> [!CAUTION]\n> Must fix before merging.":    true,
	"A stray ` and <!-- do not hide: must fix":    true,
	"```\ncode\n```\nmust fix":                    true,
	"> ```\n> code\n\nmust fix":                   true,
	"- item\n\n    must fix":                      true,

	"Non-blocking: rename.":                    false,
	"non‑blocking, nonblocking, non blocking":  false,
	"This is **not** blocking.":                false,
	"It isn't blocking.":                       false,
	"No blocking issues.":                      false,
	"No critical or blocking issues.":          false,
	"I don't see any blocking problems.":       false,
	"Not a must-fix.":                          false,
	"🛑 Blocking issues: 0":                     false,
	"### Must fix\n\nNone.":                    false,
	"Unblocking the queue sets is_blocking.":   false,
	"Call `blocking()` or ``a ` must fix``.":   false,
	"````go\n```\n// must fix\n````":           false,
	"~~~\n🛑\n~~~":                              false,
	"<pre>\nblocking\n</pre><code>🛑</code>":    false,
	"<!--\nmust fix\n-->Rename.":               false,
	"> must fix\n\nI disagree.":                false,
	`The label "must fix" is misspelt.`:        false,
	"See [this](https://d.example/blocking).":  false,
	"See https://d.example/blocking for more.": false,
}

func TestWordsBlockOnlyWhenMeant(t *testing.T) {
	for body, want := range wordings {
		if got, _ := remarkOn(body); got.Blocking != want {
			t.Errorf("%q: blocking is %t", body, got.Blocking)
		}
	}
}

func FuzzGrade(f *testing.F) {
	for _, test := range markers {
		f.Add(test.body)
	}
	for body := range wordings {
		f.Add(body)
	}
	f.Add(outsideDiffReview)
	known := builtIn()
	f.Fuzz(func(t *testing.T, body string) {
		pull := snapshot(thread(rabbit, body), comment(rabbit, body, 1))
		for _, finding := range Reports(pull, nil, known)[0].Open {
			if finding.Grade.known() && finding.Blocking != finding.Grade.Blocking() {
				t.Errorf("words outranked the grade: %+v", finding)
			}
			if utf8.RuneCountInString(finding.Headline) > 100 || strings.ContainsFunc(finding.Headline, unicode.IsControl) {
				t.Errorf("headline %q is not one short line", finding.Headline)
			}
		}
		if got := gradeOf(pr.Comment{}, read("P1: Wrong.\n"+body)); got.String() != "p1" {
			t.Errorf("later text changed the grade to %q", got)
		}
		fence := strings.Repeat("`", strings.Count(body, "`")+3)
		if got, open := remarkOn(fence + "\n" + body + "\n" + fence); !open || got.Blocking || got.Grade.known() {
			t.Errorf("code was read as prose: open %t, %+v", open, got)
		}
	})
}
