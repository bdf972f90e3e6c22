package github

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"strconv"
	"sync/atomic"
	"time"

	"pullgate/internal/backend/retry"
	"pullgate/internal/forge"
)

const (
	// usualHourlyLimit is what GitHub gives a person, and at least an installation.
	usualHourlyLimit = 5000
	// serverMaxWait is how long a server's worker waits for a rate limit, while other accounts have work for it.
	serverMaxWait = 2 * time.Second
)

// writePoints is what [Usage] counts a write as: an hour has room for a tenth as many as points.
const writePoints = 10

// points is what a request costs. Only reading a whole pull request comes to more than one.
func points(ctx context.Context) int64 {
	if ctx.Value(retryModeKey{}) == retryBatch {
		return 2
	}
	return 1
}

// A link is what clients with the same credentials share.
type link struct {
	base http.RoundTripper
	// token replaces the endpoint's, if it is set.
	token func(context.Context) (string, error)
	// maxWait bounds one request's waiting, over all its attempts.
	maxWait time.Duration
	// GitHub limits its two APIs separately.
	restLimit, graphLimit retry.Pause
	pace                  pace
	hourlyLimit           atomic.Int64
}

func newLink(maxWait time.Duration) *link {
	return &link{base: newConnections(), maxWait: maxWait, pace: pace{maxWait: maxWait}}
}

func newConnections() http.RoundTripper {
	connections := http.DefaultTransport.(*http.Transport).Clone()
	connections.MaxIdleConnsPerHost = 16
	return connections
}

func (l *link) noteLimit(response *http.Response) {
	if hourly, err := strconv.ParseInt(response.Header.Get("X-RateLimit-Limit"), 10, 64); err == nil && hourly > 0 {
		l.hourlyLimit.Store(hourly)
	}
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

// ResumesAt returns when the account may read and write again. It is past if it may now.
func (s *Session) ResumesAt() time.Time {
	now := time.Now()
	return now.Add(slices.Max([]time.Duration{s.link.restLimit.Remaining(), s.link.graphLimit.Remaining(), s.link.pace.wait(now)}))
}

// HourlyLimit returns the account's rate limit, in points.
func (s *Session) HourlyLimit() int {
	return int(cmp.Or(s.link.hourlyLimit.Load(), usualHourlyLimit))
}

type meter struct {
	points  atomic.Int64
	limited atomic.Bool
}

// Usage returns what the client has used so far.
func (c *Client) Usage() forge.Usage {
	return forge.Usage{Points: int(c.meter.points.Load()), Limited: c.meter.limited.Load()}
}
