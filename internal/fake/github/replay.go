package github

import (
	"net/http"
	"sync"
)

// Replay makes the server repeat its first reply to each distinct request,
// whatever has changed since. It keeps the fake's own work out of a benchmark.
// Latency still applies, and requests are still recorded.
func (s *Server) Replay() { s.replies.CompareAndSwap(nil, new(sync.Map)) }

func (s *Server) answerOrReplay(incoming *http.Request, request Request) *Reply {
	replies := s.replies.Load()
	if replies == nil {
		return s.answer(incoming, request)
	}
	key := [...]string{request.Method, request.URL, request.Header.Get("Authorization"), request.Body}
	reply, ok := replies.Load(key)
	if !ok {
		reply, _ = replies.LoadOrStore(key, s.answer(incoming, request))
	}
	return reply.(*Reply)
}
