package github

import (
	"cmp"
	"context"
	"net/http"
	"time"

	"pullgate/internal/backend/retry"
	"pullgate/internal/forge"
)

// serverMaxWait is how long a server's worker waits for a rate limit, while other accounts have work for it.
const serverMaxWait = 2 * time.Second

// A link is what clients with the same credentials share.
type link struct {
	base http.RoundTripper
	// token replaces the endpoint's, if it is set.
	token func(context.Context) (string, error)
	// maxWait bounds one request's waiting, over all its attempts.
	maxWait     time.Duration
	rest, graph quota
	// contentPause holds back only new content, once GitHub has refused some.
	contentPause retry.Pause
	pace         pace
}

func newLink(maxWait time.Duration) *link {
	return &link{base: newConnections(), maxWait: maxWait}
}

func newConnections() http.RoundTripper {
	connections := http.DefaultTransport.(*http.Transport).Clone()
	connections.MaxIdleConnsPerHost = 16
	return connections
}

// A Session outlasts its clients. It keeps an account's connections, token,
// rate limits and pace of writes, and its clients do not wait out a rate limit.
type Session struct {
	endpoint Endpoint
	link     *link
}

func newSession(endpoint Endpoint) *Session {
	return &Session{endpoint: endpoint, link: newLink(serverMaxWait)}
}

// Connect implements [forge.Session].
func (s *Session) Connect(ctx context.Context, options forge.Options) (forge.Forge, error) {
	endpoint := s.endpoint
	if s.link.token != nil {
		var err error
		if endpoint.Token, err = s.link.token(ctx); err != nil {
			return nil, err
		}
	}
	return newClient(endpoint, s.link, options)
}

// ResumesAt implements [forge.Session]. A limit on new content does not count, since reading can go on.
func (s *Session) ResumesAt() time.Time {
	return time.Now().Add(max(s.link.rest.pause.Remaining(), s.link.graph.pause.Remaining()))
}

// HourlyLimit implements [forge.Session].
func (s *Session) HourlyLimit() int {
	return cmp.Or(s.link.graph.get().Limit, s.link.rest.get().Limit, usualHourlyLimit)
}
