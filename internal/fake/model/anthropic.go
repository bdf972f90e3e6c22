package model

import (
	"cmp"
	"encoding/json"
	"net/http"
	"slices"
	"strings"

	"pullgate/internal/llm"
)

const (
	maxBreakpoints = 4
	maxOutput      = 128_000
	// The model's thinking holds what careless encoding would change.
	thought = "Is a < b && \"c\" ≠ d?\n"
	signed  = "c2lnbmVk"
)

// messages is Anthropic's Messages API.
type messages struct{}

// messagesRequest has no sampling parameters, which makes them unknown fields.
type messagesRequest struct {
	Model     string
	MaxTokens int `json:"max_tokens"`
	Stream    bool
	System    content
	Messages  []struct {
		Role    llm.Role
		Content content
	}
	Tools []struct {
		Name, Description string
		InputSchema       object `json:"input_schema"`
		CacheControl      object `json:"cache_control"`
	}
	ToolChoice   struct{ Type, Name string } `json:"tool_choice"`
	CacheControl object                      `json:"cache_control"`
	OutputConfig struct {
		Effort string
		Format *struct {
			Type   string
			Schema json.RawMessage
		}
	} `json:"output_config"`
}

type block struct {
	Type, Text          string
	Thinking, Signature string
	ID, Name            string
	Input               json.RawMessage
	ToolUseID           string `json:"tool_use_id"`
	IsError             bool   `json:"is_error"`
	Content             content
	CacheControl        object `json:"cache_control"`
}

// content is a list of blocks, or a string that stands for one.
type content []block

func (c *content) UnmarshalJSON(data []byte) error {
	var text string
	if json.Unmarshal(data, &text) == nil {
		*c = content{{Type: "text", Text: text}}
		return nil
	}
	return json.Unmarshal(data, (*[]block)(c))
}

func (c content) message(role llm.Role) llm.Message {
	message := llm.Message{Role: role}
	var texts []string
	for _, each := range c {
		switch each.Type {
		case "text":
			texts = append(texts, each.Text)
		case "tool_use":
			message.ToolCalls = append(message.ToolCalls, llm.ToolCall{ID: each.ID, Name: each.Name, Input: each.Input})
		case "tool_result":
			message.ToolResults = append(message.ToolResults, llm.ToolResult{ID: each.ToolUseID, Text: each.Content.message(role).Text, Failed: each.IsError})
		}
	}
	message.Text = strings.Join(texts, "\n\n")
	return message
}

func (messages) read(call *Call) *Fault {
	if call.Header.Get("Authorization") != "Bearer "+Key && call.Header.Get("X-Api-Key") != Key {
		return &Fault{Status: http.StatusUnauthorized, Type: "authentication_error", Message: "invalid API key"}
	}
	if call.Header.Get("Anthropic-Version") == "" {
		return invalid("anthropic-version: header is required")
	}
	var request messagesRequest
	if fault := decode(call.Body, &request); fault != nil {
		return fault
	}
	call.Model, call.MaxTokens, call.Effort = request.Model, request.MaxTokens, request.OutputConfig.Effort
	call.System, call.prefixes = request.System.message("").Text, request.prefixes()
	for _, turn := range request.Messages {
		call.Messages = append(call.Messages, turn.Content.message(turn.Role))
	}
	for _, tool := range request.Tools {
		call.Tools = append(call.Tools, tool.Name)
	}
	var schemaFault *Fault
	if format := request.OutputConfig.Format; format != nil {
		call.Schema = format.Schema
		schemaFault = checkSchema(format.Schema, anthropicSchemaRule)
	}
	return cmp.Or(request.checkSettings(), schemaFault, checkTurns(call.Messages), request.checkContent(), request.checkBreakpoints())
}

