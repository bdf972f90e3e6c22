package model

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/sashabaranov/go-openai"

	"pullgate/internal/llm"
)

// A chatBody is the SDK's request, with messages that can keep fields which the SDK does not know.
type chatBody struct {
	openai.ChatCompletionRequest
	Messages []any `json:"messages"`
}

func chatRequest(id string, request llm.Request, unsupported features) chatBody {
	var chat chatBody
	chat.Model = id
	// The older name comes first, because a server that lacks it says so. Ollama silently ignores the newer one.
	if unsupported.has(maxTokens) {
		chat.MaxCompletionTokens = request.MaxTokens
	} else {
		chat.MaxTokens = request.MaxTokens //nolint:staticcheck // See above.
	}
	if !unsupported.has(reasoningEffort) {
		chat.ReasoningEffort = string(request.Effort)
	}
	if !unsupported.has(toolCalls) {
		for _, tool := range request.Tools {
			chat.Tools = append(chat.Tools, openai.Tool{Type: openai.ToolTypeFunction, Function: &openai.FunctionDefinition{
				Name: tool.Name, Description: tool.Description, Parameters: tool.Schema,
			}})
		}
	}
	if len(chat.Tools) == 0 || !unsupported.has(formatWithTools) || hasAnswered(request) {
		chat.ResponseFormat = chatFormat(request.Schema, unsupported)
	}
	// Many servers enforce a schema without showing it to the model.
	if system := strings.TrimSpace(systemText(request) + "\n\n" + schemaText(request)); system != "" {
		chat.Messages = append(chat.Messages, openai.ChatCompletionMessage{Role: openai.ChatMessageRoleSystem, Content: system})
	}
	for _, message := range request.Messages {
		chat.Messages = append(chat.Messages, chatMessages(message)...)
	}
	return chat
}

// hasAnswered reports whether the model has finished with its tools, and is asked to repair its answer.
func hasAnswered(request llm.Request) bool {
	return slices.ContainsFunc(request.Messages, func(message llm.Message) bool {
		return message.Role == llm.Assistant && len(message.ToolCalls) == 0
	})
}

func chatFormat(schema json.RawMessage, unsupported features) *openai.ChatCompletionResponseFormat {
	switch {
	case schema == nil || unsupported.has(jsonMode):
		return nil
	case unsupported.has(jsonSchema):
		return &openai.ChatCompletionResponseFormat{Type: openai.ChatCompletionResponseFormatTypeJSONObject}
	}
	return &openai.ChatCompletionResponseFormat{
		Type:       openai.ChatCompletionResponseFormatTypeJSONSchema,
		JSONSchema: &openai.ChatCompletionResponseFormatJSONSchema{Name: "answer", Schema: schema, Strict: !unsupported.has(strictSchema)},
	}
}

func chatMessages(message llm.Message) []any {
	if bytes.HasPrefix(message.Opaque, []byte("{")) {
		return []any{message.Opaque}
	}
	var messages []any
	for _, result := range message.ToolResults {
		text := orPlaceholder(result.Text)
		if result.Failed {
			text = "Error: " + text
		}
		messages = append(messages, openai.ChatCompletionMessage{Role: openai.ChatMessageRoleTool, ToolCallID: result.ID, Content: text})
	}
	if len(messages) > 0 && message.Text == "" {
		return messages
	}
	turn := openai.ChatCompletionMessage{Role: string(cmp.Or(message.Role, llm.User)), Content: message.Text}
	for _, call := range message.ToolCalls {
		turn.ToolCalls = append(turn.ToolCalls, openai.ToolCall{
			ID: call.ID, Type: openai.ToolTypeFunction,
			Function: openai.FunctionCall{Name: call.Name, Arguments: string(call.Input)},
		})
	}
	if len(turn.ToolCalls) == 0 {
		turn.Content = orPlaceholder(turn.Content)
	}
	return append(messages, turn)
}

// echoedTurn returns a turn with tool calls in the form in which it is sent back. It keeps the
// reasoning and the calls' unknown fields: Gemini refuses a call without its thought signature.
func echoedTurn(reply []byte, message llm.Message) json.RawMessage {
	var fields struct {
		Choices []struct{ Message map[string]json.RawMessage }
	}
	var calls []map[string]any
	if json.Unmarshal(reply, &fields) != nil || json.Unmarshal(fields.Choices[0].Message["tool_calls"], &calls) != nil ||
		slices.ContainsFunc(calls, func(call map[string]any) bool { return call == nil }) {
		return nil
	}
	for i, call := range message.ToolCalls {
		delete(calls[i], "index")
		calls[i]["id"], calls[i]["type"] = call.ID, openai.ToolTypeFunction
		calls[i]["function"] = openai.FunctionCall{Name: call.Name, Arguments: string(call.Input)}
	}
	turn := map[string]any{"role": llm.Assistant, "tool_calls": calls}
	if message.Text != "" {
		turn["content"] = message.Text
	}
	for _, name := range []string{"reasoning", "reasoning_content", "reasoning_details", "extra_content"} {
		if value := fields.Choices[0].Message[name]; value != nil && string(value) != "null" {
			turn[name] = value
		}
	}
	encoded, _ := json.Marshal(turn) // All of it came from JSON.
	return encoded
}
