package conventions

import (
	"strings"
	"testing"

	"pullgate/internal/diff"
)

func TestWithRuleFilesEachRuleUnderItsGlobOnce(t *testing.T) {
	const want = rulesIntro + "\n- Cents.\n- UTC.\n\n## `billing/`\n\n- Keys.\n- Audit.\n\n## `*.sql`\n\n- No drops.\n"
	text := ""
	for range 2 {
		for _, each := range [][2]string{{"Keys.", "billing/"}, {"Cents.", ""}, {"No drops.", "*.sql"}, {"Audit.", "billing/"}, {"UTC.", ""}} {
			text = WithRule(text, each[0], each[1])
		}
		if text != want {
			t.Fatalf("got:\n%s", text)
		}
	}
	if got := WithRule("\ufeff# Ours\r\n\r\n- One.", "Two.", ""); got != "\ufeff# Ours\r\n\r\n- One.\r\n- Two.\r\n" {
		t.Errorf("got %q", got)
	}
}

func TestRememberedRulesReachOnlyTheFilesThatTheyCover(t *testing.T) {
	const text = "\ufeff- Cents.\r\n## `billing/` and `*.sql`\r\n- Keys.\r\n### Detail\r\n- Deep.\r\n```\r\n# A comment\r\n```\r\n- Late.\r\n## Using `ctx`\r\n- UTC.\r\n"
	for path, want := range map[string]string{"web/a.ts": "Cents. UTC.", "billing/x/a.go": "Cents. Keys. Deep. Late. UTC.", "db/a.sql": "Cents. Keys. Deep. Late. UTC."} {
		var got []string
		for _, rule := range Remembered(text, []diff.File{{Path: path}}) {
			for line := range strings.Lines(rule.Text) {
				if item, ok := strings.CutPrefix(strings.TrimSpace(line), "- "); ok {
					got = append(got, item)
				}
			}
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s gets %q, want %s", path, got, want)
		}
	}
}
