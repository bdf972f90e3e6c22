package model

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"

	"pullgate/internal/backend/shell"
	"pullgate/internal/llm"
	"pullgate/internal/render"
)

// The built-in agent commands get no shell, file or web tool, because they read untrusted text and
// their output may be posted.
const (
	claudeCommand = `claude --print --output-format text --tools "" --strict-mcp-config --setting-sources user --no-session-persistence`
	codexCommand  = `codex exec --sandbox read-only --skip-git-repo-check --ephemeral --ignore-user-config --color never` +
		` -c features.shell_tool=false -c web_search=disabled -`
)

// A command is a program that reads a task on stdin and answers on stdout.
type command struct {
	name, line string
	dir        string // if empty, a new empty folder for each call
}

// openAgent never runs in the checkout, where an agent would load the settings
// and hooks of the branch under review.
func openAgent(program, line string) (selection, error) {
	if _, err := exec.LookPath(program); err != nil {
		return selection{}, fmt.Errorf("the model %s needs the program of that name: %w", program, err)
	}
	return selection{Model: &command{name: program, line: line}, identity: "command:" + line}, nil
}

func (c *command) Name() string    { return c.name }
func (c *command) UsesTools() bool { return false }

func (c *command) Complete(ctx context.Context, request llm.Request) (llm.Response, error) {
	dir := c.dir
	if dir == "" {
		var err error
		if dir, err = os.MkdirTemp("", "pullgate-model-"); err != nil {
			return llm.Response{}, notBilled{err}
		}
		defer func() { _ = os.RemoveAll(dir) }() // an empty folder left behind does no harm
	}
	output, err := shell.Run(ctx, shell.Command{Line: c.line, Dir: dir, Stdin: taskText(request), Env: shell.WithoutTokens(os.Environ())})
	if exit, failed := errors.AsType[*shell.ExitError](err); failed {
		err = fmt.Errorf("the model's command failed (%w): %s", exit, errorOutput(output))
		if exit.NotFound() {
			err = notBilled{err}
		}
	}
	if err != nil {
		return llm.Response{}, err
	}
	response := llm.Response{Message: llm.Message{Text: strings.TrimSpace(output.Stdout)}, Stop: llm.Done}
	if output.Cut {
		response.Stop = llm.Truncated
	}
	return normalize(response)
}

// errorOutput returns the end of a failed command's output, with the environment's secrets masked.
// Some agents print their errors on stdout.
func errorOutput(output shell.Output) string {
	words := strings.TrimSpace(output.Stderr)
	if words == "" {
		words = strings.TrimSpace(output.Stdout)
	}
	public := shell.WithoutSecrets(os.Environ())
	for _, variable := range os.Environ() {
		const shortestSecret = 8
		_, value, _ := strings.Cut(variable, "=")
		if value = strings.TrimSpace(value); len(value) >= shortestSecret && !slices.Contains(public, variable) {
			words = strings.ReplaceAll(words, value, "***")
		}
	}
	if len(words) > maxQuoted {
		words = "…" + strings.ToValidUTF8(words[len(words)-maxQuoted:], "")
	}
	return cmp.Or(render.Line(words), "it printed nothing")
}
