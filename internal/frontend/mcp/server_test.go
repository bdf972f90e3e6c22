package mcp

import (
	"encoding/json"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"pullgate/internal/fake/github"
	"pullgate/internal/load"
)

type object = map[string]any

// An agent is a client of a server whose GitHub is a fake.
type agent struct {
	t       *testing.T
	github  *github.Server
	session *sdk.ClientSession
	tools   map[string]*sdk.Tool
}

// contribution is an outsider's change that has no test.
func contribution() *github.Pull {
	return &github.Pull{Number: 1, Fork: "alice", Files: []github.File{{Path: "cart/total.go", Content: "package cart\n\nfunc Mean(sum, count int) int {\n\treturn sum / count\n}\n"}}}
}

func connect(t *testing.T, world github.World, options Options) *agent {
	t.Helper()
	a := &agent{t: t, github: github.Start(t, world), tools: map[string]*sdk.Tool{}}
	for _, variable := range append(a.github.Env(github.TokenWrite), "LINEAR_API_KEY=", "XDG_CACHE_HOME="+t.TempDir(), "HOME="+t.TempDir(), "GIT_ALLOW_PROTOCOL=file") {
		name, value, _ := strings.Cut(variable, "=")
		t.Setenv(name, value)
	}
	options.Settings = load.Settings{Dir: t.TempDir(), Repo: github.DefaultRepo, Presets: options.Presets, Log: slog.New(slog.DiscardHandler)}
	server, err := newServer(options)
	a.must(err)
	near, far := sdk.NewInMemoryTransports()
	_, err = server.Connect(t.Context(), far, nil)
	a.must(err)
	a.session, err = sdk.NewClient(&sdk.Implementation{Name: "test"}, nil).Connect(t.Context(), near, nil)
	a.must(err)
	t.Cleanup(func() { a.must(a.session.Close()) })
	for each, err := range a.session.Tools(t.Context(), nil) {
		a.must(err)
		a.tools[each.Name] = each
	}
	return a
}

func (a *agent) must(err error) {
	a.t.Helper()
	if err != nil {
		a.t.Fatal(err)
	}
}

// call returns the structured result, which must fit the tool's schema, and all the text.
func (a *agent) call(name string, arguments object) (result object, text string, failed bool) {
	a.t.Helper()
	reply, err := a.session.CallTool(a.t.Context(), &sdk.CallToolParams{Name: name, Arguments: arguments})
	a.must(err)
	for _, content := range reply.Content {
		text += content.(*sdk.TextContent).Text + "\n"
	}
	if result, _ = reply.StructuredContent.(object); !reply.IsError {
		var schema jsonschema.Schema
		encoded, err := json.Marshal(a.tools[name].OutputSchema)
		a.must(err)
		a.must(json.Unmarshal(encoded, &schema))
		resolved, err := schema.Resolve(nil)
		a.must(err)
		a.must(resolved.Validate(result))
	}
	return result, text, reply.IsError
}

func (a *agent) answer() object {
	prepared, _, _ := a.call("review_prepare", object{"pr": "1"})
	return object{"pr": "1", "diff_id": prepared["diff_id"], "read": []string{"cart/total.go"}, "findings": []object{{
		"path": "cart/total.go", "quote": "return sum / count", "severity": "high", "lens": "correctness",
		"claim": "It divides by zero.", "failure": "An empty cart panics.", "fix": "Return 0 for no items.",
	}}}
}

func (a *agent) writes() int {
	return len(slices.DeleteFunc(a.github.Requests(), func(request github.Request) bool { return !request.IsWrite() }))
}

func TestWritesAndHintsFollowTheFlag(t *testing.T) {
	for _, allowed := range []bool{false, true} {
		a := connect(t, github.With(contribution()), Options{AllowWrites: allowed})
		for name, each := range a.tools {
			arguments := object{"pr": 1}
			switch name {
			case "review_submit":
				arguments = a.answer()
			case "inbox":
				arguments = object{}
			}
			plans := name != "ready" && name != "inbox" && name != "review_prepare"
			before := a.writes()
			if plans {
				arguments["dry_run"] = true
				if _, text, _ := a.call(name, arguments); a.writes() != before || !strings.Contains(text, "nothing was written") {
					t.Errorf("%s, dry run: %s", name, text)
				}
				delete(arguments, "dry_run")
			}
			_, text, failed := a.call(name, arguments)
			if wrote := a.writes() > before; failed || wrote != (allowed && plans) || wrote == each.Annotations.ReadOnlyHint {
				t.Errorf("%s, writes allowed %v: wrote %v, hinted read-only %v\n%s", name, allowed, wrote, each.Annotations.ReadOnlyHint, text)
			}
		}
	}
}

