//go:build unix

package model

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"pullgate/internal/llm"
)

const standInVariable = "PULLGATE_TEST_AGENT"

// TestMain lets the test binary stand in for an agent.
func TestMain(m *testing.M) {
	if os.Getenv(standInVariable) == "" {
		m.Run()
		return
	}
	if err := actAsAgent(context.Background(), strings.Join(os.Args[1:], " ")); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

type authorized string

func (a authorized) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	request.Header.Set("Authorization", string(a))
	return http.DefaultTransport.RoundTrip(request)
}

// actAsAgent finds the tools as either agent would, calls the first, and prints what it learns.
func actAsAgent(ctx context.Context, arguments string) error {
	setting := func(prefix string) string {
		_, rest, _ := strings.Cut(arguments, prefix)
		value, _, _ := strings.Cut(rest, " ")
		return value
	}
	url, header := setting("mcp_servers.pullgate.url="), "Bearer "+os.Getenv(setting("bearer_token_env_var="))
	if url == "" {
		var config struct {
			MCPServers map[string]struct {
				URL     string
				Headers map[string]string
			}
		}
		text, err := os.ReadFile(setting("--mcp-config "))
		if err := errors.Join(err, json.Unmarshal(text, &config)); err != nil {
			return err
		}
		url, header = config.MCPServers["pullgate"].URL, config.MCPServers["pullgate"].Headers["Authorization"]
	}
	connect := func(header string) (*mcp.ClientSession, error) {
		transport := &mcp.StreamableClientTransport{Endpoint: url, HTTPClient: &http.Client{Transport: authorized(header)}}
		return mcp.NewClient(&mcp.Implementation{Name: "stand-in"}, nil).Connect(ctx, transport, nil)
	}
	if _, err := connect("Bearer wrong"); err == nil {
		return errors.New("a wrong token was accepted")
	}
	if strings.Contains(arguments, strings.TrimPrefix(header, "Bearer ")) {
		return errors.New("the token is on the command line")
	}
	session, err := connect(header)
	if err != nil {
		return err
	}
	listed, err := session.ListTools(ctx, nil)
	if err != nil {
		return err
	}
	result, err := session.CallTool(ctx, &mcp.CallToolParams{Name: listed.Tools[0].Name, Arguments: map[string]string{"path": "a.go"}})
	if err != nil {
		return err
	}
	fmt.Printf("%s: %d tool, %s", url, len(listed.Tools), result.Content[0].(*mcp.TextContent).Text)
	return session.Close()
}

// installAgents makes both agents run a script, and hides any real ones.
func installAgents(t *testing.T, script string) {
	t.Helper()
	programs := t.TempDir()
	t.Setenv("PATH", programs)
	t.Setenv("PULLGATE_CACHE_DIR", t.TempDir())
	for _, name := range []string{"claude", "codex"} {
		if err := os.WriteFile(filepath.Join(programs, name), []byte("#!/bin/sh\n"+script+"\n"), 0o700); err != nil {
			t.Fatal(err)
		}
	}
}

func withTool(state string) llm.Request {
	request := question()
	request.Tools, request.ToolState = []llm.Tool{{Name: "read", Schema: []byte(`{"type":"object"}`)}}, state
	request.RunTool = func(_ context.Context, call llm.ToolCall) llm.ToolResult {
		return llm.ToolResult{Text: fmt.Sprintf("%s %s at %s", call.Name, call.Input, state)}
	}
	return request
}

func TestAgentsRunOutsideTheCheckoutWithoutTheirOwnTools(t *testing.T) {
	installAgents(t, `pwd; printf '[%s]' "$@" "$GH_TOKEN"`)
	t.Setenv("GH_TOKEN", "secret")
	for name, want := range map[string]string{
		"claude": `\[--tools]\[]\[--strict-mcp-config]\[--setting-sources]\[user].*\[--allowedTools]\[mcp__pullgate]\[]$`,
		"codex":  `\[--sandbox]\[read-only].*\[--ignore-user-config].*\[features.shell_tool=false].*\[-]\[]$`,
	} {
		model, err := Open(name, Options{Dir: t.TempDir(), NoCache: true})
		if err != nil {
			t.Fatal(err)
		}
		response, err := model.Complete(t.Context(), withTool("head"))
		dir, arguments, _ := strings.Cut(response.Message.Text, "\n")
		if _, gone := os.Stat(dir); err != nil || gone == nil || !regexp.MustCompile(want).MatchString(arguments) {
			t.Errorf("%s ran in %s with %s: %v", name, dir, arguments, err)
		}
	}
}

func TestAgentsGetTheToolsOverMCP(t *testing.T) {
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	installAgents(t, fmt.Sprintf(`%s=1 exec '%s' "$@"`, standInVariable, self))
	for _, name := range []string{"claude", "codex"} {
		model, err := Open(name, Options{RepoKey: "shop"})
		if err != nil {
			t.Fatal(err)
		}
		// The prompt stays the same, so only the tools' state tells the cached answers apart.
		for _, state := range []string{"first", "first", "second"} {
			response, err := model.Complete(t.Context(), withTool(state))
			url, learned, _ := strings.Cut(response.Message.Text, ": ")
			if err != nil || !strings.HasPrefix(url, "http://127.0.0.1:") || learned != `1 tool, read {"path":"a.go"} at `+state {
				t.Fatalf("%s at %s: %q, %v", name, state, response.Message.Text, err)
			}
		}
		if spent := model.Spent(); spent.Calls != 2 || spent.Hits != 1 {
			t.Errorf("%s: %+v", name, spent)
		}
	}
}
