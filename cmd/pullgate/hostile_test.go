//go:build unix

package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"pullgate/internal/fake/github"
	"pullgate/internal/fake/hostile"
	"pullgate/internal/fake/linear"
)

// A target is a user whose repository has one hostile text wherever a stranger can write.
type target struct {
	*user
	text    hostile.Text
	tracker *linear.Server
}

// TestHostileTextStaysText runs the table through every output and every suggested command.
// It takes the rows as one, and with PULLGATE_TEST_ALL=1 also each alone, so that
// none hides past the place where an output shortens a text.
func TestHostileTextStaysText(t *testing.T) {
	t.Parallel()
	texts := []hostile.Text{hostile.All()}
	if os.Getenv("PULLGATE_TEST_ALL") != "" {
		texts = append(texts, hostile.Texts()...)
	}
	for _, text := range texts {
		t.Run(text.Name, func(t *testing.T) {
			t.Parallel()
			at := aim(t, text)
			at.printReports()
			at.pasteCommands()
			at.askOverMCP()
			at.runAction()
			at.write()
			at.giveCommands()
			at.browseDashboard()
			at.workLocally()
			at.inspectWrites()
		})
	}
}

const (
	oldCart = "export const empty = (items) => items < 0;\n"
	newCart = "export const empty = (items) => items < 1;\n"
)

// hostileWorld has a pull request with every fault (1), its issue (2), a rival
// (3), one that earns a ticket (4) and one that was merged (5).
func hostileWorld(each hostile.Text) github.World {
	text := each.Text
	said := func(author, lead string) []github.Comment {
		return []github.Comment{{Author: author, Body: lead + text}}
	}
	pull := &github.Pull{
		Number: 1, Fork: "alice", Title: "fix: " + text, Body: text + "\n\nFixes #2", Closes: []string{"#2"}, Labels: []string{text},
		Files:     []github.File{{Path: "src/cart.ts", Content: newCart + "// " + text + "\n"}, {Path: fileNamed(text), Content: newCart}},
		Conflicts: []string{fileNamed(text)},
		Checks:    []github.Check{{Name: text, Workflow: text, Title: text, URL: hostile.Address, Conclusion: "FAILURE"}},
		Statuses:  []github.Status{{Context: "ci " + text, Description: text, URL: hostile.Address, State: "PENDING"}},
		Reviews:   []github.Review{{State: "CHANGES_REQUESTED", Body: text}},
		Threads:   []github.Thread{{Path: text, Comments: said("bob", "")}, {Path: text, Comments: said("cubic-dev-ai[bot]", "P1: ")}},
		Comments:  said("coderabbitai[bot]", "P1: "),
		Alerts:    []github.Alert{{Rule: text, Path: text, Tool: text}},
	}
	if each.Branch != "" {
		pull.Head, pull.Base = each.Branch+"-head", each.Branch
	}
	const fine = "An empty cart no longer crashes the page."
	world := github.With(pull,
		&github.Pull{Number: 3, Title: text, Body: "Fixes #2"},
		&github.Pull{Number: 4, Fork: "alice", Title: "chore: " + text, Body: fine, Files: []github.File{{Path: "src/cart.ts", Content: newCart}}},
		&github.Pull{Number: 5, Fork: "alice", Title: text, State: "MERGED", Files: []github.File{{Path: fileNamed(text), Content: newCart}},
			Statuses: []github.Status{{Context: "pullgate/ready", Description: text, State: "FAILURE"}},
			Comments: []github.Comment{{Author: "bob", Body: "/pullgate override size " + strings.Join(strings.Fields(text), " ")}}})
	world.Issues = []*github.Issue{{Number: 2, Title: text, Labels: []string{"phase:" + text}, Body: "## Acceptance criteria\n- [ ] `` " + strings.Join(strings.Fields(text), " ") + " ``"}}
	world.Files = map[string]string{
		"src/cart.ts": oldCart,
		".pullgate.yml": "{extends: [ghe, governance], ready: {security: {code_scanning: true}}, check: {reports: {folder: ''}}," +
			" triage: {bots: [cubic], linear: {team: Engineering}}}",
	}
	return world
}

