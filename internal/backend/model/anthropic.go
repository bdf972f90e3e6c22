package model

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"

	"pullgate/internal/llm"
)

const (
	anthropicKey     = "ANTHROPIC_API_KEY"
	anthropicURL     = "ANTHROPIC_BASE_URL"
	anthropicVersion = "2026-10-21"
)

// messagesAPI is a model behind Anthropic's Messages API.
type messagesAPI struct {
	id       string
	server   *endpoint
	noEffort atomic.Bool // older models refuse the setting
}

func openAnthropic(id string, options Options) (selection, error) {
	server, err := newEndpoint(anthropicKey, anthropicURL, "https://api.anthropic.com", options)
	if err != nil {
		return selection{}, err
	}
	if server.key == "" {
		return selection{}, fmt.Errorf("%w: set %s", ErrNoKey, anthropicKey)
	}
	return selection{Model: &messagesAPI{id: id, server: server}, price: listPrice(id), identity: "anthropic " + server.url + " " + id}, nil
}

func (m *messagesAPI) Name() string    { return m.id }
func (m *messagesAPI) UsesTools() bool { return true }

func (m *messagesAPI) Complete(ctx context.Context, request llm.Request) (llm.Response, error) {
	if m.noEffort.Load() {
		request.Effort = ""
	}
	reply, err := m.server.post(ctx, "/v1/messages", http.Header{"Anthropic-Version": {anthropicVersion}}, anthropicRequest(m.id, request))
	switch {
	case request.Effort != "" && isRejection(err, "effort"):
		m.noEffort.Store(true)
		return m.Complete(ctx, request)
	case err != nil:
		return llm.Response{}, err
	}
	response, err := readMessage(reply)
	if err != nil {
		return llm.Response{}, fmt.Errorf("the server's reply is not a message, so check %s: %w", anthropicURL, err)
	}
	return normalize(response)
}

func readMessage(body []byte) (llm.Response, error) {
	var reply struct {
		Content    []json.RawMessage `json:"content"`
		StopReason string            `json:"stop_reason"`
		Usage      struct {
			Input      int `json:"input_tokens"`
			CacheWrite int `json:"cache_creation_input_tokens"`
			CacheRead  int `json:"cache_read_input_tokens"`
			Output     int `json:"output_tokens"`
		} `json:"usage"`
	}
	if err := json.Unmarshal(body, &reply); err != nil {
		return llm.Response{}, err
	}
	response := llm.Response{Stop: anthropicStop(reply.StopReason), Usage: llm.Usage(reply.Usage)}
	if response.Stop == llm.Malformed {
		return response, nil
	}
	var text strings.Builder
	var blocks []string
	for _, raw := range reply.Content {
		var block contentBlock
		if err := json.Unmarshal(raw, &block); err != nil {
			return llm.Response{}, err
		}
		switch block.Type {
		case "text":
			text.WriteString(block.Text)
			if strings.TrimSpace(block.Text) == "" {
				continue // the API writes these, but does not take them back
			}
		case "tool_use":
			response.Message.ToolCalls = append(response.Message.ToolCalls, llm.ToolCall{ID: block.ID, Name: block.Name, Input: block.Input})
		}
		blocks = append(blocks, string(raw))
	}
	response.Message.Text = text.String()
	response.Message.Opaque = json.RawMessage("[" + strings.Join(blocks, ",") + "]")
	return response, nil
}

// anthropicStop leaves stop_sequence unknown, since no request sets one.
func anthropicStop(reason string) llm.Stop {
	switch reason {
	case "end_turn":
		return llm.Done
	case "tool_use":
		return llm.ToolUse
	case "max_tokens", "model_context_window_exceeded", "pause_turn":
		return llm.Truncated
	case "refusal":
		return llm.Refused
	case "schema_enforcement_failed":
		return llm.Malformed
	default:
		return llm.StopUnknown
	}
}
