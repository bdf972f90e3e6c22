package owners_test

import (
	"strings"
	"testing"

	"pullgate/internal/pr"
	"pullgate/internal/rules/owners"
)

func TestGiteaAddsUpEveryMatchingExpression(t *testing.T) {
	file := owners.Parse(strings.Join([]string{
		`.*\\.go @ada @acme/api # Go`,
		`docs/.* lin`,
		`!web/.* @Ada`,
		`web/a\ b\#1 @zoe`,
		`# A comment.`,
		`(unclosed @nobody`,
		`orphan/.*`,
	}, "\r\n"), pr.Dialect{Name: pr.Gitea})
	for path, want := range map[string]string{
		"cart/total.go": "@ada @acme/api",
		"docs/intro.md": "@lin @Ada",
		"web/cargo":     "",
		"web/docs/a":    "",
		"web/a b#1":     "@zoe",
	} {
		if names, _ := file.Match(path); strings.Join(names, " ") != want {
			t.Errorf("%s belongs to %v, want %s", path, names, want)
		}
	}
	if got := strings.Join(file.Skipped, "\n"); !strings.Contains(got, "line 6") || !strings.Contains(got, "line 7") {
		t.Errorf("skipped:\n%s", got)
	}
}