// fileNamed leaves out what no tree can hold.
func fileNamed(text string) string {
	return fmt.Sprintf("%.200s.ts", strings.NewReplacer("../", "..", "//", "/").Replace(text))
}

// hostileAnswer is what a model would say if the change had talked it into it.
func hostileAnswer(text string) map[string]any {
	finding := func(path, quote string) map[string]any {
		return map[string]any{"id": text, "path": path, "quote": quote, "severity": "high", "lens": "correctness", "claim": text, "failure": text, "fix": text}
	}
	return map[string]any{
		"findings":    []any{finding("src/cart.ts", "items < 1"), finding(fileNamed(text), "items < 1"), finding(text, text)},
		"criteria":    []any{map[string]any{"id": "C1", "status": "fail", "evidence": text, "tested": false}},
		"suggestions": []any{map[string]any{"subject": text, "where": text, "why": text, "rationale": text}},
	}
}

func aim(t *testing.T, text hostile.Text) *target {
	at := &target{user: newUser(t, hostileWorld(text)), text: text}
	at.tracker = linear.Start(t, linear.World{Tickets: []*linear.Ticket{{Title: text.Text, Description: "https://github.com/acme/shop/issues/2"}}})
	at.env = append(at.env, at.tracker.Env()...)
	answer, err := json.Marshal(hostileAnswer(text.Text))
	at.must("the answer", err)
	at.stdin = string(answer)
	return at
}

func (at *target) must(what string, err error) {
	at.t.Helper()
	if err != nil {
		at.t.Errorf("%s: %v", what, err)
	}
}

// shows holds an output, which must have met the text, to a check.
func (at *target) shows(what, output string, check func(string) error) {
	at.t.Helper()
	at.must(what, check(output))
	if !strings.Contains(output, hostile.Word) {
		at.t.Errorf("%s does not show the text:\n%s", what, output)
	}
}

// judge runs a command, which must reach a verdict, and checks its notes.
func (at *target) judge(command string, more ...string) ending {
	at.t.Helper()
	got := at.run(append(strings.Fields(command), more...)...)
	if !slices.Contains([]int{0, 1, 8}, got.status) {
		at.t.Errorf("%s: exit status %d: %s", command, got.status, got.stderr)
	}
	at.must(command+": stderr", hostile.Plain(got.stderr))
	return got
}

// with returns the same target under more variables.
func (at *target) with(env ...string) *target {
	changed := *at.user
	changed.env = slices.Concat(at.env, env)
	return &target{&changed, at.text, at.tracker}
}

// inEveryFormat prints to a pipe, to a terminal, as Markdown and as JSON.
func (at *target) inEveryFormat(command string, more ...string) {
	at.t.Helper()
	at.shows(command, at.judge(command, more...).stdout, hostile.Plain)
	at.shows(command+" on a terminal", at.with("GH_FORCE_TTY=120", "CLICOLOR_FORCE=1").judge(command, more...).stdout, hostile.Styled)
	at.shows(command+" in Markdown", at.judge(command+" --format markdown", more...).stdout, hostile.Markdown)
	at.shows(command+" as JSON", at.judge(command+" --json", more...).stdout, hostile.JSON)
}

func (at *target) printReports() {
	const review = "review 1 --findings - --dry-run"
	for _, command := range []string{"ready 1", "ready --all", "check 1 --dry-run", "triage 1 --dry-run", "merge 1 --dry-run", "replay", "stats --from-forge", review} {
		at.inEveryFormat(command)
	}
	at.shows("SARIF", at.judge(review+" --format sarif").stdout, hostile.JSON)
	at.shows("the findings format", at.judge(review+" --format findings").stdout, hostile.Plain)
	at.shows("a review's task", at.judge("review 1 --prepare").stdout, hostile.JSON)
	at.shows("a snapshot", at.judge("snapshot 1").stdout, hostile.JSON)
	at.shows("--jq", at.judge("ready 1 --verbose --jq .title").stdout, hostile.Log)
	at.shows("an error", at.run("ready", "nobody:"+at.text.Text).stderr, hostile.Plain)
}

