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

	defaultOpenAIURL = "https://api.openai.com/v1"
)

// chatAPI is a model on any server that speaks OpenAI's chat completions.
type chatAPI struct {
	id          string
	server      *endpoint
	log         *slog.Logger
	unsupported atomic.Uint32 // the features that the server has been found to lack
}

func openOpenAI(id string, options Options) (selection, error) {
	server, err := newEndpoint(openAIKey, openAIURL, defaultOpenAIURL, options)
	if err != nil {
		return selection{}, err
	}
	if server.key == "" && env(openAIURL) == "" {
		return selection{}, fmt.Errorf("%w: set %s, or %s for a server of your own", ErrNoKey, openAIKey, openAIURL)
	}
	chat := &chatAPI{id: id, server: server, log: options.Log}
	if server.url != defaultOpenAIURL {
		// Under a response format, Ollama and others drop tool calls without an error.
		chat.unsupported.Store(uint32(formatWithTools))
	}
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
		reply, err := c.post(ctx, sent)
		if err == nil {
			if known := features(c.unsupported.Or(uint32(unsupported))); unsupported.has(toolCalls) && !known.has(toolCalls) {
				c.log.Info(c.id + " cannot call tools here, so it reads only its brief.")
			}
			return readChatReply(reply, request)
		}
		refused := rejectedFeature(sent.ChatCompletionRequest, err) &^ unsupported
		if refused == 0 {
			return llm.Response{}, err
		}
		c.log.Debug("asking the model for less", "because", err)
		unsupported |= refused
	}
}

func (c *chatAPI) post(ctx context.Context, chat chatBody) ([]byte, error) {
	if err := openai.NewReasoningValidator().Validate(chat.ChatCompletionRequest); err != nil {
		return nil, notBilled{err}
	}
	return c.server.post(ctx, "/chat/completions", nil, chat)
}

func readChatReply(body []byte, request llm.Request) (llm.Response, error) {
	var reply openai.ChatCompletionResponse
	if err := json.Unmarshal(body, &reply); err != nil {
		return llm.Response{}, fmt.Errorf("the server's reply is not a chat completion, so check %s: %w", openAIURL, err)
	}
	response := chatResponse(reply, len(request.Messages))
	if err := checkWholePrompt(request, response.Usage); err != nil {
		return llm.Response{Usage: response.Usage}, err
	}
	if len(response.Message.ToolCalls) > 0 {
		response.Message.Opaque = echoedTurn(body, response.Message)
	}
	return normalize(response)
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
