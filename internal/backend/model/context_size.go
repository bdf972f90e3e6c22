package model

import (
	"fmt"
	"math/bits"
	"strings"
	"unicode"

	"pullgate/internal/llm"
	"pullgate/internal/render"
)

// checkWholePrompt returns an error if a server counted fewer tokens than the prompt must have.
// Ollama cuts a prompt to half of its context, and reports that only through the count.
func checkWholePrompt(request llm.Request, usage llm.Usage) error {
	parts := []string{systemText(request), schemaText(request)}
	for _, message := range request.Messages {
		parts = append(parts, message.Text)
		for _, result := range message.ToolResults {
			parts = append(parts, result.Text)
		}
	}
	prompt := strings.Join(parts, "")
	if usage.Prompt() == 0 || usage.Prompt() >= minTokens(prompt) {
		return nil
	}
	const bytesPerToken = 3
	needed := 1 << bits.Len(uint(len(prompt)/bytesPerToken+request.MaxTokens))
	return fmt.Errorf("the model's server cut the prompt to %s tokens: give the model a context size of %s or more (in Ollama, set OLLAMA_CONTEXT_LENGTH)",
		render.Number(usage.Prompt()), render.Number(needed))
}

// minTokens returns a count that is too low for any common tokenizer. Each word and each
// number is a token at least, and so is punctuation that no word follows. Six bytes a token
// caps the count, as a margin for tokenizers that merge more.
func minTokens(text string) int {
	pieces, previous := 0, ' '
	for _, char := range text {
		class := '.'
		switch {
		case unicode.IsLetter(char) || unicode.IsMark(char):
			class = 'a'
		case unicode.IsDigit(char):
			class = '0'
		case unicode.IsSpace(char):
			class = ' '
		}
		if class != previous && class != ' ' && (class != 'a' || previous != '.') {
			pieces++
		}
		previous = class
	}
	return min(pieces*3/4, len(text)/6)
}
