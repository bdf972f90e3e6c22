package main

import (
	"bufio"
	"html"
	"io"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pullgate/internal/fake/github"
)

// expect runs pullgate, which must end with a status and print some texts.
func (u *user) expect(status int, command string, texts ...string) string {
	u.t.Helper()
	end := u.run(strings.Fields(command)...)
	printed := end.stdout + end.stderr
	if end.status != status || slices.ContainsFunc(texts, func(text string) bool { return !strings.Contains(printed, text) }) {
		u.t.Fatalf("pullgate %s: want status %d and %q, got %d:\n%s", command, status, texts, end.status, printed)
	}
	return printed
}

// source sets the variables of a file, as a shell would.
func (u *user) source(path string) {
	u.t.Helper()
	for line := range strings.Lines(u.exec("sh", "-c", `set -a && . "$0" && env`, path).stdout) {
		u.env = append(u.env, strings.TrimSuffix(line, "\n"))
	}
}

// browse sends a request, and follows redirects up to the page that installs an App. It returns that page's address, or else the body.
func (u *user) browse(address string, form url.Values) (status int, page string) {
	u.t.Helper()
	request, err := http.NewRequestWithContext(u.t.Context(), map[bool]string{true: http.MethodGet, false: http.MethodPost}[form == nil], address, strings.NewReader(form.Encode()))
	u.must(err)
	browser := http.Client{CheckRedirect: func(next *http.Request, _ []*http.Request) error {
		return map[bool]error{true: http.ErrUseLastResponse}[strings.HasSuffix(next.URL.Path, "/installations/new")]
	}}
	reply, err := browser.Do(request)
	u.must(err)
	defer reply.Body.Close()
	body, err := io.ReadAll(reply.Body)
	u.must(err)
	return reply.StatusCode, reply.Header.Get("Location") + string(body)
}

func TestInitMakesTheAppThatDoctorAccepts(t *testing.T) {
	t.Parallel()
	u := newUser(t, github.World{})
	secrets := filepath.Join(t.TempDir(), "my secrets")
	u.env = append(u.env, "GITHUB_SERVER_URL="+u.server.URL, "GH_TOKEN=")
	args := []string{"init", "--server", "https://gate.example.com/", "--jobs", "review,merge,commands", "--secrets", secrets}
	process := exec.CommandContext(t.Context(), "pullgate", args...)
	var said strings.Builder
	process.Dir, process.Env, process.Stdout = u.dir, u.env, &said
	notes, err := process.StderrPipe()
	u.must(err)
	u.must(process.Start())
	var address string
	for lines := bufio.NewScanner(notes); !strings.HasPrefix(address, "http://127.0.0.1:") && lines.Scan(); {
		address = strings.TrimSpace(lines.Text())
	}

	if status, _ := u.browse(address+"/created?code=guess&state=other", nil); status != http.StatusBadRequest {
		t.Errorf("an answer with another state got %d", status)
	}
	_, page := u.browse(address, nil)
	attribute := func(name string) string {
		return html.UnescapeString(regexp.MustCompile(name + `="([^"]*)"`).FindStringSubmatch(page)[1])
	}
	if _, landed := u.browse(attribute("formaction"), url.Values{"manifest": {attribute("value")}}); !strings.HasPrefix(landed, u.server.URL+"/apps/pullgate/installations/new") {
		t.Fatalf("the browser ended at %s", landed)
	}
	u.must(process.Wait())
	envFile := filepath.Join(secrets, "server.env")
	if info, err := os.Stat(envFile); err != nil || info.Mode().Perm() != 0o600 || strings.Contains(said.String(), github.AppWebhookSecret) || !strings.Contains(u.read(envFile), github.AppWebhookSecret) {
		t.Errorf("the secret is not kept as one (%v):\n%s", err, said.String())
	}
	if !strings.Contains(said.String(), "pullgate serve --db '"+filepath.Join(secrets, "pullgate.db")+"'") {
		t.Errorf("the database is not kept beside the secrets:\n%s", said.String())
	}
	if again := u.run(args...); again.status != 0 || !strings.Contains(again.stdout, "The App exists already") {
		t.Errorf("a second run: %+v", again)
	}

	u.source(envFile)
	u.expect(4, "doctor", "is not installed on acme/shop")
	u.server.Update(func(world *github.World) {
		if world.App.WebhookURL != "https://gate.example.com/webhook" {
			t.Errorf("the webhook goes to %s", world.App.WebhookURL)
		}
		world.App.Installations = []github.Installation{{ID: 7, Repos: []string{github.DefaultRepo}}}
		world.Files = map[string]string{".pullgate.yml": u.read(filepath.Join(u.dir, ".pullgate.yml"))}
	})
	if printed := u.expect(0, "doctor", "✓ job:ready", "✓ job:review", "✓ job:merge"); strings.Contains(printed, "lacks") || strings.Contains(printed, "job:triage") {
		t.Error(printed)
	}
	u.server.Update(func(world *github.World) {
		world.App.Permissions["contents"], world.App.Events = "read", slices.DeleteFunc(world.App.Events, func(event string) bool { return event == "status" })
	})
	u.expect(1, "doctor", "the App lacks `contents: write` to merge", "lacks `contents: write` to resolve threads", "does not get the events status")

	u.env = append(u.env, "GH_TOKEN="+github.TokenAdmin)
	u.expect(0, "init --require", "requires pullgate/ready from App 4242")
	u.server.View(func(world *github.World) {
		if checks := world.Protection.Ruleset.Checks; !slices.Contains(checks, github.RequiredCheck{Name: "pullgate/ready", App: "pullgate"}) {
			t.Errorf("the branch requires %v", checks)
		}
	})
}
