package pr_test

import (
	"testing"

	"pullgate/internal/pr"
)

func TestRequiredChecksArePatternsOnlyOnGitea(t *testing.T) {
	gitea := pr.Dialect{Name: pr.Gitea}
	for _, test := range []struct {
		required, name string
		want           bool
	}{
		{"*", "CI / test (pull_request)", true},
		{"CI / *", "CI / test (push)", true},
		{"ci/**/lint", "ci/a/b/lint", true},
		{"ci?lint", "ci/lint", true},
		{"{lint,test}", "test", true},
		{"test-[!a-c]", "test-d", true},
		{`test \[linux\]`, "test [linux]", true},
		{"test [linux]", "test [linux]", false},
		{"lint*", "Lint", false},
		{"lint", "lint-go", false},
	} {
		if got := gitea.MatchesCheck(test.required, test.name); got != test.want {
			t.Errorf("on Gitea, %q covers %q: %t", test.required, test.name, got)
		}
		if got := (pr.Dialect{}).MatchesCheck(test.required, test.name); got != (test.required == test.name) {
			t.Errorf("on GitHub, %q covers %q: %t", test.required, test.name, got)
		}
	}
}