func TestTriageClosesOnlyWhenAllowed(t *testing.T) {
	for _, allowed := range []bool{false, true} {
		world := github.With(&github.Pull{Number: 1, Fork: "alice", Files: []github.File{{Path: "README.md", Content: "You will receive a receipt.\n"}}})
		world.Files = map[string]string{"README.md": "You will recieve a receipt.\n"}
		a := connect(t, world, Options{Settings: load.Settings{Presets: []string{"n8n"}}, AllowWrites: true, AllowClose: allowed})
		_, text, _ := a.call("triage", object{"pr": "1"})
		if closed := a.github.Pull(1).State == "CLOSED"; closed != allowed || strings.Contains(text, "stays open") == allowed {
			t.Errorf("closing allowed %v: closed %v\n%s", allowed, closed, text)
		}
	}
}

func TestParallelCallsPostOnce(t *testing.T) {
	a := connect(t, github.With(contribution()), Options{AllowWrites: true})
	var calls sync.WaitGroup
	answer, reviews := a.answer(), len(a.github.Pull(1).Reviews)
	for range 3 {
		for name, arguments := range map[string]object{"check": {"pr": "1"}, "review_submit": answer} {
			calls.Go(func() {
				if _, text, failed := a.call(name, arguments); failed {
					t.Errorf("%s: %.300s", name, text)
				}
			})
		}
	}
	calls.Wait()
	if pull := a.github.Pull(1); len(pull.Comments) != 1 || len(pull.Reviews) != reviews+1 {
		t.Errorf("%d comments, %d new reviews", len(pull.Comments), len(pull.Reviews)-reviews)
	}
}

func TestAnAnswerMustNameItsDiffAndWhatWasRead(t *testing.T) {
	a := connect(t, github.With(contribution()), Options{})
	for _, missing := range []string{"", "diff_id", "read"} {
		answer := a.answer()
		delete(answer, missing)
		if result, text, _ := a.call("review_submit", answer); result["complete"] != (missing == "") {
			t.Errorf("without %q: %s", missing, text)
		}
	}
}

func TestAJobWithNothingToDoSaysWhy(t *testing.T) {
	world := github.With(&github.Pull{Number: 1, Labels: []string{"skip-ai-review"}}, &github.Pull{Number: 2, State: "MERGED"})
	world.Files = map[string]string{".pullgate.yml": "check: {enabled: false}\n"}
	a := connect(t, world, Options{})
	for name, pull := range map[string]string{"check": "1", "review_prepare": "1", "triage": "2"} {
		if result, text, failed := a.call(name, object{"pr": pull}); failed || result["not_run"] == nil {
			t.Errorf("%s: %s", name, text)
		}
	}
	// The command has a result for this one.
	if result, text, failed := a.call("review_submit", object{"pr": "1", "findings": []object{}}); failed || result["findings"] == nil || !strings.Contains(text, "skip-ai-review") {
		t.Errorf("review_submit: %s", text)
	}
}

func TestFailuresAreToolErrors(t *testing.T) {
	a := connect(t, github.With(contribution()), Options{})
	for _, test := range []struct {
		tool      string
		arguments object
		want      string
	}{
		{"ready", object{"pr": "404"}, "404"},
		{"ready", nil, "pull request"},
		{"ready", object{"pr": ""}, "minLength"},
		{"ready", object{"pr": true}, "invalid arguments"},
		{"check", object{"pr": "1", "allow_writes": true}, "allow_writes"},
		{"triage", object{"pr": "1", "waive": []string{"cla"}}, "size tests link"},
		{"review_prepare", object{"pr": "1", "staged": true}, "only one of"},
		{"review_prepare", object{"pr": "1", "bundle": 9}, "no bundle 9"},
		{"review_submit", object{"pr": "1"}, `no "findings" list`},
	} {
		if _, text, failed := a.call(test.tool, test.arguments); !failed || !strings.Contains(text, test.want) {
			t.Errorf("%s %v: failed %v, want %q in: %s", test.tool, test.arguments, failed, test.want, text)
		}
	}
}

func TestTheInboxSaysWhatItCouldNotRead(t *testing.T) {
	asked := &github.Pull{Reviews: []github.Review{}, Requested: []string{"carol"}}
	a := connect(t, github.With(asked, &github.Pull{Author: "carol", Broken: []string{"title"}}), Options{})
	result, text, failed := a.call("inbox", object{"user": "carol", "repo": github.DefaultRepo})
	if pulls, _ := result["pulls"].([]any); failed || len(pulls) != 1 || result["complete"] != false || !strings.Contains(text, "Review it") || !strings.Contains(text, "acme/shop#2") {
		t.Error(text)
	}
}
