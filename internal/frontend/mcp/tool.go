package mcp

import (
	"context"
	"encoding/json"
	"fmt"
	"reflect"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"pullgate/internal/render"
)

// A tool is one job as an agent sees it.
type tool struct {
	name, title string
	// writes says that its result has a plan; skips, that it may have nothing to do.
	writes, skips bool
	// merges says that it writes whenever it is offered.
	merges bool
	// takesAnswer adds the fields of a review's answer to its arguments.
	takesAnswer bool
	handler
}

// A handler is a job with the types of its arguments and its result.
type handler struct {
	input, output reflect.Type
	// run may return a result beside an error: one whose plan could not be applied.
	run func(context.Context, *call) (any, error)
}

func handle[Input, Output any](run func(context.Context, *call, Input) (*Output, error)) handler {
	return handler{
		input: reflect.TypeFor[Input](), output: reflect.TypeFor[Output](),
		run: func(ctx context.Context, c *call) (any, error) {
			var input Input
			if err := json.Unmarshal(c.arguments, &input); err != nil {
				return nil, fmt.Errorf("invalid arguments: %w", err)
			}
			output, err := run(ctx, c, input)
			if output == nil {
				return nil, err
			}
			return output, err
		},
	}
}

func (t tool) register(server *sdk.Server, shared *session) error {
	description, err := describe(t.name, shared.Options)
	if err != nil {
		return err
	}
	advertised, enforced, err := t.inputSchemas()
	if err != nil {
		return err
	}
	output, err := t.outputSchema()
	if err != nil {
		return err
	}
	// Every plan may replace or remove something of ours, so none is merely additive.
	writes := t.writes && shared.AllowWrites || t.merges
	server.AddTool(&sdk.Tool{
		Name: t.name, Title: t.title, Description: description, InputSchema: advertised, OutputSchema: output,
		Annotations: &sdk.ToolAnnotations{ReadOnlyHint: !writes, DestructiveHint: &writes, IdempotentHint: true, OpenWorldHint: new(true)},
	}, func(ctx context.Context, request *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
		c := shared.begin(request.Params.Arguments)
		if err := validate(c.arguments, enforced); err != nil {
			return c.reply(nil, fmt.Errorf("invalid arguments: %w", err))
		}
		if writes {
			shared.writing.Lock()
			defer shared.writing.Unlock()
		}
		return c.reply(t.run(ctx, c))
	})
	return nil
}

func validate(arguments json.RawMessage, schema *jsonschema.Resolved) error {
	var decoded any
	if err := json.Unmarshal(arguments, &decoded); err != nil {
		return err
	}
	return schema.Validate(decoded)
}

// describe words a description for what this server is allowed to do.
func describe(name string, options Options) (string, error) {
	text, err := descriptions.ReadFile("descriptions/" + name + ".md")
	if err != nil {
		return "", err
	}
	filled, err := render.Fill(name, string(text), options)
	return strings.TrimSpace(filled), err
}
