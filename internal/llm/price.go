package llm

import "unicode/utf8"

// A Price is in dollars a million tokens.
type Price struct {
	Input      float64
	CacheWrite float64
	CacheRead  float64
	Output     float64
	// A call whose prompt has more than LongAbove tokens, if that is set, costs
	// LongFactor times as much, its output included.
	LongAbove  int
	LongFactor float64
}

// Cost returns what one call costs, in dollars.
func (p Price) Cost(usage Usage) float64 {
	cost := float64(usage.Input)*p.Input +
		float64(usage.CacheWrite)*p.CacheWrite +
		float64(usage.CacheRead)*p.CacheRead +
		float64(usage.Output)*p.Output
	if p.LongAbove > 0 && usage.Prompt() > p.LongAbove {
		cost *= p.LongFactor
	}
	return cost / 1e6
}

// worstCost is Cost with all input at the highest input price.
func (p Price) worstCost(input, output int) float64 {
	p.Input = max(p.Input, p.CacheWrite, p.CacheRead)
	return p.Cost(Usage{Input: input, Output: output})
}

// What a provider adds to a prompt, in tokens: its own instructions on tools
// and formats, and a frame around each part.
const (
	requestOverhead = 1000
	partOverhead    = 30
)

// estimateInput returns an upper estimate of a request's input tokens.
func estimateInput(request Request) int {
	// The schema may go both into the prompt and beside it.
	tokens := requestOverhead + estimate(request.Schema) + max(estimate(request.Schema), estimate(request.SharedSchema))
	for _, block := range request.System {
		tokens += partOverhead + estimate(block.Text)
	}
	for _, tool := range request.Tools {
		tokens += partOverhead + estimate(tool.Description) + estimate(tool.Schema)
	}
	return tokens + estimateMessages(request.Messages)
}

func estimateMessages(messages []Message) (tokens int) {
	for _, message := range messages {
		tokens += partOverhead + estimateMessage(message)
	}
	return tokens
}

func estimateMessage(message Message) int {
	tokens := estimate(message.Text)
	for _, call := range message.ToolCalls {
		tokens += partOverhead + estimate(call.Input)
	}
	for _, result := range message.ToolResults {
		tokens += partOverhead + estimate(result.Text)
	}
	return max(tokens, estimate(message.Opaque))
}

// estimate returns an upper estimate of a text's tokens. Only lower-case words and spaces reliably
// merge into longer tokens, so a flat rate would be far too low for hashes and minified code.
func estimate[Text ~string | ~[]byte](text Text) int {
	thirds := 0
	for i := range len(text) {
		switch char := text[i]; {
		case 'a' <= char && char <= 'z', char == ' ':
			thirds++
		case char >= utf8.RuneSelf:
			thirds += 2
		default:
			thirds += 3
		}
	}
	return (thirds + 2) / 3
}
