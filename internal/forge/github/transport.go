package github

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"math/rand/v2"
	"net/http"
	"net/url"
	"time"

	"pullgate/internal/forge"
)

const (
	maxAttempts    = 4
	firstBackoff   = 200 * time.Millisecond
	attemptTimeout = 30 * time.Second
	maxReplyBytes  = 256 << 20
)

// retryMode says which failures of a request may be sent again. A rate-limited
// request never took effect, so it is repeated in every mode.
type retryMode int

const (
	// retryByMethod repeats a GET and nothing else.
	retryByMethod retryMode = iota
	// retryRead repeats a POST that only reads.
	retryRead
	// retryBatch repeats a read unless it timed out, when its sender halves it.
	retryBatch
)

type retryModeKey struct{}

// errTimeout is an attempt that got no whole reply in time.
var errTimeout = errors.New("GitHub did not answer in time")

// transport authenticates, logs and repeats requests.
type transport struct {
	*link
	endpoint  Endpoint
	log       *slog.Logger
	userAgent string
	sleep     SleepFunc
	meter     meter
}

func newTransport(endpoint Endpoint, shared *link, options forge.Options) *transport {
	return &transport{link: shared, endpoint: endpoint, log: options.Log, userAgent: cmp.Or(options.UserAgent, "pullgate"), sleep: options.Sleep}
}

func (t *transport) RoundTrip(request *http.Request) (*http.Response, error) {
	ctx := request.Context()
	limit := &t.restLimit
	if request.URL.Path == t.endpoint.GraphQL.Path {
		limit = &t.graphLimit
	}
	maxWait := t.maxWait
	for attempt := 1; ; attempt++ {
		if wait := limit.remaining(); wait > maxWait {
			t.meter.limited.Store(true)
			return nil, &forge.RateLimitError{Forge: forgeName, Until: time.Now().Add(wait)}
		} else if wait > 0 {
			t.log.InfoContext(ctx, fmt.Sprintf("waiting %s for GitHub's rate limit", wait.Round(time.Second)))
			if err := t.sleep(ctx, wait); err != nil {
				return nil, err
			}
			maxWait -= wait
		}
		response, body, err := t.attempt(request)
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		if wait, limited := rateLimited(response, body); limited {
			limit.pause(wait)
			if attempt == maxAttempts {
				t.meter.limited.Store(true)
				return nil, &forge.RateLimitError{Forge: forgeName, Until: time.Now().Add(wait)}
			}
			continue
		}
		if err == nil && response.StatusCode == http.StatusUnauthorized && t.isOwn(request.URL) {
			return nil, &forge.AuthError{Login: loginCommand, Host: t.endpoint.Host, Source: t.endpoint.TokenSource}
		}
		if attempt == maxAttempts || !worthRepeating(request, response, err) {
			return response, err
		}
		if err := t.sleep(ctx, backoff(attempt, response)); err != nil {
			return nil, err
		}
	}
}

// attempt sends the request once and reads the whole reply, so that a reply
// cut short is a failed attempt and not a short answer.
func (t *transport) attempt(original *http.Request) (response *http.Response, body []byte, err error) {
	ctx, cancel := context.WithTimeoutCause(original.Context(), attemptTimeout, errTimeout)
	defer cancel()
	request := original.Clone(ctx)
	if original.GetBody != nil {
		if request.Body, err = original.GetBody(); err != nil {
			return nil, nil, err
		}
	}
	request.Header.Set("User-Agent", t.userAgent)
	if t.isOwn(request.URL) {
		token := t.endpoint.Token
		if t.token != nil {
			if token, err = t.token(ctx); err != nil {
				return nil, nil, err
			}
		}
		request.Header.Set("Authorization", "Bearer "+token)
		request.Header.Set("X-GitHub-Api-Version", "2022-11-28")
	}

	t.meter.points.Add(points(ctx))
	started := time.Now()
	if response, err = t.base.RoundTrip(request); err == nil {
		body, err = io.ReadAll(http.MaxBytesReader(nil, response.Body, maxReplyBytes))
		response.Body.Close()
		t.noteLimit(response)
	}
	took := time.Since(started).Round(time.Millisecond)
	if err != nil {
		t.log.DebugContext(ctx, fmt.Sprintf("%s %s failed after %s: %v", request.Method, request.URL.Path, took, err))
		return nil, nil, fmt.Errorf("cannot reach %s: %w", request.URL.Host, cmp.Or(context.Cause(ctx), err))
	}
	t.log.DebugContext(ctx, fmt.Sprintf("%s %s %d, %d bytes in %s", request.Method, request.URL.Path, response.StatusCode, len(body), took))
	response.Body = io.NopCloser(bytes.NewReader(body))
	return response, body, nil
}

// isOwn keeps the token from following a redirect to another host.
func (t *transport) isOwn(address *url.URL) bool {
	same := func(own *url.URL) bool { return address.Scheme == own.Scheme && address.Host == own.Host }
	return same(t.endpoint.REST) || same(t.endpoint.GraphQL)
}

func worthRepeating(request *http.Request, response *http.Response, err error) bool {
	mode, _ := request.Context().Value(retryModeKey{}).(retryMode)
	if mode == retryByMethod && request.Method != http.MethodGet {
		return false
	}
	if err == nil {
		if response.StatusCode < http.StatusInternalServerError {
			return false
		}
		err = &forge.StatusError{Forge: forgeName, Status: response.StatusCode}
	}
	return mode != retryBatch || !timedOut(err)
}

// timedOut recognises a query that took too long: GitHub ends one after ten
// seconds with a 502 or a 504.
func timedOut(err error) bool {
	return errors.Is(err, errTimeout) || forge.HasStatus(err, http.StatusBadGateway, http.StatusGatewayTimeout)
}

// backoff doubles with each attempt, with jitter so that parallel requests spread out.
func backoff(attempt int, response *http.Response) time.Duration {
	if wait, ok := retryAfter(response); ok {
		return min(wait, maxRateLimitWait/maxAttempts)
	}
	ceiling := firstBackoff << (attempt - 1)
	return ceiling/2 + rand.N(ceiling/2)
}
