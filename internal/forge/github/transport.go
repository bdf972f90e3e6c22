package github

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/url"
	"time"

	"pullgate/internal/backend/retry"
	"pullgate/internal/forge"
)

// retryMode says which failures of a GraphQL request are repeated.
type retryMode int

const (
	// retryRead repeats every failure that may pass.
	retryRead retryMode = iota
	// retryNever is for a mutation. Only a rate limit, which did nothing, repeats it.
	retryNever
	// retryBatch does not repeat a time-out, because the sender then halves the batch.
	retryBatch
)

type retryModeKey struct{}

// transport adds GitHub's credentials, rate limits and errors to [retry.Transport].
type transport struct {
	*link
	endpoint  Endpoint
	log       *slog.Logger
	userAgent string
	sleep     retry.SleepFunc
	hour      time.Duration
	meter     meter
}

func newTransport(endpoint Endpoint, shared *link, options forge.Options) *transport {
	return &transport{link: shared, endpoint: endpoint, log: options.Log, userAgent: cmp.Or(options.UserAgent, "pullgate"), sleep: options.Sleep, hour: cmp.Or(options.Hour, time.Hour)}
}

func (t *transport) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := t.sendPaced(request)
	if limit, ok := errors.AsType[*retry.RateLimitError](err); ok {
		err = &forge.RateLimitError{Forge: forgeName, Until: limit.Until}
	}
	if limit, ok := errors.AsType[*forge.RateLimitError](err); ok {
		t.meter.refusal.CompareAndSwap(nil, limit)
	}
	if err == nil && response.StatusCode == http.StatusUnauthorized && t.isOwn(request.URL) {
		return nil, &forge.AuthError{Login: loginCommand, Host: t.endpoint.Host, Source: t.endpoint.TokenSource}
	}
	return response, err
}

// sendPaced waits for a write's turn, and sends the request as often as is needed and safe.
func (t *transport) sendPaced(request *http.Request) (*http.Response, error) {
	retrying := retry.Transport{
		Service: forgeName, Base: roundTripFunc(t.sendOnce), Log: t.log, Sleep: t.sleep, MaxWait: t.maxWait,
		Repeat: worthRepeating, RateLimit: rateLimited, Pause: &t.rest.pause,
	}
	kind := kindOf(request, t.isGraphQL(request))
	if t.isGraphQL(request) {
		retrying.Pause = &t.graph.pause
	} else if kind == contentRequest {
		t.contentPause.Extend(t.rest.pause.Remaining())
		retrying.Pause = &t.contentPause
	}
	// A write that the pause will refuse must not use up a turn.
	if kind != readRequest && retrying.Pause.Remaining() <= t.maxWait {
		wait, err := t.pace.reserve(kind, time.Now(), t.hour, t.maxWait)
		if wait > 0 {
			err = t.sleep(request.Context(), wait)
		}
		if err != nil {
			return nil, err
		}
	}
	return retrying.RoundTrip(request)
}

type roundTripFunc func(*http.Request) (*http.Response, error)

func (f roundTripFunc) RoundTrip(request *http.Request) (*http.Response, error) { return f(request) }

// sendOnce signs and counts one attempt. Each attempt has its own copy of the request.
func (t *transport) sendOnce(request *http.Request) (response *http.Response, err error) {
	request.Header.Set("User-Agent", t.userAgent)
	if t.isOwn(request.URL) {
		token := t.endpoint.Token
		if t.token != nil {
			if token, err = t.token(request.Context()); err != nil {
				return nil, err
			}
		}
		request.Header.Set("Authorization", "Bearer "+token)
		request.Header.Set("X-GitHub-Api-Version", "2022-11-28")
	}
	limit, used := &t.rest, &t.meter.rest
	if t.isGraphQL(request) {
		limit, used = &t.graph, &t.meter.graph
	}
	used.Add(points(request.Context()))
	if response, err = t.base.RoundTrip(request); err != nil {
		return nil, fmt.Errorf("cannot reach %s: %w", request.URL.Host, err)
	}
	limit.update(response.Header)
	return response, nil
}

func (t *transport) isGraphQL(request *http.Request) bool {
	return request.URL.Path == t.endpoint.GraphQL.Path
}

// isOwn keeps the token from following a redirect to another host.
func (t *transport) isOwn(address *url.URL) bool {
	same := func(own *url.URL) bool { return address.Scheme == own.Scheme && address.Host == own.Host }
	return same(t.endpoint.REST) || same(t.endpoint.GraphQL)
}

func worthRepeating(attempt retry.Attempt) bool {
	err := attempt.Err
	if err == nil {
		err = &forge.StatusError{Status: attempt.Response.StatusCode}
	}
	isBatch := attempt.Request.Context().Value(retryModeKey{}) == retryBatch
	return attempt.Repeatable() && (!isBatch || !timedOut(err))
}

// timedOut recognises a query that took too long: GitHub ends one after ten
// seconds with a 502 or a 504.
func timedOut(err error) bool {
	return errors.Is(err, retry.ErrTimeout) || forge.HasStatus(err, http.StatusBadGateway, http.StatusGatewayTimeout)
}
