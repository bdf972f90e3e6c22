// Package llm is all that the rest of the program knows about language models:
// a conversation goes in, and one more message comes out.
//
// A [Model] is a provider's client or a local command. A [Meter] stands in
// front of one, answers from a [Cache] where it can, and keeps the total cost
// of all calls, however many run at once, within a [Budget].
package llm

import (
	"context"
	"encoding/json"
	"errors"
)

var (
	// ErrBudget means that a call was not made, or was cut short, because the
	// budget could not pay for it.
	ErrBudget = errors.New("the model budget is used up")
	// ErrKeyRejected means that the provider does not accept the key.
	ErrKeyRejected = errors.New("the model provider rejected the key")
	// ErrSpendLimit means that the account may spend no more, so that every
	// further call would fail too.
	ErrSpendLimit = errors.New("the model provider's spend limit is reached")
	// ErrNotBilled marks a failure that is known to have cost nothing. Any
	// other failure, such as a time-out, is counted at its worst case.
	ErrNotBilled = errors.New("the call was not billed")
)

// A Model continues a conversation. It is safe for concurrent use.
type Model interface {
	// Name is how reports name the model.
	Name() string
	// UsesTools reports whether the model can call a request's tools.
	UsesTools() bool
	// Complete returns the next message. A reply that was cut off or refused
	// is no error: look at its Stop.
	Complete(ctx context.Context, request Request) (Response, error)
}

// A Request is a conversation that ends with the user's turn.
type Request struct {
	System   []Block
	Messages []Message
	Tools    []Tool
	// Schema is the JSON Schema of the final answer; nil asks for plain text.
	Schema json.RawMessage
	// SharedSchema, if set, also allows the answers of other requests with the same System. A provider
	// whose prompt cache depends on the schema enforces this one, and puts Schema in the prompt.
	SharedSchema json.RawMessage `json:",omitempty"`
	// MaxTokens bounds the reply, thinking included. Zero means [DefaultMaxTokens].
	MaxTokens int
	Effort    Effort
	// Accept, if set, says whether a final answer is worth caching.
	Accept func(Response) bool `json:"-"`
	// Admitted, if set, is called when a [Meter] has reserved the call's cost.
	Admitted func() `json:"-"`
	// RunTool runs one of Tools. An agent calls it during Complete, possibly in parallel.
	// Any other model returns its tool calls to the caller instead.
	RunTool func(context.Context, ToolCall) ToolResult `json:"-"`
	// ToolState identifies what RunTool reads, because an agent's cached answer depends on it.
	ToolState string `json:"-"`
}

// DefaultMaxTokens bounds a reply where the request does not.
const DefaultMaxTokens = 16_000

// A Block is a part of the system prompt.
type Block struct {
	Text string
	// Cache says that other requests start with the same blocks, up to and
	// including this one, so that the provider may keep them.
	Cache bool
}

// Effort is how hard the model thinks. The zero value leaves it to the model.
type Effort string

// The efforts that every provider knows.
const (
	Low    Effort = "low"
	Medium Effort = "medium"
	High   Effort = "high"
)

// Role says who wrote a message.
type Role string

// The two sides of a conversation.
const (
	User      Role = "user"
	Assistant Role = "assistant"
)

// A Message is one turn. To go on with a conversation, append the response's
// Message as it is, and then a User message with a result for each tool call.
type Message struct {
	Role        Role
	Text        string       `json:",omitempty"`
	ToolCalls   []ToolCall   `json:",omitempty"`
	ToolResults []ToolResult `json:",omitempty"`
	// Opaque is the turn as the provider sent it. It holds signed reasoning, which must be sent back
	// unchanged.
	Opaque json.RawMessage `json:",omitempty"`
}

// A Tool is a function that the model may ask to have called.
type Tool struct {
	Name        string
	Description string
	Schema      json.RawMessage // of its input, an object
}

// A ToolCall is the model's request to run a tool.
type ToolCall struct {
	ID    string
	Name  string
	Input json.RawMessage // valid JSON, though not necessarily of the tool's schema
}

// A ToolResult answers the ToolCall with the same ID.
type ToolResult struct {
	ID     string
	Text   string
	Failed bool
}

// A Response is the model's turn, why it ended, and what it took.
type Response struct {
	Message Message
	Stop    Stop
	Usage   Usage
	// BudgetShare is the fraction of a [Meter]'s budget that the call took. A cached
	// response keeps the share of the original call, so a conversation repeats exactly.
	BudgetShare float64 `json:"-"`
	// ToolState is the request's, if an agent ran tools for this response.
	ToolState string `json:",omitempty"`
}

// Stop is why a reply ended. Only Done means that its text is a whole answer.
type Stop int

// The reasons for a reply to end.
const (
	StopUnknown Stop = iota
	Done
	ToolUse
	Truncated // by MaxTokens or by the context window
	Refused
	Malformed // the provider could not make the answer fit its schema
)

// String completes the sentence "The reply ...".
func (s Stop) String() string {
	switch s {
	case Done:
		return "is complete"
	case ToolUse:
		return "calls a tool"
	case Truncated:
		return "was cut off"
	case Refused:
		return "was a refusal"
	case Malformed:
		return "did not fit its schema"
	default:
		return "ended for an unknown reason"
	}
}

// Usage counts tokens. The three kinds of input do not overlap.
type Usage struct {
	Input      int
	CacheWrite int
	CacheRead  int
	Output     int
}

// Prompt is the input of all three kinds.
func (u Usage) Prompt() int { return u.Input + u.CacheWrite + u.CacheRead }

// Total is all input and output.
func (u Usage) Total() int { return u.Prompt() + u.Output }

func (u Usage) plus(other Usage) Usage {
	return Usage{
		Input:      u.Input + other.Input,
		CacheWrite: u.CacheWrite + other.CacheWrite,
		CacheRead:  u.CacheRead + other.CacheRead,
		Output:     u.Output + other.Output,
	}
}