func (r messagesRequest) checkSettings() *Fault {
	const older = "claude-haiku-4-5"
	served := []string{"claude-sonnet-5-6", "claude-opus-5-6", "claude-sonnet-5-5", "claude-opus-5-5", "claude-haiku-5-5", "claude-fable-5-2", older}
	switch effort := r.OutputConfig.Effort; {
	case !slices.Contains(served, r.Model):
		return &Fault{Status: http.StatusNotFound, Type: "not_found_error", Message: "model: " + r.Model}
	case r.MaxTokens < 1 || r.MaxTokens > maxOutput:
		return invalid("max_tokens: must be from 1 to %d", maxOutput)
	case r.Stream:
		return invalid("this server does not stream")
	case r.ToolChoice.Type == "any" || r.ToolChoice.Type == "tool":
		return invalid("tool_choice: forced tool use is not supported")
	case effort != "" && (r.Model == older || !slices.Contains([]string{"low", "medium", "high", "xhigh", "max"}, effort)):
		return invalid("This model does not support the effort %q.", effort)
	case r.OutputConfig.Format != nil && r.OutputConfig.Format.Type != "json_schema":
		return invalid("output_config.format.type: must be json_schema")
	}
	for _, tool := range r.Tools {
		if tool.Name == "" || tool.InputSchema["type"] != "object" {
			return invalid("tools: each needs a name, and an input_schema of type object")
		}
	}
	return nil
}

func (r messagesRequest) checkContent() *Fault {
	if fault := r.System.check(); fault != nil {
		return fault
	}
	for i, turn := range r.Messages {
		switch {
		case turn.Role != llm.User && turn.Role != llm.Assistant, len(turn.Content) == 0:
			return invalid("messages.%d: needs a role and content", i)
		case turn.Role == llm.Assistant && i == len(r.Messages)-1:
			return invalid("This model does not support assistant message prefill.")
		}
		if fault := turn.Content.check(); fault != nil {
			return fault
		}
	}
	return nil
}

func (c content) check() *Fault {
	for i, each := range c {
		switch {
		case each.Type == "text" && strings.TrimSpace(each.Text) == "":
			return invalid("text content blocks must be non-empty")
		case each.Type == "thinking" && (each.Thinking != thought || each.Signature != signed):
			return invalid("invalid signature in thinking block")
		case each.Type == "tool_use" && c[0].Type != "thinking":
			return invalid("a turn with tool_use must start with its thinking block")
		case each.Type == "tool_result" && i > 0 && c[i-1].Type != "tool_result":
			return invalid("tool_result blocks must come first")
		}
	}
	return nil
}

func (r messagesRequest) checkBreakpoints() *Fault {
	controls := []object{r.CacheControl}
	blocks := slices.Clone(r.System)
	for _, turn := range r.Messages {
		blocks = append(blocks, turn.Content...)
	}
	for _, each := range blocks {
		controls = append(controls, each.CacheControl)
	}
	for _, tool := range r.Tools {
		controls = append(controls, tool.CacheControl)
	}
	if found := len(slices.DeleteFunc(controls, func(control object) bool { return control == nil })); found > maxBreakpoints {
		return invalid("at most %d blocks may have cache_control; found %d", maxBreakpoints, found)
	}
	return nil
}

func (messages) reply(call Call, reply Reply) object {
	blocks := []object{{"type": "thinking", "thinking": thought, "signature": signed}, {"type": "text", "text": reply.Text}}
	stop := "end_turn"
	for _, each := range reply.ToolCalls {
		blocks = append(blocks, object{"type": "tool_use", "id": each.ID, "name": each.Name, "input": each.Input})
		stop = "tool_use"
	}
	return object{
		"id": "msg_fake", "type": "message", "role": "assistant", "model": call.Model,
		"content": blocks, "stop_reason": cmp.Or(reply.Stop, stop),
		"usage": object{
			"input_tokens": reply.Usage.Input, "output_tokens": reply.Usage.Output,
			"cache_creation_input_tokens": reply.Usage.CacheWrite, "cache_read_input_tokens": reply.Usage.CacheRead,
		},
	}
}

func (messages) fault(fault *Fault) object {
	details := object{"type": fault.Type, "message": fault.Message}
	if fault.Code != "" {
		details["details"] = object{"error_code": fault.Code}
	}
	return object{"type": "error", "error": details}
}
