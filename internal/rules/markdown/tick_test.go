package markdown_test

import (
	"strings"
	"testing"

	"pullgate/internal/rules/markdown"
)

func TestTickChangesOnlyTheWantedBoxesOfTheSection(t *testing.T) {
	const body = "- [ ] It rounds\r\n## Criteria\r\n```\r\n- [ ] It rounds\r\n```\r\n- [?] It **rounds**\r\n- [ ] It takes `[ ]`\r\n- [x] It adds\r\n"
	got, count := markdown.Tick(strings.Replace(body, "?", " ", 1), "Criteria", func(text string) bool { return text == "It rounds" || text == "It adds" })
	if got != strings.Replace(body, "?", "x", 1) || count != 1 {
		t.Errorf("ticked %d in %q", count, got)
	}
}
