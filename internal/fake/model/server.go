// Package model is a test server for Anthropic's Messages API and OpenAI's chat
// completions.
//
// It reads either kind of request into one [Call], refuses what the real service
// would refuse, and asks the test for a [Reply]. It shares no code with the SDKs,
// so it sees only what is on the wire.
package model

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"pullgate/internal/llm"
)

// Key is the only key that the server accepts.
const Key = "sk-fake-model-key"

// A World says how the server behaves.
type World struct {
	// Answer is asked for each valid request, perhaps for several at once.
	Answer func(Call) Reply
	// Keyless makes chat completions need no key, like a local server.
	Keyless bool
	// Lacks lists what chat completions refuse, like a small server:
	// "max_tokens", "reasoning_effort", "json_schema", "json_object", "tools".
	Lacks []string
	// Ollama makes chat completions ignore max_completion_tokens, and drop tool calls under a response format.
	Ollama bool
	// ContextSize, if set, makes chat completions silently cut a longer prompt to half that size.
	ContextSize int
	// ThoughtSignatures makes chat completions sign tool calls and require the signatures back, like Gemini.
	ThoughtSignatures bool
	// PromptCache makes the Messages API count each prompt's tokens, and cache its prefixes.
	PromptCache bool
	// Latency, if set, says how long a reply takes.
	Latency func(llm.Usage) time.Duration
}

// Script answers with each reply in turn, and then with the last one again.
func Script(replies ...Reply) func(Call) Reply {
	var mutex sync.Mutex
	return func(Call) Reply {
		mutex.Lock()
		defer mutex.Unlock()
		reply := replies[0]
		if len(replies) > 1 {
			replies = replies[1:]
		}
		return reply
	}
}

// A Call is a request to either provider.
type Call struct {
	Model     string
	System    string
	Messages  []llm.Message
	Tools     []string
	Schema    json.RawMessage
	MaxTokens int
	Effort    string
	Header    http.Header
	Body      string
	// Refused is why the request was invalid, if it was.
	Refused string

	prefixes []prefix
}

// Asks reports whether the task asks for a JSON object that starts with this key.
// The schema does not tell, because several tasks may share one.
func (c Call) Asks(key string) bool { return strings.Contains(c.Messages[0].Text, "`{\""+key+"\"") }

// Text is all that the model would read, tool results included.
func (c Call) Text() string {
	parts := []string{c.System}
	for _, message := range c.Messages {
		for _, result := range message.ToolResults {
			parts = append(parts, result.Text)
		}
		parts = append(parts, message.Text)
	}
	return strings.Join(parts, "\n")
}

// A Reply is the model's turn, or a failure in its place.
type Reply struct {
	Text string
	// ToolCalls need no ID.
	ToolCalls []llm.ToolCall
	// Stop is the provider's own word, such as "max_tokens" or "length". By
	// default it is the one for a whole answer, or for tool calls.
	Stop string
	// Usage is by default a token for four bytes.
	Usage llm.Usage
	// Fault replaces the answer.
	Fault *Fault
	// Hang makes the server wait until the client has gone.
	Hang bool
}

// A Fault is an error response.
type Fault struct {
	Status              int
	Type, Code, Message string
	RetryAfter          string
}

// RateLimited is a 429. With an empty retryAfter it has no such header.
func RateLimited(retryAfter string) Reply {
	return Reply{Fault: &Fault{Status: http.StatusTooManyRequests, Type: "rate_limit_error", Message: "Too many requests.", RetryAfter: retryAfter}}
}

// Overloaded is a 529.
func Overloaded() Reply {
	return Reply{Fault: &Fault{Status: 529, Type: "overloaded_error", Message: "Overloaded"}}
}

// SpendLimit is the 429 of Anthropic's monthly cap.
func SpendLimit() Reply {
	return Reply{Fault: &Fault{Status: http.StatusTooManyRequests, Type: "rate_limit_error", Code: "enforced_spend_limit_reached", Message: "The monthly threshold is crossed."}}
}

func invalid(format string, values ...any) *Fault {
	return &Fault{Status: http.StatusBadRequest, Type: "invalid_request_error", Message: fmt.Sprintf(format, values...)}
}

// A Server is both providers on one loopback address.
type Server struct {
	URL    string
	world  World
	cache  promptCache
	routes *http.ServeMux

	mutex sync.Mutex
	calls []Call
}

