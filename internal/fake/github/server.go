// Package github is a GitHub for tests: a stateful server on loopback, over
// real git repositories.
//
// A test declares a [World] of plain structs, mentioning only what is special:
//
//	server := github.Start(t, github.With(&github.Pull{
//		Checks: []github.Check{{Name: "lint", Conclusion: "FAILURE"}},
//	}))
//
// The server executes whatever GraphQL it is sent, pages, refuses what GitHub
// refuses, knows the kinds of [Token] and injects [Faults]. What it does not
// model fails the test, so a wrong request can never pass for an empty answer.
// When PULLGATE_TESTDATA is set, every request and reply is also checked against
// GitHub's published contracts, except in benchmarks.
package github

import (
	"cmp"
	"encoding/json"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"pullgate/internal/fake/contract"
)

// Server is a running fake. It answers in both of GitHub's layouts: /graphql
// with /repos/..., and /api/graphql with /api/v3/repos/....
type Server struct {
	URL string // such as http://127.0.0.1:41234

	t         testing.TB
	validates bool
	replies   atomic.Pointer[sync.Map] // set by Replay
	limiter   atomic.Pointer[limiter]  // set by Enforce

	state  sync.RWMutex // guards the next two
	world  *World
	lastID int

	traffic  sync.Mutex // guards the rest, and the counters in Faults
	requests []Request
	before   []Hook
	after    []Hook
}

// Request is a request that the server has received.
type Request struct {
	Method string
	Path   string // without /api or /api/v3, and without the query string
	URL    string // as it was sent
	Header http.Header
	Body   string
}

// IsGraphQL reports whether the request went to the GraphQL endpoint.
func (r Request) IsGraphQL() bool { return r.Path == "/graphql" }

// IsWrite reports whether the request asks for a change.
func (r Request) IsWrite() bool {
	if !r.IsGraphQL() {
		return r.Method != http.MethodGet && !strings.HasSuffix(r.Path, "/git-upload-pack")
	}
	var body struct{ Query string }
	return json.Unmarshal([]byte(r.Body), &body) == nil && isMutation(body.Query)
}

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
	s := &Server{t: t, validates: contract.Available() && !benchmark, world: clone(&world), lastID: 1000}
	s.settle()
	listener := httptest.NewServer(http.HandlerFunc(s.serve))
	t.Cleanup(listener.Close)
	s.URL = listener.URL
	return s
}

// Env returns the variables that point pullgate at the server with a token.
func (s *Server) Env(token string) []string {
	return []string{"GITHUB_API_URL=" + s.URL, "GITHUB_GRAPHQL_URL=" + s.URL + "/graphql", "GH_TOKEN=" + token}
}

// Update changes the world between requests. What it adds gets its defaults.
func (s *Server) Update(change func(*World)) {
	s.state.Lock()
	defer s.state.Unlock()
	change(s.world)
	s.settle()
}

// View reads the world between writes.
func (s *Server) View(read func(*World)) {
	s.state.Lock() // Exclusive, because requests count down the faults as readers.
	defer s.state.Unlock()
	read(s.world)
}

// Pull returns a copy of a pull request of the main repository, as it is now.
func (s *Server) Pull(number int) (pull Pull) {
	s.t.Helper()
	s.View(func(world *World) {
		found := world.Pull(number)
		if found == nil {
			s.t.Errorf("fake GitHub: no pull request %d", number)
			return
		}
		pull = clone(*found)
	})
	return pull
}

// GitDir returns a bare repository to clone or fetch from, with every branch
// and refs/pull/N/head. Call it again to bring in later updates.
func (s *Server) GitDir(repoName string) (dir string) {
	s.t.Helper()
	s.View(func(world *World) {
		repo := world.repo(repoName)
		if repo == nil {
			s.t.Fatalf("fake GitHub: no repository %s", repoName)
			return
		}
		var err error
		if dir, err = repo.git.write(s.t.TempDir, repo.DefaultBranch); err != nil {
			s.t.Fatalf("fake GitHub: %v", err)
		}
	})
	return dir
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

func (s *Server) now() time.Time { return cmp.Or(s.world.Now, time.Now()).UTC().Truncate(time.Second) }

func (s *Server) serve(w http.ResponseWriter, incoming *http.Request) {
	body, err := io.ReadAll(incoming.Body)
	if err != nil {
		return // The caller has gone.
	}
	request := Request{
		Method: incoming.Method, Path: trimLayout(incoming.URL.Path), URL: incoming.URL.RequestURI(),
		Header: incoming.Header.Clone(), Body: string(body),
	}
	s.state.RLock()
	latency := s.world.Faults.Latency
	s.state.RUnlock()
	s.traffic.Lock()
	s.requests = append(s.requests, request)
	before, after := s.before, s.after
	s.traffic.Unlock()

	// The fake's own work happens during the latency, so benchmarks leave it out.
	arrival := time.After(latency)
	reply := firstReply(before, request)
	if reply == nil {
		if reply = s.answerGit(incoming, request); reply == nil {
			reply = s.answerOrReplay(incoming, request)
		}
		reply = cmp.Or(firstReply(after, request), reply)
	}
	select {
	case <-arrival:
		send(w, reply)
	case <-incoming.Context().Done():
	}
}

func (s *Server) answer(incoming *http.Request, request Request) *Reply {
	if reply := cmp.Or(answerStorage(request), s.answerApp(incoming, request)); reply != nil {
		return reply
	}
	s.state.RLock()
	s.traffic.Lock()
	token, known := s.world.authenticate(request.Header.Get("Authorization"))
	reply := restError(http.StatusUnauthorized, "Bad credentials")
	if known {
		reply = s.world.Faults.interrupt(request)
	}
	s.traffic.Unlock()
	s.state.RUnlock()
	if reply == nil {
		reply = s.limiter.Load().admit(request)
	}
	if reply != nil {
		return reply
	}
	if request.IsGraphQL() {
		reply = s.answerGraphQL(request, token)
	} else {
		reply = s.answerREST(incoming, request, token)
	}
	s.limiter.Load().report(request, reply.Header)
	return reply
}

// access runs a read or a write on the world.
func (s *Server) access(writes bool, use func()) {
	if writes {
		s.Update(func(*World) { use() })
		return
	}
	s.state.RLock()
	defer s.state.RUnlock()
	use()
}

func trimLayout(path string) string {
	if path == "/api/graphql" {
		return "/graphql"
	}
	return strings.TrimPrefix(path, "/api/v3")
}

func firstReply(hooks []Hook, request Request) *Reply {
	for _, hook := range hooks {
		if reply := hook(request); reply != nil {
			return reply
		}
	}
	return nil
}

func send(w http.ResponseWriter, reply *Reply) {
	if reply.Lost {
		panic(http.ErrAbortHandler)
	}
	w.Header().Set("Content-Type", jsonType)
	maps.Copy(w.Header(), reply.Header)
	w.WriteHeader(cmp.Or(reply.Status, http.StatusOK))
	_, _ = io.WriteString(w, reply.Body) // A caller that has gone is no fault of the server's.
}

const jsonType = "application/json; charset=utf-8"

func jsonReply(status int, value any) *Reply {
	body, err := json.Marshal(value)
	if err != nil {
		panic(err) // Replies hold only maps, lists and scalars.
	}
	return &Reply{Status: status, Header: http.Header{"Content-Type": {jsonType}}, Body: string(body)}
}

func restError(status int, message string, details ...any) *Reply {
	body := object{"message": message, "documentation_url": "https://docs.github.com/rest"}
	if len(details) > 0 {
		body["errors"] = details
	}
	return jsonReply(status, body)
}
