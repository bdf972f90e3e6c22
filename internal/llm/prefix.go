package llm

import (
	"crypto/sha256"
	"encoding/json"
	"time"
)

// cacheLifetime is a little less than the five minutes for which providers keep a prompt.
const cacheLifetime = 4 * time.Minute

// A prefixKey identifies the start of a prompt: its system blocks, its tools and some messages.
type prefixKey [sha256.Size]byte

func prefixOf(request Request, messages int) prefixKey {
	encoded, _ := json.Marshal([]any{request.System, request.Tools, request.Messages[:messages]}) // Invalid JSON fails in the call itself.
	return sha256.Sum256(encoded)
}

// A prefix is what a provider has reported about the start of a prompt.
type prefix struct {
	// tokens may be too high, but is never too low.
	tokens      int
	cachedUntil time.Time
}

// prefixes makes reservations smaller. An estimate is about twice the real
// count, and a cached token costs about a tenth of a new one.
type prefixes struct {
	known map[prefixKey]prefix
	// unreliable is set once the provider's cache has missed a prefix that it should have had.
	unreliable bool
}

// An inputSize is an upper bound on a request's input tokens.
type inputSize struct {
	tokens int
	// cached is the part of tokens that is expected to come from the provider's cache.
	cached int
	// isNew means that no earlier request started the same way.
	isNew bool
}

// size uses the longest known prefix: the conversation's previous request, or else its system blocks.
func (p *prefixes) size(request Request) inputSize {
	estimated := estimateInput(request)
	for _, messages := range []int{max(len(request.Messages)-2, 0), 0} {
		if start, ok := p.known[prefixOf(request, messages)]; ok {
			rest := estimateMessages(request.Messages[messages:])
			if messages == 0 {
				rest = estimateInput(Request{Messages: request.Messages, Schema: request.Schema})
			}
			size := inputSize{tokens: min(estimated, start.tokens+rest)}
			if !p.unreliable && time.Now().Before(start.cachedUntil) {
				size.cached = max(size.tokens-rest, 0)
			}
			return size
		}
	}
	return inputSize{tokens: estimated, isNew: true}
}

// record notes the usage of a request that was expected to have this size.
func (p *prefixes) record(request Request, expected inputSize, usage Usage, started time.Time) {
	if usage.Prompt() == 0 || len(request.System) == 0 {
		return
	}
	p.unreliable = p.unreliable || usage.CacheRead < expected.cached/2
	whole := prefix{tokens: usage.Prompt()}
	if usage.CacheRead+usage.CacheWrite > usage.Input {
		whole.cachedUntil = started.Add(cacheLifetime)
	}
	p.known[prefixOf(request, len(request.Messages))] = whole
	system := prefixOf(request, 0)
	if earlier, ok := p.known[system]; ok {
		whole.tokens = min(whole.tokens, earlier.tokens)
	}
	p.known[system] = whole
}
