package model

import (
	"errors"

	"github.com/sashabaranov/go-openai"
)

// features is a set of the parts of chat completions that a server may lack.
type features uint32

const (
	completionLimit features = 1 << iota // max_completion_tokens, else max_tokens
	reasoningEffort
	strictSchema // which allows no optional property
	jsonSchema
	jsonMode
	toolCalls
)

func (f features) has(feature features) bool { return f&feature != 0 }

// refusedFeature returns the part of a request that err objects to, if any.
// Servers agree on no codes, so their words decide. One that cannot combine a
// format with tools loses the format, as the prompt has the schema too.
func refusedFeature(sent openai.ChatCompletionRequest, err error) features {
	format := sent.ResponseFormat
	switch {
	case errors.Is(err, openai.ErrReasoningToolsRequireResponses):
		return toolCalls
	case sent.MaxCompletionTokens > 0 && objectsTo(err, "max_completion_tokens"):
		return completionLimit
	case sent.ReasoningEffort != "" && objectsTo(err, "reasoning", "think"):
		return reasoningEffort
	case format != nil && objectsTo(err, "response_format", "response format", "schema", "json_object", "json mode", "grammar"):
		return formatFeature(format)
	case len(sent.Tools) > 0 && objectsTo(err, "tool", "function"):
		return toolCalls
	}
	return 0
}

func formatFeature(format *openai.ChatCompletionResponseFormat) features {
	switch {
	case format.JSONSchema == nil:
		return jsonMode
	case format.JSONSchema.Strict:
		return strictSchema
	}
	return jsonSchema
}
