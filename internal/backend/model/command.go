package model

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"pullgate/internal/backend/shell"
	"pullgate/internal/llm"
	"pullgate/internal/render"
)

// A command is a program that reads a task on stdin and answers on stdout.
type command struct {
	line string
	dir  string // if empty, a new empty folder for each call
}

// Name is not the command line, which may hold a key. Names appear in posted reports.
func (c *command) Name() string    { return "command" }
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
	return runCommand(ctx, shell.Command{Line: c.line, Dir: dir, Stdin: taskText(request), Env: shell.WithoutTokens(os.Environ())})
}

func runCommand(ctx context.Context, command shell.Command) (llm.Response, error) {
	output, err := shell.Run(ctx, command)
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
