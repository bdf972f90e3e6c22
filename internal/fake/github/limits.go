package github

import (
	"cmp"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"sync"
	"time"

	"pullgate/internal/fake/graphql"
)

// Limits are GitHub's documented rate limits. All tokens share them.
type Limits struct {
	// Hourly is the GraphQL points, and also the REST requests, in an hour. The default is 5,000.
	Hourly int
	// Hour is how long an hour lasts, so that a benchmark can run faster than the clock.
	Hour time.Duration
}

// Usage is what requests have taken since [Server.Enforce].
type Usage struct {
	Points, RESTRequests, Writes, Content int
	// Refused counts the requests that ran into a limit.
	Refused int
}

// Enforce turns the limits on, with nothing used. Besides the hourly ones, it allows 900
// points a minute for writes at five each, and new content 80 times a minute and 500 an hour.
func (s *Server) Enforce(limits Limits) {
	limits.Hourly, limits.Hour = cmp.Or(limits.Hourly, hourlyBudget), cmp.Or(limits.Hour, time.Hour)
	s.limiter.Store(&limiter{Limits: limits})
}

// Usage returns what has been used since [Server.Enforce].
func (s *Server) Usage() Usage {
	l := s.limiter.Load()
	l.mutex.Lock()
	defer l.mutex.Unlock()
	return l.usage
}

// A limiter counts requests against the limits. A nil one allows everything.
type limiter struct {
	Limits
	mutex           sync.Mutex
	usage           Usage
	rest, graph     window
	writes, content []time.Time
}

// A window is the current hour of one API. It starts with its first request.
type window struct {
	used  int
	reset time.Time
}

var contentRoute = regexp.MustCompile(`/(issues/\d+/comments|pulls/\d+/(reviews|requested_reviewers|comments(/\d+/replies)?))$`)

func (l *limiter) windowOf(request Request) *window {
	current := &l.rest
	if request.IsGraphQL() {
		current = &l.graph
	}
	if now := time.Now(); !now.Before(current.reset) {
		*current = window{reset: now.Add(l.Hour).Truncate(time.Second)}
	}
	return current
}

// admit counts a request, or returns its refusal. A GraphQL query's points are added by charge.
func (l *limiter) admit(request Request) *Reply {
	if l == nil {
		return nil
	}
	isWrite := request.IsWrite()
	isContent := request.Method == http.MethodPost && contentRoute.MatchString(request.Path)
	l.mutex.Lock()
	defer l.mutex.Unlock()
	current, minute := l.windowOf(request), l.Hour/60
	switch {
	case current.used >= l.Hourly:
		l.usage.Refused++
		return primaryLimit(request, l.Hourly, current.reset)
	case isWrite && within(l.writes, minute) >= 900/5, isContent && (within(l.content, minute) >= 80 || within(l.content, l.Hour) >= 500):
		l.usage.Refused++
		return secondaryLimit(int(max(minute, time.Second).Seconds()))
	}
	if !request.IsGraphQL() {
		current.used++
		l.usage.RESTRequests++
	}
	if isWrite {
		l.writes = append(l.writes, time.Now())
		l.usage.Writes++
	}
	if isContent {
		l.content = append(l.content, time.Now())
		l.usage.Content++
	}
	return nil
}

func within(times []time.Time, last time.Duration) int {
	first, _ := slices.BinarySearchFunc(times, time.Now().Add(-last), time.Time.Compare)
	return len(times) - first
}

func (l *limiter) charge(points int) {
	if l != nil {
		l.mutex.Lock()
		defer l.mutex.Unlock()
		l.graph.used += points
		l.usage.Points += points
	}
}

// report sets the headers that say what is left.
func (l *limiter) report(request Request, header http.Header) {
	if l == nil {
		setBudget(header, hourlyBudget, hourlyBudget-1, time.Now().Add(time.Hour))
		return
	}
	l.mutex.Lock()
	defer l.mutex.Unlock()
	current := l.windowOf(request)
	setBudget(header, l.Hourly, max(l.Hourly-current.used, 0), current.reset)
}

func primaryLimit(request Request, limit int, reset time.Time) *Reply {
	const message = "API rate limit exceeded for user ID 1."
	reply := restError(http.StatusForbidden, message)
	if request.IsGraphQL() {
		reply = refuse(graphql.Error{Type: "RATE_LIMITED", Message: message})
	}
	setBudget(reply.Header, limit, 0, reset)
	return reply
}

// RateLimited is the reply to a request whose API has nothing left for so long.
func RateLimited(request Request, wait time.Duration) *Reply {
	return primaryLimit(request, hourlyBudget, time.Now().Add(wait))
}

func secondaryLimit(seconds int) *Reply {
	reply := restError(http.StatusForbidden, "You have exceeded a secondary rate limit. Please wait a few minutes before you try again.")
	reply.Header.Set("Retry-After", strconv.Itoa(seconds))
	return reply
}

func setBudget(header http.Header, limit, remaining int, reset time.Time) {
	header.Set("X-RateLimit-Limit", strconv.Itoa(limit))
	header.Set("X-RateLimit-Remaining", strconv.Itoa(remaining))
	header.Set("X-RateLimit-Reset", strconv.FormatInt(reset.Unix(), 10))
}