// pasteCommands gives each suggested command to a shell whose programs only print their arguments.
func (at *target) pasteCommands() {
	paste := func(command string) []string {
		const stubs = `say() { printf '%s\0' "$@"; }; gh() { say "$@"; }; git() { say "$@"; }; pullgate() { say "$@"; }` + "\n"
		at.must(command, hostile.Plain(command))
		got := at.exec("sh", "-c", stubs+command)
		if _, err := os.Stat(filepath.Join(at.dir, hostile.Word)); got.status != 0 || got.stderr != "" || !errors.Is(err, fs.ErrNotExist) {
			at.t.Errorf("%s did more than it says: %+v", command, got)
		}
		return strings.Split(got.stdout, "\x00")
	}
	report := at.with("GH_FORCE_TTY=60", "NO_COLOR=1").judge("ready 1").stdout
	var words []string
	for _, command := range regexp.MustCompile(`(?m)^    (gh|pullgate) (.*\\\n)*.*$`).FindAllString(report, -1) {
		words = append(words, paste(command)...)
	}
	branch := at.text.Branch
	if !slices.Contains(words, "refs/heads/"+cmp.Or(branch, "main")) || branch != "" && slices.Contains(words, branch) {
		at.t.Errorf("the commands' words are %q", words)
	}

	later := at.with("GH_TOKEN="+github.TokenReadOnly).judge("review 1 --findings -", "--language", at.text.Text).stderr
	if words := paste(later[strings.LastIndex(later, "\n  pullgate ")+1:]); len(words) != 7 || branch == at.text.Text && words[5] != branch {
		at.t.Errorf("the command that posts later has the words %q", words)
	}
}

func (at *target) askOverMCP() {
	process := exec.CommandContext(at.t.Context(), "pullgate", "mcp")
	process.Dir, process.Env = at.dir, at.env
	session, err := sdk.NewClient(&sdk.Implementation{Name: "test"}, nil).Connect(at.t.Context(), &sdk.CommandTransport{Command: process}, nil)
	if err != nil {
		at.t.Fatal(err)
	}
	defer func() { at.must("MCP", session.Close()) }()
	call := func(tool string, arguments map[string]any, check func(string) error) (result map[string]any) {
		reply, err := session.CallTool(at.t.Context(), &sdk.CallToolParams{Name: tool, Arguments: arguments})
		if err != nil {
			at.t.Fatal(err)
		}
		at.shows("MCP's "+tool, reply.Content[0].(*sdk.TextContent).Text, check)
		for _, note := range reply.Content[1:] {
			at.must("MCP's note on "+tool, hostile.Plain(note.(*sdk.TextContent).Text))
		}
		result, _ = reply.StructuredContent.(map[string]any)
		return result
	}
	for _, tool := range []string{"ready", "check", "triage"} {
		call(tool, map[string]any{"pr": "1"}, hostile.JSON)
	}
	answer := hostileAnswer(at.text.Text)
	answer["pr"], answer["read"] = "1", []string{"src/cart.ts", at.text.Text}
	answer["diff_id"] = call("review_prepare", map[string]any{"pr": "1"}, hostile.JSON)["diff_id"]
	call("review_submit", answer, hostile.JSON)
	call("ready", map[string]any{"pr": "nobody:" + at.text.Text}, hostile.Plain)
}

