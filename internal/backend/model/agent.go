package model

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"pullgate/internal/backend/shell"
	"pullgate/internal/llm"
)

// The agents' own shell, file and web tools are off, because they read
// untrusted text and their output may be posted.
const (
	claudeCommand = `claude --print --output-format text --tools "" --strict-mcp-config --setting-sources user --no-session-persistence`
	codexCommand  = `codex exec --sandbox read-only --skip-git-repo-check --ephemeral --ignore-user-config --color never` +
		` -c features.shell_tool=false -c web_search=disabled`
)

// An agent is a coding agent that gets a request's tools over MCP. It runs in an
// empty folder: in a checkout it would load the reviewed branch's settings and hooks.
type agent struct {
	name, line string
	// lastArguments end the command line, after the tools' settings.
	lastArguments string
	// connect adds to a command what the agent needs to find the tools.
	connect func(*shell.Command, *toolServer) error
	log     *slog.Logger
}

func openAgent(program *agent) (selection, error) {
	if _, err := exec.LookPath(program.name); err != nil {
		return selection{}, fmt.Errorf("the model %s needs the program of that name: %w", program.name, err)
	}
	return selection{Model: program, identity: "agent:" + program.line}, nil
}

func (a *agent) Name() string    { return a.name }
func (a *agent) UsesTools() bool { return true }

func (a *agent) Complete(ctx context.Context, request llm.Request) (llm.Response, error) {
	dir, err := os.MkdirTemp("", "pullgate-model-")
	if err != nil {
		return llm.Response{}, notBilled{err}
	}
	defer func() { _ = os.RemoveAll(dir) }() // What is left behind holds only a token that no longer works.
	command := shell.Command{Line: a.line, Dir: dir, Stdin: taskText(request), Env: shell.WithoutTokens(os.Environ())}
	if len(request.Tools) == 0 || request.RunTool == nil {
		return a.run(ctx, command)
	}

	tools, err := startToolServer(ctx, request)
	if err != nil {
		return llm.Response{}, notBilled{fmt.Errorf("cannot serve tools to %s: %w", a.name, err)}
	}
	defer tools.close()
	direct := strings.TrimPrefix(cmp.Or(os.Getenv("no_proxy"), os.Getenv("NO_PROXY"))+",127.0.0.1", ",")
	command.Env = append(command.Env, "NO_PROXY="+direct, "no_proxy="+direct)
	if err := a.connect(&command, tools); err != nil {
		return llm.Response{}, notBilled{err}
	}
	response, err := a.run(ctx, command)
	if err == nil && !tools.connected.Load() {
		a.log.Info(a.name + " did not connect to pullgate's tools, so it read only its brief.")
	}
	if tools.called.Load() {
		response.ToolState = request.ToolState
	}
	return response, err
}

func (a *agent) run(ctx context.Context, command shell.Command) (llm.Response, error) {
	command.Line += a.lastArguments
	return runCommand(ctx, command)
}

// connectClaude puts the token in a file, since other users can see a command line.
func connectClaude(command *shell.Command, tools *toolServer) error {
	config, err := json.Marshal(map[string]any{"mcpServers": map[string]any{"pullgate": map[string]any{
		"type": "http", "url": tools.url, "headers": map[string]string{"Authorization": "Bearer " + tools.token},
	}}})
	if err != nil {
		return err
	}
	command.Line += " --mcp-config tools.json --allowedTools mcp__pullgate"
	return os.WriteFile(filepath.Join(command.Dir, "tools.json"), config, 0o600)
}

func connectCodex(command *shell.Command, tools *toolServer) error {
	const tokenVariable = "PULLGATE_TOOLS_TOKEN"
	for _, setting := range []string{"url=" + tools.url, "bearer_token_env_var=" + tokenVariable, "default_tools_approval_mode=approve"} {
		command.Line += " -c mcp_servers.pullgate." + setting
	}
	command.Env = append(command.Env, tokenVariable+"="+tools.token)
	return nil
}
