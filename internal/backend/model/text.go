package model

import (
	_ "embed"
	"fmt"
	"strings"

	"pullgate/internal/llm"
)

//go:embed schema.txt
var schemaInstruction string

func systemText(request llm.Request) string {
	var blocks []string
	for _, block := range request.System {
		blocks = append(blocks, block.Text)
	}
	return strings.Join(blocks, "\n\n")
}

func schemaText(request llm.Request) string {
	if request.Schema == nil {
		return ""
	}
	return schemaInstruction + string(request.Schema)
}

// taskText is a whole conversation as one text, for a command.
func taskText(request llm.Request) string {
	parts := []string{systemText(request)}
	for _, message := range request.Messages {
		if message.Role == llm.Assistant {
			parts = append(parts, fmt.Sprintf("<your_earlier_answer>\n%s\n</your_earlier_answer>", message.Text))
		} else {
			parts = append(parts, message.Text)
		}
	}
	return strings.TrimSpace(strings.Join(append(parts, schemaText(request)), "\n\n")) + "\n"
}
