package model

import (
	"cmp"
	"encoding/json"
	"net/http"
	"slices"
	"strings"

	"pullgate/internal/llm"
)

// completions is OpenAI's chat completions. It serves any model but "unknown".
type completions struct{ World }

// completionsRequest has no sampling parameters, as reasoning models take none.
type completionsRequest struct {
	Model               string
	Stream              bool
	MaxTokens           int    `json:"max_tokens"`
	MaxCompletionTokens int    `json:"max_completion_tokens"`
	ReasoningEffort     string `json:"reasoning_effort"`
	Messages            []chatMessage
	Tools               []struct {
		Type     string
		Function struct {
			Name, Description string
			Parameters        object
		}
	}
	ResponseFormat struct {
		Type       string
		JSONSchema struct {
			Name   string
			Schema json.RawMessage
			Strict bool
		} `json:"json_schema"`
	} `json:"response_format"`
}

type chatMessage struct {
	Role       string
	Content    *string
	ToolCallID string `json:"tool_call_id"`
	ToolCalls  []struct {
		ID, Type     string
		Function     struct{ Name, Arguments string }
		ExtraContent object `json:"extra_content"`
	} `json:"tool_calls"`
}

func (c completions) read(call *Call) *Fault {
	if key := strings.TrimPrefix(call.Header.Get("Authorization"), "Bearer "); key != Key && !c.Keyless {
		return &Fault{Status: http.StatusUnauthorized, Type: "invalid_request_error", Code: "invalid_api_key", Message: "Incorrect API key provided: " + key}
	}
	var request completionsRequest
	if fault := decode(call.Body, &request); fault != nil {
		return fault
	}
	call.Model, call.Effort = request.Model, request.ReasoningEffort
	call.MaxTokens = cmp.Or(request.MaxCompletionTokens, request.MaxTokens)
	if c.Ollama {
		call.MaxTokens = request.MaxTokens
	}
	call.Schema = request.ResponseFormat.JSONSchema.Schema
	for _, tool := range request.Tools {
		call.Tools = append(call.Tools, tool.Function.Name)
	}
	for i, message := range request.Messages {
		if message.Content == nil && len(message.ToolCalls) == 0 {
			return invalid("messages.%d: content is required", i)
		}
		for _, each := range message.ToolCalls {
			if c.ThoughtSignatures && encode(each.ExtraContent) != encode(thoughtSignature(each.ID)) {
				return invalid("messages.%d: the function call has no valid thought_signature", i)
			}
		}
		call.add(message)
	}
	return cmp.Or(c.checkFeatures(request), request.check(*call), checkTurns(call.Messages))
}

// add gathers a run of tool messages into one turn.
func (c *Call) add(message chatMessage) {
	text := *cmp.Or(message.Content, new(""))
	switch message.Role {
	case "system":
		c.System += text
	case "tool":
		if len(c.Messages) == 0 || len(c.Messages[len(c.Messages)-1].ToolResults) == 0 {
			c.Messages = append(c.Messages, llm.Message{Role: llm.User})
		}
		last := &c.Messages[len(c.Messages)-1]
		last.ToolResults = append(last.ToolResults, llm.ToolResult{ID: message.ToolCallID, Text: text})
	default:
		turn := llm.Message{Role: llm.Role(message.Role), Text: text}
		for _, each := range message.ToolCalls {
			turn.ToolCalls = append(turn.ToolCalls, llm.ToolCall{ID: each.ID, Name: each.Function.Name, Input: json.RawMessage(each.Function.Arguments)})
		}
		c.Messages = append(c.Messages, turn)
	}
}

func (c completions) checkFeatures(request completionsRequest) *Fault {
	uses := map[string]bool{
		"max_tokens":                request.MaxTokens > 0,
		"reasoning_effort":          request.ReasoningEffort != "",
		"tools":                     len(request.Tools) > 0,
		request.ResponseFormat.Type: true,
	}
	if at := slices.IndexFunc(c.Lacks, func(feature string) bool { return uses[feature] }); at >= 0 {
		return invalid("%s is not supported", c.Lacks[at])
	}
	return nil
}

func (r completionsRequest) check(call Call) *Fault {
	switch {
	case r.Model == "" || r.Model == "unknown":
		return &Fault{Status: http.StatusNotFound, Type: "invalid_request_error", Code: "model_not_found", Message: "The model `" + r.Model + "` does not exist."}
	case r.Stream:
		return invalid("this server does not stream")
	case r.ResponseFormat.Type == "json_object" && !strings.Contains(strings.ToLower(call.Text()), "json"):
		return invalid("messages must contain the word 'json' to use json_object")
	case r.ResponseFormat.JSONSchema.Strict:
		return checkSchema(call.Schema, strictSchemaRule)
	}
	return nil
}

func thoughtSignature(callID string) object {
	return object{"google": object{"thought_signature": signed + callID}}
}

func (c completions) reply(call Call, reply Reply) object {
	if c.Ollama && strings.Contains(call.Body, `"response_format":`) {
		reply.ToolCalls = nil
	}
	if c.ContextSize > 0 && reply.Usage.Input > c.ContextSize {
		reply.Usage.Input = c.ContextSize / 2
	}
	var calls []object
	stop := "stop"
	for _, each := range reply.ToolCalls {
		calls = append(calls, object{"id": each.ID, "type": "function", "function": object{"name": each.Name, "arguments": string(each.Input)}})
		if c.ThoughtSignatures {
			calls[len(calls)-1]["extra_content"] = thoughtSignature(each.ID)
		}
		stop = "tool_calls"
	}
	return object{
		"id": "chatcmpl-fake", "object": "chat.completion", "model": call.Model,
		"choices": []object{{
			"index": 0, "finish_reason": cmp.Or(reply.Stop, stop),
			"message": object{"role": "assistant", "content": reply.Text, "tool_calls": calls},
		}},
		"usage": object{
			"prompt_tokens": reply.Usage.Prompt(), "completion_tokens": reply.Usage.Output, "total_tokens": reply.Usage.Total(),
			"prompt_tokens_details": object{"cached_tokens": reply.Usage.CacheRead},
		},
	}
}

func (completions) fault(fault *Fault) object {
	return object{"error": object{"type": fault.Type, "code": fault.Code, "message": fault.Message}}
}
