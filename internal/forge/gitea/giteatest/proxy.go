package giteatest

import (
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

// prefix is the path under which the proxy serves Gitea.
const prefix = "/git"

// A Proxy stands between pullgate and Gitea. It records requests, and can delay
// them or lose their replies. Its address has another port than Gitea's own and
// a path prefix, so a request to an address from a reply would bypass it.
type Proxy struct {
	URL string

	mutex      sync.Mutex
	requests   []Request
	open, peak int
	latency    time.Duration
	lose       func(Request) bool
}

// A Request is one that has passed the proxy. Path has no prefix.
type Request struct{ Method, Path, Query string }

// IsWrite reports whether the request asks the API for a change.
func (r Request) IsWrite() bool {
	return r.Method != http.MethodGet && strings.HasPrefix(r.Path, "/api/")
}

func newProxy(t testing.TB, gitea string) *Proxy {
	t.Helper()
	target, err := url.Parse(gitea)
	if err != nil {
		t.Fatal(err)
	}
	p, forward := &Proxy{}, httputil.NewSingleHostReverseProxy(target)
	forward.ErrorHandler = func(w http.ResponseWriter, _ *http.Request, _ error) { w.WriteHeader(http.StatusBadGateway) }
	listener := httptest.NewServer(http.StripPrefix(prefix, http.HandlerFunc(func(w http.ResponseWriter, incoming *http.Request) {
		latency, lost := p.enter(Request{Method: incoming.Method, Path: incoming.URL.Path, Query: incoming.URL.RawQuery})
		defer p.leave()
		time.Sleep(latency)
		if lost {
			forward.ServeHTTP(httptest.NewRecorder(), incoming)
			panic(http.ErrAbortHandler)
		}
		forward.ServeHTTP(w, incoming)
	})))
	t.Cleanup(listener.Close)
	p.URL = listener.URL + prefix
	return p
}

func (p *Proxy) enter(request Request) (latency time.Duration, lost bool) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.requests = append(p.requests, request)
	p.open++
	p.peak = max(p.peak, p.open)
	return p.latency, p.lose != nil && p.lose(request)
}

func (p *Proxy) leave() {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.open--
}

// Requests returns the requests so far, in order of arrival.
func (p *Proxy) Requests() []Request {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	return slices.Clone(p.requests)
}

// Writes returns those of the requests that asked for a change.
func (p *Proxy) Writes() []Request {
	return slices.DeleteFunc(p.Requests(), func(request Request) bool { return !request.IsWrite() })
}

// Peak returns the most requests that were under way at once.
func (p *Proxy) Peak() int {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	return p.peak
}

// Delay adds a latency to every later request.
func (p *Proxy) Delay(latency time.Duration) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.latency = latency
}

// Lose drops the replies to the later requests that match. Those requests still take effect.
func (p *Proxy) Lose(matches func(Request) bool) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.lose = matches
}
