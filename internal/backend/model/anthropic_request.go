package model

import (
	"encoding/json"
	"slices"
	"strings"

	"pullgate/internal/llm"
)

// A request may have four cache breakpoints. One is kept for the conversation.
const systemBreakpoints = 3

// A messagesBody is a request to the Messages API. Its schemas stay as they are written: a Go map
// would sort their properties, and the model writes them in the order given.
type messagesBody struct {
	Model        string         `json:"model"`
	MaxTokens    int            `json:"max_tokens"`
	System       []contentBlock `json:"system,omitempty"`
	Messages     []messagesTurn `json:"messages"`
	Tools        []messagesTool `json:"tools,omitempty"`
	OutputConfig outputConfig   `json:"output_config,omitzero"`
	CacheControl cacheControl   `json:"cache_control,omitzero"`
}

type messagesTurn struct {
	Role    llm.Role `json:"role"`
	Content any      `json:"content"`
}

type messagesTool struct {
	Name        string          `json:"name"`
	Description string          `json:"description"`
	InputSchema json.RawMessage `json:"input_schema"`
}

type outputConfig struct {
	Effort llm.Effort   `json:"effort,omitempty"`
	Format outputFormat `json:"format,omitzero"`
}

type outputFormat struct {
	Type   string          `json:"type"`
	Schema json.RawMessage `json:"schema"`
}

type cacheControl struct {
	Type string `json:"type"`
}

// A contentBlock is a text, a tool call or a tool's result.
type contentBlock struct {
	Type         string          `json:"type"`
	Text         string          `json:"text,omitempty"`
	CacheControl cacheControl    `json:"cache_control,omitzero"`
	ID           string          `json:"id,omitempty"`
	Name         string          `json:"name,omitempty"`
	Input        json.RawMessage `json:"input,omitempty"`
	ToolUseID    string          `json:"tool_use_id,omitempty"`
	Content      any             `json:"content,omitempty"`
	IsError      bool            `json:"is_error,omitempty"`
}

func textBlock(text string) contentBlock {
	return contentBlock{Type: "text", Text: orPlaceholder(text)}
}

func anthropicRequest(id string, request llm.Request) messagesBody {
	body := messagesBody{
		Model:        id,
		MaxTokens:    request.MaxTokens,
		System:       anthropicSystem(request.System),
		OutputConfig: outputConfig{Effort: request.Effort},
	}
	if request.SharedSchema != nil {
		// The output format is part of the prompt cache's key. The task comes after the cached blocks.
		request.Messages = slices.Clone(request.Messages)
		request.Messages[0].Text += "\n\n" + schemaText(request)
		request.Schema = request.SharedSchema
	}
	if request.Schema != nil {
		body.OutputConfig.Format = outputFormat{Type: "json_schema", Schema: request.Schema}
	}
	for _, tool := range request.Tools {
		body.Tools = append(body.Tools, messagesTool{Name: tool.Name, Description: tool.Description, InputSchema: tool.Schema})
	}
	if len(request.Tools) > 0 {
		// Cache the conversation, since it is sent again after each tool call.
		body.CacheControl.Type = "ephemeral"
	}
	for _, message := range request.Messages {
		body.Messages = append(body.Messages, anthropicMessage(message))
	}
	return body
}

func anthropicSystem(blocks []llm.Block) []contentBlock {
	var system []contentBlock
	breakpoints := 0
	for _, block := range slices.Backward(blocks) {
		if strings.TrimSpace(block.Text) == "" {
			continue
		}
		text := textBlock(block.Text)
		if block.Cache && breakpoints < systemBreakpoints {
			text.CacheControl.Type = "ephemeral"
			breakpoints++
		}
		system = append(system, text)
	}
	slices.Reverse(system)
	return system
}

func anthropicMessage(message llm.Message) messagesTurn {
	if message.Opaque != nil {
		return messagesTurn{Role: llm.Assistant, Content: message.Opaque}
	}
	var blocks []contentBlock
	for _, result := range message.ToolResults {
		blocks = append(blocks, contentBlock{Type: "tool_result", ToolUseID: result.ID, Content: []contentBlock{textBlock(result.Text)}, IsError: result.Failed})
	}
	if strings.TrimSpace(message.Text) != "" || len(blocks)+len(message.ToolCalls) == 0 {
		blocks = append(blocks, textBlock(message.Text))
	}
	for _, call := range message.ToolCalls {
		blocks = append(blocks, contentBlock{Type: "tool_use", ID: call.ID, Name: call.Name, Input: call.Input})
	}
	if message.Role == llm.Assistant {
		return messagesTurn{Role: llm.Assistant, Content: blocks}
	}
	return messagesTurn{Role: llm.User, Content: blocks}
}
