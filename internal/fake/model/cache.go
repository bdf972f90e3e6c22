package model

import (
	"crypto/sha256"
	"sync"
	"time"

	"pullgate/internal/llm"
)

const (
	cacheLifetime   = 5 * time.Minute
	minCachedTokens = 1024
	// bytesPerToken is about right for numbered source code.
	bytesPerToken = 3.2
)

// A prefix is the start of a prompt, up to the end of a system block or a turn.
type prefix struct {
	key    [sha256.Size]byte
	tokens int
	// breakpoint means that the request asks for the prefix to be cached.
	breakpoint bool
}

// prefixes returns the prefixes of a request, shortest first. The model, the tools
// and the output settings come first, so a change to any of them misses the cache.
func (r messagesRequest) prefixes() (all []prefix) {
	hash, size := sha256.New(), 0
	add := func(part string, bytes int, breakpoint bool) {
		hash.Write([]byte(part))
		size += bytes
		all = append(all, prefix{key: [sha256.Size]byte(hash.Sum(nil)), tokens: int(float64(size) / bytesPerToken), breakpoint: breakpoint})
	}
	settings := encode([]any{r.Model, r.Tools, r.OutputConfig})
	add(settings, len(settings), false)
	for _, each := range r.System {
		add(each.Text, len(each.Text), each.CacheControl != nil)
	}
	for i, turn := range r.Messages {
		text := Call{Messages: []llm.Message{turn.Content.message(turn.Role)}}.Text()
		add(encode(turn), len(text), r.CacheControl != nil && i == len(r.Messages)-1)
	}
	return all
}

// A promptCache is Anthropic's prompt cache: when each prefix expires.
type promptCache struct {
	mutex   sync.Mutex
	expires map[[sha256.Size]byte]time.Time
}

// usage divides a prompt's tokens into those read from the cache, those written to it, and the rest.
func (c *promptCache) usage(prefixes []prefix) llm.Usage {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	cached, usage := 0, llm.Usage{}
	for _, each := range prefixes {
		if time.Now().Before(c.expires[each.key]) {
			cached = each.tokens
		}
		if each.breakpoint && each.tokens >= minCachedTokens {
			usage.CacheRead, usage.CacheWrite = cached, each.tokens-cached
		}
		usage.Input = each.tokens - usage.CacheRead - usage.CacheWrite
	}
	return usage
}

// store is called when a reply is complete, so requests that run together do not share their writes.
func (c *promptCache) store(prefixes []prefix) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.expires == nil {
		c.expires = map[[sha256.Size]byte]time.Time{}
	}
	for _, each := range prefixes {
		if each.breakpoint && each.tokens >= minCachedTokens {
			c.expires[each.key] = time.Now().Add(cacheLifetime)
		}
	}
}
