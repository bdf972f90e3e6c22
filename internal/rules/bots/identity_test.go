package bots

import (
	"testing"

	"pullgate/internal/policy"
	"pullgate/internal/pr"
)

func TestAuthorOf(t *testing.T) {
	known := builtIn()
	known["suffixed"] = policy.Bot{Logins: []string{"Lint[bot]"}, MachineUsers: []string{"lint-user"}}
	for _, test := range []struct{ author, body, want string }{
		{"acme-review[bot]", "", "acme"},
		{"acme-review", "", ""},
		{"acme-review-two[bot]", "", ""},
		{"lint[bot]", "", "suffixed"},
		{"lint", "", ""},
		{"lint-user", "", "suffixed"},
		{"Copilot[bot]", "", "copilot"},
		{"", "", ""},
		{"github-actions[bot]", "<!-- id -->\n## PR Reviewer Guide 🔍", "pr-agent"},
		{"github-actions[bot]", "**Suggestion:** Check nil. [bug, importance: 7]", "pr-agent"},
		{"github-actions[bot]", "Coverage fell.\n## PR Reviewer Guide", ""},
		{"robin", "## PR Reviewer Guide", ""},
	} {
		if got, ok := AuthorOf(comment(pr.ParseActor(test.author), test.body, 1), known); got != test.want || ok != (got != "") {
			t.Errorf("%s saying %q: got %q, %t, want %q", test.author, test.body, got, ok, test.want)
		}
	}
}

func TestOwnerOf(t *testing.T) {
	known := builtIn()
	known["workflow"] = policy.Bot{Logins: []string{"github-actions"}, Checks: []string{"ai * (*)"}}
	workflow := pr.App{Slug: "github-actions"}
	for _, test := range []struct {
		check pr.Check
		want  string
	}{
		{pr.Check{Name: "anything", App: pr.App{Slug: "acme-review"}}, "acme"},
		{pr.Check{Name: "CodeQL", App: pr.App{Slug: "cursor"}}, "bugbot"},
		{pr.Check{Name: "anything", Status: true, Creator: rabbit}, "coderabbit"},
		{pr.Check{Name: "anything", Status: true, Creator: pr.ParseActor("coderabbitai")}, ""},
		{pr.Check{Name: "security/snyk (acme/shop)", Status: true, Creator: robin}, "snyk"},
		{pr.Check{Name: "Socket Security: Project Report"}, "socket"},
		{pr.Check{Name: "[api] SonarCloud Code Analysis"}, "sonar"},
		{pr.Check{Name: "AI review (go)", App: workflow}, "workflow"},
		{pr.Check{Name: "AI review (go) upload", App: workflow}, ""},
		{pr.Check{Name: "CodeRabbit config lint", App: workflow}, ""},
	} {
		if got, ok := OwnerOf(test.check, known); got != test.want || ok != (got != "") {
			t.Errorf("%+v: got %q, %t, want %q", test.check, got, ok, test.want)
		}
	}
}