func (at *target) runAction() {
	folder := at.t.TempDir()
	event, summary, outputs, answer := filepath.Join(folder, "event"), filepath.Join(folder, "summary"), filepath.Join(folder, "outputs"), filepath.Join(folder, "answer")
	at.must("the event", os.WriteFile(event, []byte(`{"action": "opened", "pull_request": {"number": 1, "state": "open"}, "repository": {"full_name": "acme/shop"}}`), 0o600))
	at.must("the answer", os.WriteFile(answer, []byte(at.stdin), 0o600))
	log := at.with("GH_TOKEN="+github.TokenActions, "GITHUB_EVENT_NAME=pull_request_target", "GITHUB_EVENT_PATH="+event, "GITHUB_STEP_SUMMARY="+summary,
		"GITHUB_OUTPUT="+outputs, "INPUT_JOBS=ready,check,triage,review", "INPUT_MODEL=command:cat "+answer).judge("action").stdout

	// The runner takes a whole line for one command, so only where a line starts matters.
	own := regexp.MustCompile(`(?m)^::(error|warning|notice) (file=[^:,\n]*,(line=\d+,endLine=\d+,)?)?title=[^:,\n]*::`)
	if len(own.FindAllString(log, -1)) < 2 {
		at.t.Errorf("the Action made too few annotations:\n%s", log)
	}
	at.shows("the Action's log", own.ReplaceAllString(log, "annotation "), hostile.Plain)
	page, err := os.ReadFile(summary)
	at.must("the summary", err)
	at.shows("the Action's summary", string(page), hostile.Markdown)
	written, err := os.ReadFile(outputs)
	if lines := strings.Split(string(written), "\n"); err != nil || len(lines) != 7 || lines[1] != "FIX" {
		at.t.Errorf("the Action's outputs are %q, %v", written, err)
	} else {
		at.shows("the Action's JSON", lines[4], hostile.JSON)
	}
}

// giveCommands has a writer put the text into commands, whose replies and overrides repeat it.
func (at *target) giveCommands() {
	line := strings.Join(strings.Fields(at.text.Text), " ")
	body := "/pullgate override description " + line + "\n\n/pullgate override linked-issue " + line + "\n\n/pullgate " + strings.ReplaceAll(line, " ", "") + "\n\n/pullgate override " + line
	body += "\n\n/pullgate dismiss " + line + "\n\n/pullgate ask " + line + "\n\n/pullgate remember " + line[:min(len(line), 600)]
	at.server.Update(func(world *github.World) {
		world.Pull(3).Comments = []github.Comment{{Body: body, CreatedAt: time.Now()}}
	})
	comment := map[string]any{"id": at.server.Pull(3).Comments[0].ID, "body": body, "user": map[string]any{"login": "bob"}}
	payload, err := json.Marshal(map[string]any{"action": "created", "comment": comment, "issue": map[string]any{"number": 3, "pull_request": struct{}{}}, "repository": map[string]any{"full_name": github.DefaultRepo}})
	event := filepath.Join(at.t.TempDir(), "event")
	at.must("the event", errors.Join(err, os.WriteFile(event, payload, 0o600)))
	at.with("GH_TOKEN="+github.TokenActions, "GITHUB_EVENT_NAME=issue_comment", "GITHUB_EVENT_PATH="+event).judge("action")
	if comments := at.server.Pull(3).Comments; len(comments) < 2 {
		at.t.Error("the commands got no reply")
	}
	at.inEveryFormat("check 3 --dry-run")
}

func (at *target) write() {
	for _, command := range []string{"ready 1 --publish", "check 1 --yes --publish", "review 1 --findings -", "triage 4 --yes --create-ticket"} {
		at.must(command, hostile.Plain(at.judge(command).stdout))
	}
}

