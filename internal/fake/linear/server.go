// Package linear is a Linear for tests: a stateful server on loopback.
//
// A test declares a [World] of plain structs, mentioning only what is special:
//
//	server := linear.Start(t, linear.World{Tickets: []*linear.Ticket{
//		{Identifier: "ENG-7", State: "Todo"},
//	}})
//
// The server executes whatever GraphQL it is sent, pages, and refuses what
// Linear refuses. What it does not model fails the test, so a wrong request can
// never pass for an empty answer. When PULLGATE_TESTDATA is set, every request
// that it executes and its reply are also checked against Linear's published
// schema, except in benchmarks.
package linear

import (
	"cmp"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"

	"pullgate/internal/fake/contract"
	"pullgate/internal/fake/graphql"
)

// The credentials that the server accepts.
const (
	APIKey     = "lin_api_fake"
	OAuthToken = "lin_oauth_fake"
)

// Server is a running fake.
type Server struct {
	URL string // the GraphQL endpoint

	t         testing.TB
	validates bool

	state sync.Mutex // guards the world
	world *World

	traffic       sync.Mutex // guards the rest
	requests      []Request
	before, after []Hook
}

// Request is a request that the server has received.
type Request struct {
	Operation string // its name, if it has one
	Header    http.Header
	Body      string

	mutation bool
}

// IsWrite reports whether the request asks for a change.
func (r Request) IsWrite() bool { return r.mutation }

// Reply is an answer to a request.
type Reply struct {
	Status int // default 200
	Header http.Header
	Body   string
	Lost   bool // the connection closes without an answer
}

// Hook returns a reply to send instead of the real one, or nil. It may call
// [Server.Update], and it runs concurrently when requests do.
type Hook func(Request) *Reply

// Start serves a copy of the world, with its defaults filled in, until the test
// ends. [Server.Update] changes that copy and [Server.View] reads it.
func Start(t testing.TB, world World) *Server {
	t.Helper()
	_, benchmark := t.(*testing.B)
	s := &Server{t: t, validates: contract.Available() && !benchmark, world: clone(&world)}
	s.Update(func(*World) {})
	listener := httptest.NewServer(http.HandlerFunc(s.serve))
	t.Cleanup(listener.Close)
	s.URL = listener.URL + "/graphql"
	return s
}

// Env returns the variables that point pullgate at the server.
func (s *Server) Env() []string {
	return []string{"LINEAR_API_URL=" + s.URL, "LINEAR_API_KEY=" + APIKey}
}

// Update changes the world between requests. What it adds gets its defaults.
func (s *Server) Update(change func(*World)) {
	s.t.Helper()
	s.state.Lock()
	defer s.state.Unlock()
	change(s.world)
	if err := s.world.fillDefaults(); err != nil {
		s.t.Errorf("fake Linear: %v", err)
	}
}

// View reads the world between requests.
func (s *Server) View(read func(*World)) {
	s.state.Lock()
	defer s.state.Unlock()
	read(s.world)
}

// Ticket returns a copy of a ticket as it is now, by any name that it has had.
func (s *Server) Ticket(id string) (ticket Ticket) {
	s.t.Helper()
	s.View(func(world *World) {
		if found := world.Ticket(id); found != nil {
			ticket = clone(*found)
		}
	})
	if ticket.ID == "" {
		s.t.Errorf("fake Linear: no ticket %s", id)
	}
	return ticket
}

// Requests returns the requests so far, in order of arrival.
func (s *Server) Requests() []Request {
	s.traffic.Lock()
	defer s.traffic.Unlock()
	return slices.Clone(s.requests)
}

// Before adds a hook that runs before a request takes effect. If it replies,
// the request has none.
func (s *Server) Before(hook Hook) {
	s.traffic.Lock()
	defer s.traffic.Unlock()
	s.before = append(s.before, hook)
}

// After adds a hook that runs once a request has taken effect. Replying with
// Lost makes a write whose caller never learns that it worked.
func (s *Server) After(hook Hook) {
	s.traffic.Lock()
	defer s.traffic.Unlock()
	s.after = append(s.after, hook)
}

func (s *Server) serve(w http.ResponseWriter, incoming *http.Request) {
	body, err := io.ReadAll(incoming.Body)
	if err != nil {
		return // The caller has gone.
	}
	request := Request{Header: incoming.Header.Clone(), Body: string(body)}
	if operation, err := graphql.Prepare(modelled(), body); err == nil {
		request.Operation, request.mutation = operation.Definition.Name, operation.IsMutation()
	}
	s.traffic.Lock()
	s.requests = append(s.requests, request)
	before, after := s.before, s.after
	s.traffic.Unlock()

	reply := firstReply(before, request)
	if reply == nil {
		reply = s.answer(request)
		reply = cmp.Or(firstReply(after, request), reply)
	}
	if reply.Lost {
		panic(http.ErrAbortHandler)
	}
	w.Header().Set("Content-Type", "application/json; charset=utf-8")
	maps.Copy(w.Header(), reply.Header)
	w.WriteHeader(cmp.Or(reply.Status, http.StatusOK))
	_, _ = io.WriteString(w, reply.Body) // A caller that has gone is no fault of the server's.
}

func firstReply(hooks []Hook, request Request) *Reply {
	for _, hook := range hooks {
		if reply := hook(request); reply != nil {
			return reply
		}
	}
	return nil
}
