package model

import (
	"errors"

	"github.com/sashabaranov/go-openai"
)

// features is a set of the parts of chat completions that a server may lack.
type features uint32

const (
	maxTokens features = 1 << iota // max_tokens, else max_completion_tokens
	reasoningEffort
	strictSchema // which allows no optional property
	jsonSchema
	jsonMode
	toolCalls
	formatWithTools
)

func (f features) has(feature features) bool { return f&feature != 0 }

// rejectedFeature returns the feature that err rejects, if any. Servers share no error codes, so the
// message decides. If a server cannot combine a response format with tools, the format is dropped,
// since the prompt also has the schema.
func rejectedFeature(sent openai.ChatCompletionRequest, err error) features {
	format := sent.ResponseFormat
	switch {
	case errors.Is(err, openai.ErrReasoningToolsRequireResponses):
		return toolCalls
	case errors.Is(err, openai.ErrReasoningModelMaxTokensDeprecated), sent.MaxCompletionTokens == 0 && isRejection(err, "max_tokens"):
		return maxTokens
	case sent.ReasoningEffort != "" && isRejection(err, "reasoning", "think"):
		return reasoningEffort
	case format != nil && isRejection(err, "response_format", "response format", "schema", "json_object", "json mode", "grammar"):
		return formatFeature(format)
	case len(sent.Tools) > 0 && isRejection(err, "tool", "function"):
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
