package cli

import (
	"bufio"
	"os"
	"strings"
	"testing"

	"pullgate/internal/fake/github"
)

func TestInitAsksOnATerminal(t *testing.T) {
	for name, test := range map[string]struct {
		token, typed string
		// said are in the questions or the result, and unsaid is in neither.
		said   []string
		unsaid string
	}{
		"only Enter":       {github.TokenAdmin, "", []string{"wrote .pullgate.yml"}, "wrote .github"},
		"a slip, repaired": {github.TokenWrite, "a\nmrge\nmerge\nmakers/pullgate@v1\nn\n", []string{`"mrge" is not a job`, "pullgate-relay.yml", "pullgate-merge.yml"}, "required check now?"},
		"an administrator": {github.TokenAdmin, "actions\n\n\nno\nyes\n", []string{"required check now?", "added the rule", "acme/pullgate@"}, "pullgate-merge.yml"},
		"a no":             {github.TokenAdmin, "actions\n\n\n\n\n", []string{"required check now?", "pullgate init --require"}, "added the rule"},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			t.Chdir(dir)
			for _, variable := range append(github.Start(t, github.World{}).Env(test.token), "GH_REPO="+github.DefaultRepo, "GIT_CEILING_DIRECTORIES="+os.TempDir(), "GH_HOST=", "GITHUB_SERVER_URL=") {
				name, value, _ := strings.Cut(variable, "=")
				t.Setenv(name, value)
			}
			var screen strings.Builder
			keyboard := &console{out: &screen, err: &screen, answers: bufio.NewReader(strings.NewReader(test.typed))}
			if err := runInit(t.Context(), keyboard, &initOptions{}); err != nil || strings.Contains(screen.String(), test.unsaid) {
				t.Errorf("%v:\n%s", err, &screen)
			}
			for _, want := range test.said {
				if !strings.Contains(screen.String(), want) {
					t.Errorf("no %q in:\n%s", want, &screen)
				}
			}
		})
	}
}

func TestInitAsksNothingMoreIfNoServerCanBeConnected(t *testing.T) {
	t.Chdir(t.TempDir())
	t.Setenv("GIT_CEILING_DIRECTORIES", os.TempDir())
	t.Setenv("GH_REPO", "")
	var screen strings.Builder
	keyboard := &console{out: &screen, err: &screen, answers: bufio.NewReader(strings.NewReader("server\nready\nhttp://127.0.0.1:8080\n"))}
	if err := runInit(t.Context(), keyboard, &initOptions{}); err == nil || strings.Contains(screen.String(), "Which jobs?") {
		t.Errorf("outside a repository: got %v after:\n%s", err, &screen)
	}
}
