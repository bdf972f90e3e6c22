package inspect

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"pullgate/internal/diff"
	"pullgate/internal/llm"
	"pullgate/internal/policy"
	"pullgate/internal/review/brief"
)

// Every later turn pays again for what a tool returned, so all of it is bounded.
const (
	// resultSize is the most bytes in one result.
	resultSize  = 10_000
	readLines   = 150
	mostMatches = 40
	matchSize   = 240
)

func tools() []llm.Tool {
	return []llm.Tool{{
		Name:        "read",
		Description: fmt.Sprintf("Read %d numbered lines of a file, from the given line on.", readLines),
		Schema:      json.RawMessage(`{"type":"object","properties":{"path":{"type":"string"},"line":{"type":"integer"}},"required":["path","line"],"additionalProperties":false}`),
	}, {
		Name:        "grep",
		Description: "Find the lines that match a regular expression (RE2). The path is a file, a folder or a glob such as **/*.go; empty for everywhere.",
		Schema:      json.RawMessage(`{"type":"object","properties":{"pattern":{"type":"string"},"path":{"type":"string"}},"required":["pattern","path"],"additionalProperties":false}`),
	}, {
		Name:        "list",
		Description: "List the files and folders in a folder; an empty path is the root.",
		Schema:      json.RawMessage(`{"type":"object","properties":{"path":{"type":"string"}},"required":["path"],"additionalProperties":false}`),
	}}
}

// A toolbox serves one conversation. It knows only a tree, so no call can reach anything else.
type toolbox struct {
	tree      diff.Tree
	allowance *allowance
}

type toolInput struct {
	Path, Pattern string
	Line          int
}

func (t *toolbox) call(ctx context.Context, call llm.ToolCall) llm.ToolResult {
	text, err := t.run(ctx, call)
	text = brief.Clip(text, resultSize)
	t.allowance.countResult(len(text))
	switch {
	case errors.Is(err, diff.ErrPartialTree):
		return llm.ToolResult{ID: call.ID, Text: brief.Fence(call.Name, text) + "There may be more: " + err.Error() + "."}
	case err != nil:
		return llm.ToolResult{ID: call.ID, Text: brief.Clip(err.Error(), matchSize), Failed: true}
	case text == "":
		return llm.ToolResult{ID: call.ID, Text: "Nothing found."}
	}
	return llm.ToolResult{ID: call.ID, Text: brief.Fence(call.Name, text)}
}

func (t *toolbox) run(ctx context.Context, call llm.ToolCall) (string, error) {
	if !t.allowance.allowsCall() {
		return "", errors.New("no more tool calls are allowed: give your answer now")
	}
	var input toolInput
	if err := json.Unmarshal(call.Input, &input); err != nil {
		return "", fmt.Errorf("the input does not fit the tool's schema: %w", err)
	}
	if input.Path = path.Clean(input.Path); input.Path == "." || input.Path == "/" {
		input.Path = ""
	}
	switch call.Name {
	case "read":
		return t.read(ctx, input)
	case "grep":
		return t.grep(ctx, input)
	case "list":
		return t.list(ctx, input)
	}
	return "", fmt.Errorf("there is no tool %q", call.Name)
}

func (t *toolbox) read(ctx context.Context, input toolInput) (string, error) {
	text, err := t.tree.Read(ctx, input.Path)
	if err != nil {
		return "", err
	}
	if strings.ContainsRune(text, 0) {
		return "", errors.New("the file is binary")
	}
	total := strings.Count(strings.TrimSuffix(text, "\n"), "\n") + 1
	first := min(max(input.Line, 1), total)
	return fmt.Sprintf("[%d lines in all]\n%s", total, brief.Excerpt(text, first, first+readLines-1)), nil
}

func (t *toolbox) grep(ctx context.Context, input toolInput) (string, error) {
	query := diff.Query{Pattern: input.Pattern, Limit: mostMatches + 1, In: func(file string) bool {
		return input.Path == "" || file == input.Path || strings.HasPrefix(file, input.Path+"/") ||
			policy.Matches(input.Path, file) || policy.Matches(input.Path, path.Base(file))
	}}
	if _, err := query.Regexp(); err != nil || input.Pattern == "" {
		return "", fmt.Errorf("%q is not a regular expression in RE2's syntax", input.Pattern)
	}
	matches, err := t.tree.Search(ctx, query)
	var text strings.Builder
	for _, match := range matches[:min(len(matches), mostMatches)] {
		fmt.Fprintf(&text, "%s:%d: %s\n", match.Path, match.Line, brief.Clip(match.Text, matchSize))
	}
	if len(matches) > mostMatches {
		text.WriteString("[more matches not shown: narrow the search]\n")
	}
	return text.String(), err
}

func (t *toolbox) list(ctx context.Context, input toolInput) (string, error) {
	paths, err := t.tree.Paths(ctx)
	folder := strings.TrimPrefix(input.Path+"/", "/")
	var entries []string
	for _, file := range paths {
		if rest, inside := strings.CutPrefix(file, folder); inside {
			entries = append(entries, strings.SplitAfterN(rest, "/", 2)[0])
		}
	}
	return strings.Join(slices.Compact(entries), "\n"), err
}