// A protocol is one provider's request and reply format.
type protocol interface {
	// read fills in a call from its Header and Body.
	read(call *Call) *Fault
	reply(call Call, reply Reply) object
	fault(fault *Fault) object
}

type object = map[string]any

// New returns a server that does not listen. Use it as an [http.RoundTripper], where a test has a fake clock.
func New(world World) *Server {
	server := &Server{URL: "http://127.0.0.1", world: world, routes: http.NewServeMux()}
	server.routes.Handle("POST /v1/messages", server.handler(messages{}))
	server.routes.Handle("POST /v1/chat/completions", server.handler(completions{world}))
	return server
}

// RoundTrip answers a request without a network.
func (s *Server) RoundTrip(request *http.Request) (*http.Response, error) {
	recorder := httptest.NewRecorder()
	s.routes.ServeHTTP(recorder, request)
	if err := request.Context().Err(); err != nil {
		return nil, err
	}
	return recorder.Result(), nil
}

// Start serves until the test ends.
func Start(t testing.TB, world World) *Server {
	t.Helper()
	server := New(world)
	listener := httptest.NewServer(server.routes)
	t.Cleanup(func() {
		listener.CloseClientConnections()
		listener.Close()
	})
	server.URL = listener.URL
	return server
}

// Env returns the variables that point pullgate at the server.
func (s *Server) Env() []string {
	return []string{
		"ANTHROPIC_BASE_URL=" + s.URL, "ANTHROPIC_API_KEY=" + Key,
		"OPENAI_BASE_URL=" + s.URL + "/v1", "OPENAI_API_KEY=" + Key,
	}
}

// Calls returns the requests so far, refused ones too.
func (s *Server) Calls() []Call {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return slices.Clone(s.calls)
}

func (s *Server) handler(wire protocol) http.HandlerFunc {
	return func(writer http.ResponseWriter, request *http.Request) {
		body, _ := io.ReadAll(request.Body) // a part of one is refused as bad JSON
		call := Call{Header: request.Header, Body: string(body)}
		reply := Reply{Fault: wire.read(&call)}
		if reply.Fault != nil {
			call.Refused = reply.Fault.Message
		}
		s.mutex.Lock()
		s.calls = append(s.calls, call)
		serial := len(s.calls)
		s.mutex.Unlock()
		if reply.Fault == nil {
			reply = s.answer(request.Context(), call, serial)
		}

		writer.Header().Set("Content-Type", "application/json")
		switch {
		case reply.Hang:
			<-request.Context().Done()
		case reply.Fault != nil:
			if reply.Fault.RetryAfter != "" {
				writer.Header().Set("Retry-After", reply.Fault.RetryAfter)
			}
			writer.WriteHeader(reply.Fault.Status)
			fmt.Fprint(writer, encode(wire.fault(reply.Fault)))
		default:
			fmt.Fprint(writer, encode(wire.reply(call, reply)))
		}
	}
}

func (s *Server) answer(ctx context.Context, call Call, serial int) Reply {
	reply := s.world.Answer(call).withDefaults(call, serial)
	if s.world.PromptCache {
		output := reply.Usage.Output
		reply.Usage = s.cache.usage(call.prefixes)
		reply.Usage.Output = output
		defer s.cache.store(call.prefixes)
	}
	if s.world.Latency != nil {
		select {
		case <-time.After(s.world.Latency(reply.Usage)):
		case <-ctx.Done():
		}
	}
	return reply
}

func (r Reply) withDefaults(call Call, serial int) Reply {
	r.ToolCalls = slices.Clone(r.ToolCalls)
	for i := range r.ToolCalls {
		r.ToolCalls[i].ID = fmt.Sprintf("tool_%d_%d", serial, i)
	}
	if r.Usage == (llm.Usage{}) {
		r.Usage = llm.Usage{Input: len(call.Body) / 4, Output: min(call.MaxTokens, 1+len(r.Text)/4)}
	}
	return r
}

func encode(value any) string {
	encoded, err := json.Marshal(value)
	if err != nil {
		panic(fmt.Sprintf("the test's reply is not JSON: %v", err))
	}
	return string(encoded)
}

// decode refuses unknown fields, as the services do.
func decode(body string, into any) *Fault {
	decoder := json.NewDecoder(strings.NewReader(body))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(into); err != nil {
		return invalid("%v", err)
	}
	return nil
}
