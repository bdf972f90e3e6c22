package model

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"strings"
	"sync/atomic"

	"github.com/sashabaranov/go-openai"

	"pullgate/internal/llm"
)

const (
	openAIKey = "OPENAI_API_KEY"
	openAIURL = "OPENAI_BASE_URL"
)

// chatAPI is a model on any server that speaks OpenAI's chat completions.
type chatAPI struct {
	id          string
	client      *openai.Client
	log         *slog.Logger
	unsupported atomic.Uint32 // the features that the server has been found to lack
}

func openOpenAI(id string, options Options) (selection, error) {
	server, err := newEndpoint(openAIKey, openAIURL, "https://api.openai.com/v1", options)
	if err != nil {
		return selection{}, err
	}
	if server.key == "" && env(openAIURL) == "" {
		return selection{}, fmt.Errorf("%w: set %s, or %s for a server of your own", ErrNoKey, openAIKey, openAIURL)
	}
	config := openai.DefaultConfig(server.key)
	config.BaseURL, config.HTTPClient = server.url, server
	chat := &chatAPI{id: id, client: openai.NewClientWithConfig(config), log: options.Log}
	return selection{Model: chat, identity: "openai " + server.url + " " + id}, nil
}

func (c *chatAPI) Name() string    { return c.id }
func (c *chatAPI) UsesTools() bool { return !features(c.unsupported.Load()).has(toolCalls) }

// Complete first uses every feature, and drops those that the server rejects. A dropped feature is
// remembered only once a request succeeds without it.
func (c *chatAPI) Complete(ctx context.Context, request llm.Request) (llm.Response, error) {
	unsupported := features(c.unsupported.Load())
	for {
		sent := chatRequest(c.id, request, unsupported)
		reply, err := c.client.CreateChatCompletion(ctx, sent)
		if err == nil {
			if known := features(c.unsupported.Or(uint32(unsupported))); unsupported.has(toolCalls) && !known.has(toolCalls) {
				c.log.Info(c.id + " cannot call tools here, so it reads only its brief.")
			}
			return normalize(chatResponse(reply, len(request.Messages)))
		}
		refused := rejectedFeature(sent, err) &^ unsupported
		if refused == 0 {
			return llm.Response{}, err
		}
		c.log.Debug("asking the model for less", "because", err)
		unsupported |= refused
	}
}

func chatRequest(id string, request llm.Request, unsupported features) openai.ChatCompletionRequest {
	chat := openai.ChatCompletionRequest{Model: id, ResponseFormat: chatFormat(request.Schema, unsupported)}
	if unsupported.has(completionLimit) {
		chat.MaxTokens = request.MaxTokens //nolint:staticcheck // Older servers know only this name.
	} else {
		chat.MaxCompletionTokens = request.MaxTokens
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
	// Many servers enforce a schema without showing it to the model.
	if system := strings.TrimSpace(systemText(request) + "\n\n" + schemaText(request)); system != "" {
		chat.Messages = append(chat.Messages, openai.ChatCompletionMessage{Role: openai.ChatMessageRoleSystem, Content: system})
	}
	for _, message := range request.Messages {
		chat.Messages = append(chat.Messages, chatMessages(message)...)
	}
	return chat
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

func chatMessages(message llm.Message) []openai.ChatCompletionMessage {
	var messages []openai.ChatCompletionMessage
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
	_ = json.Unmarshal(message.Opaque, &turn.ReasoningContent) // most turns have none
	return append(messages, turn)
}

func chatResponse(reply openai.ChatCompletionResponse, turn int) llm.Response {
	response := llm.Response{Stop: llm.Done, Usage: chatUsage(reply.Usage)}
	if len(reply.Choices) == 0 {
		return response
	}
	first := reply.Choices[0]
	response.Stop = chatStop(first)
	response.Message.Text = strings.TrimSpace(llm.WithoutThinking(first.Message.Content))
	for i, call := range first.Message.ToolCalls {
		response.Message.ToolCalls = append(response.Message.ToolCalls, llm.ToolCall{
			ID:    cmp.Or(call.ID, fmt.Sprintf("call_%d_%d", turn, i)),
			Name:  call.Function.Name,
			Input: toolInput(call.Function.Arguments),
		})
	}
	if reasoning := first.Message.ReasoningContent; reasoning != "" && len(first.Message.ToolCalls) > 0 {
		response.Message.Opaque, _ = json.Marshal(reasoning) // a string always encodes
	}
	return response
}

// chatUsage counts all tokens beyond the prompt as output, since some servers report reasoning tokens
// only in the total.
func chatUsage(reported openai.Usage) llm.Usage {
	usage := llm.Usage{Output: max(reported.CompletionTokens, reported.TotalTokens-reported.PromptTokens)}
	if details := reported.PromptTokensDetails; details != nil {
		usage.CacheRead = min(details.CachedTokens, reported.PromptTokens)
	}
	usage.Input = reported.PromptTokens - usage.CacheRead
	return usage
}

func chatStop(reply openai.ChatCompletionChoice) llm.Stop {
	if reply.Message.Refusal != "" {
		return llm.Refused
	}
	switch reply.FinishReason {
	case openai.FinishReasonStop, "eos":
		return llm.Done
	case openai.FinishReasonToolCalls:
		return llm.ToolUse
	case openai.FinishReasonLength:
		return llm.Truncated
	case openai.FinishReasonContentFilter:
		return llm.Refused
	default:
		return llm.StopUnknown
	}
}

// toolInput replaces invalid arguments with {}, so that the tool's error tells the model what it
// needs.
func toolInput(arguments string) json.RawMessage {
	if !json.Valid([]byte(arguments)) {
		arguments = "{}"
	}
	return json.RawMessage(arguments)
}