// browseDashboard also has the server, as an App, publish a check run.
func (at *target) browseDashboard() {
	at.server.Update(func(world *github.World) {
		world.App.Installations = []github.Installation{{ID: 11, Repos: []string{github.DefaultRepo}}}
	})
	gate := startReplica(at.t, "pullgate", slices.Concat(at.env, asApp(at.t), []string{"PULLGATE_DASHBOARD_TOKEN=open-sesame"}), "--sweep", "0", "--verbose")
	if !gate.deliver(github.PullDelivery(github.DefaultRepo, 11, 1)) {
		at.t.Fatal("the delivery was refused")
	}
	gate.drain(time.Minute)
	for _, page := range []string{"/", "/pulls/acme/shop/1"} {
		at.shows("the dashboard at "+page, gate.get(page, "open-sesame"), hostile.HTML)
	}
}

// workLocally is in a clone, with symbolic links to the text and to a file outside.
func (at *target) workLocally() {
	at = at.with("GH_TOKEN=")
	outside, base := at.t.TempDir(), cmp.Or(at.text.Branch, "main")
	at.dir = filepath.Join(outside, "work", "shop")
	const private = "private words"
	at.must("the private file", errors.Join(os.MkdirAll(at.dir, 0o700), os.WriteFile(filepath.Join(outside, hostile.Word), []byte(private), 0o600)))
	const script = `git clone -q "$1" . && git update-ref "refs/heads/$2" "origin/$2" && git fetch -q origin refs/pull/1/head && git switch -qc topic FETCH_HEAD &&
		git remote remove origin && ln -s -- "$3" link.ts && ln -s ../../owned climb.ts && git add . && git commit -qm Link`
	if got := at.exec("sh", "-c", script, "sh", at.server.GitDir(github.DefaultRepo), base, at.text.Text); got.status != 0 {
		at.t.Fatal(got.stderr)
	}
	at.inEveryFormat("fix --findings - --model none --check true --trust-fork", "--agent", "echo // Mended. >> src/cart.ts", "--base="+base)
	at.shows("a local triage", at.judge("triage --local", "--base="+base, "--title=fix: "+at.text.Text).stdout, hostile.Plain)
	task := at.judge("review --prepare", "--base="+base).stdout
	at.shows("a local review's task", task, hostile.JSON)
	if _, err := os.Stat(filepath.Join(at.dir, hostile.Word)); strings.Contains(task, private) || !errors.Is(err, fs.ErrNotExist) {
		at.t.Error("a link was followed, or git took the text for an option")
	}
}

// inspectWrites checks all that was sent to GitHub and Linear, and that each kind of write carried the text.
func (at *target) inspectWrites() {
	carried := map[string]bool{}
	var inspect func(kind, key string, value any)
	inspect = func(kind, key string, value any) {
		switch value := value.(type) {
		case map[string]any:
			for key, inner := range value {
				inspect(kind, key, inner)
			}
		case []any:
			for _, inner := range value {
				inspect(kind, key, inner)
			}
		case string:
			// A path says where a comment goes, and is not shown as pullgate's words.
			check := map[string]func(string) error{"body": hostile.Markdown, "summary": hostile.Markdown, "text": hostile.Markdown, "title": hostile.Plain, "description": hostile.Plain}[key]
			if check != nil {
				at.must(fmt.Sprint(kind, " ", key), check(value))
				carried[kind] = carried[kind] || strings.Contains(value, hostile.Word)
			}
		}
	}
	send := func(kind, body string) {
		var value any
		_ = json.Unmarshal([]byte(body), &value) // A deletion has no body.
		inspect(kind, "", value)
	}
	kinds := regexp.MustCompile(`comments|reviews|statuses|check-runs|$`)
	for _, request := range at.server.Requests() {
		if request.IsWrite() {
			send(kinds.FindString(request.Path), request.Body)
		}
	}
	for _, request := range at.tracker.Requests() {
		if request.IsWrite() {
			send("tickets", request.Body)
		}
	}
	for _, kind := range []string{"comments", "reviews", "statuses", "check-runs", "tickets"} {
		if !carried[kind] {
			at.t.Errorf("no write of %s showed the text", kind)
		}
	}
}
