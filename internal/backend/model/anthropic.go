package model

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/option"
	"github.com/anthropics/anthropic-sdk-go/v2/packages/param"

	"pullgate/internal/llm"
)

const (
	anthropicKey = "ANTHROPIC_API_KEY"
	// A request may have four cache breakpoints. One is kept for the conversation.
	systemBreakpoints = 3
)

// messagesAPI is a model behind Anthropic's Messages API.
type messagesAPI struct {
	id       string
	service  anthropic.MessageService
	noEffort atomic.Bool // older models refuse the setting
}

func openAnthropic(id string, options Options) (selection, error) {
	server, err := newEndpoint(anthropicKey, "ANTHROPIC_BASE_URL", "https://api.anthropic.com", options)
	if err != nil {
		return selection{}, err
	}
	if server.key == "" {
		return selection{}, fmt.Errorf("%w: set %s", ErrNoKey, anthropicKey)
	}
	// Unlike a whole client, a service reads no profile, token file or variable.
	service := anthropic.NewMessageService(
		option.WithBaseURL(server.url),
		option.WithAPIKey(server.key),
		option.WithHTTPClient(server),
		option.WithMaxRetries(0),
		option.WithoutOpenTelemetry(),
		// The caller's context sets the real limit. The SDK needs a time-out of its own, or it refuses a large
		// max_tokens.
		option.WithRequestTimeout(time.Hour),
	)
	return selection{Model: &messagesAPI{id: id, service: service}, price: listPrice(id), identity: "anthropic " + server.url + " " + id}, nil
}

func (m *messagesAPI) Name() string    { return m.id }
func (m *messagesAPI) UsesTools() bool { return true }

func (m *messagesAPI) Complete(ctx context.Context, request llm.Request) (llm.Response, error) {
	if m.noEffort.Load() {
		request.Effort = ""
	}
	reply, err := m.service.New(ctx, anthropicRequest(m.id, request))
	switch {
	case request.Effort != "" && isRejection(err, "effort"):
		m.noEffort.Store(true)
		return m.Complete(ctx, request)
	case err != nil:
		return llm.Response{}, err
	case reply == nil:
		return llm.Response{}, errEmpty
	}
	return normalize(anthropicResponse(reply))
}

// anthropicRequest passes schemas on as they are written: a Go map would sort
// their properties, and the model writes them in the order given.
func anthropicRequest(id string, request llm.Request) anthropic.MessageNewParams {
	params := anthropic.MessageNewParams{
		Model:        id,
		MaxTokens:    int64(request.MaxTokens),
		System:       anthropicSystem(request.System),
		OutputConfig: anthropic.OutputConfigParam{Effort: anthropic.OutputConfigEffort(request.Effort)},
	}
	if request.SharedSchema != nil {
		// The output format is part of the prompt cache's key. The task comes after the cached blocks.
		request.Messages = slices.Clone(request.Messages)
		request.Messages[0].Text += "\n\n" + schemaText(request)
		request.Schema = request.SharedSchema
	}
	if request.Schema != nil {
		params.OutputConfig.Format = param.Override[anthropic.JSONOutputFormatParam](
			map[string]any{"type": "json_schema", "schema": request.Schema})
	}
	for _, tool := range request.Tools {
		params.Tools = append(params.Tools, anthropic.ToolUnionParam{OfTool: &anthropic.ToolParam{
			Name:        tool.Name,
			Description: anthropic.String(tool.Description),
			InputSchema: param.Override[anthropic.ToolInputSchemaParam](tool.Schema),
		}})
	}
	if len(request.Tools) > 0 {
		// Cache the conversation, since it is sent again after each tool call.
		params.CacheControl = anthropic.NewCacheControlEphemeralParam()
	}
	for _, message := range request.Messages {
		params.Messages = append(params.Messages, anthropicMessage(message))
	}
	return params
}

func anthropicSystem(blocks []llm.Block) []anthropic.TextBlockParam {
	var system []anthropic.TextBlockParam
	breakpoints := 0
	for _, block := range slices.Backward(blocks) {
		if strings.TrimSpace(block.Text) == "" {
			continue
		}
		text := anthropic.TextBlockParam{Text: block.Text}
		if block.Cache && breakpoints < systemBreakpoints {
			text.CacheControl = anthropic.NewCacheControlEphemeralParam()
			breakpoints++
		}
		system = append(system, text)
	}
	slices.Reverse(system)
	return system
}

func anthropicMessage(message llm.Message) anthropic.MessageParam {
	if message.Opaque != nil {
		return anthropic.MessageParam{OfAssistant: new(param.Override[anthropic.AssistantMessageParam](
			map[string]any{"role": llm.Assistant, "content": message.Opaque}))}
	}
	var blocks []anthropic.ContentBlockParamUnion
	for _, result := range message.ToolResults {
		blocks = append(blocks, anthropic.NewToolResultBlock(result.ID, orPlaceholder(result.Text), result.Failed))
	}
	if strings.TrimSpace(message.Text) != "" || len(blocks)+len(message.ToolCalls) == 0 {
		blocks = append(blocks, anthropic.NewTextBlock(orPlaceholder(message.Text)))
	}
	for _, call := range message.ToolCalls {
		blocks = append(blocks, anthropic.NewToolUseBlock(call.ID, call.Input, call.Name))
	}
	if message.Role == llm.Assistant {
		return anthropic.NewAssistantMessage(blocks...)
	}
	return anthropic.NewUserMessage(blocks...)
}

func anthropicResponse(reply *anthropic.Message) llm.Response {
	response := llm.Response{Stop: anthropicStop(reply.StopReason), Usage: llm.Usage{
		Input:      int(reply.Usage.InputTokens),
		CacheWrite: int(reply.Usage.CacheCreationInputTokens),
		CacheRead:  int(reply.Usage.CacheReadInputTokens),
		Output:     int(reply.Usage.OutputTokens),
	}}
	if response.Stop == llm.Malformed {
		return response
	}
	var text strings.Builder
	var blocks []string
	for _, block := range reply.Content {
		switch block.Type {
		case "text":
			text.WriteString(block.Text)
			if strings.TrimSpace(block.Text) == "" {
				continue // the API writes these, but does not take them back
			}
		case "tool_use":
			response.Message.ToolCalls = append(response.Message.ToolCalls, llm.ToolCall{ID: block.ID, Name: block.Name, Input: block.Input})
		}
		blocks = append(blocks, block.RawJSON())
	}
	response.Message.Text = text.String()
	response.Message.Opaque = json.RawMessage("[" + strings.Join(blocks, ",") + "]")
	return response
}

// anthropicStop leaves stop_sequence unknown, since no request sets one.
func anthropicStop(reason anthropic.StopReason) llm.Stop {
	switch reason {
	case anthropic.StopReasonEndTurn:
		return llm.Done
	case anthropic.StopReasonToolUse:
		return llm.ToolUse
	case anthropic.StopReasonMaxTokens, anthropic.StopReasonModelContextWindowExceeded, anthropic.StopReasonPauseTurn:
		return llm.Truncated
	case anthropic.StopReasonRefusal:
		return llm.Refused
	case anthropic.StopReasonSchemaEnforcementFailed:
		return llm.Malformed
	default:
		return llm.StopUnknown
	}
}
