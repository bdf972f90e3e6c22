// Package retry repeats HTTP requests for the forges, Linear and the models.
//
// [Transport] repeats a request only when that is safe: the request only reads,
// or the server has said that it did nothing. A write whose reply was lost is
// never repeated blindly. [Write] first reads back whether it took effect.
package retry

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"time"

	"github.com/cenkalti/backoff/v5"
)

// Defaults for the fields of a [Transport].
const (
	DefaultAttempts  = 4
	DefaultFirstWait = 200 * time.Millisecond
	DefaultMaxWait   = 90 * time.Second
	DefaultTimeout   = 30 * time.Second
	DefaultMaxReply  = 256 << 20
)

// ErrTimeout means that an attempt got no whole reply in time.
var ErrTimeout = errors.New("it did not answer in time")

// A Transport sends a request until it succeeds or is not worth repeating.
// It reads each reply whole, so a reply that is cut short is a failed attempt.
// When it gives up, it returns the last reply or error. Every field is optional.
type Transport struct {
	// Service names the server in messages, such as "GitHub".
	Service string
	Base    http.RoundTripper
	// Log gets each attempt at the debug level, and long waits at the info level.
	Log   *slog.Logger
	Sleep SleepFunc

	Attempts int
	// FirstWait is about how long the first wait lasts. Each later one doubles.
	FirstWait time.Duration
	// MaxWait bounds the sum of one request's waits.
	MaxWait time.Duration
	// Timeout bounds each attempt. A negative value means no bound.
	Timeout  time.Duration
	MaxReply int64

	// Repeat reports whether to send a request again. The default is [Attempt.Repeatable].
	Repeat func(Attempt) bool
	// RateLimit reports whether a reply is a rate limit, and how long it lasts.
	// A limited request did nothing, so it is repeated whatever its method.
	// If the limit lasts too long, the error is a [*RateLimitError].
	RateLimit func(Attempt) (time.Duration, bool)
	// Pause, if set, makes a rate limit hold back every request that shares it.
	Pause *Pause
}

// An Attempt is the outcome of sending a request once. It has a Response and
// its Body, or else an Err.
type Attempt struct {
	Request  *http.Request
	Response *http.Response
	Body     []byte
	Err      error
}

type safeKey struct{}

// Safe marks requests as safe to repeat although they are not GETs, such as GraphQL queries.
func Safe(ctx context.Context) context.Context { return context.WithValue(ctx, safeKey{}, true) }

// IsSafe reports whether sending the request twice does no harm.
func (a Attempt) IsSafe() bool {
	return a.Request.Method == http.MethodGet || a.Request.Method == http.MethodHead || a.Request.Context().Value(safeKey{}) != nil
}

// Repeatable is true after a 429, and after a safe request that got a 5xx or no reply.
func (a Attempt) Repeatable() bool {
	if a.Err != nil {
		_, tooLarge := errors.AsType[*http.MaxBytesError](a.Err)
		return a.IsSafe() && !tooLarge
	}
	status := a.Response.StatusCode
	return status == http.StatusTooManyRequests || a.IsSafe() && status >= http.StatusInternalServerError
}

// RoundTrip implements [http.RoundTripper].
func (t *Transport) RoundTrip(request *http.Request) (*http.Response, error) {
	ctx := request.Context()
	pause := cmp.Or(t.Pause, &Pause{})
	waitLeft := cmp.Or(t.MaxWait, DefaultMaxWait)
	waits := backoff.ExponentialBackOff{
		InitialInterval: cmp.Or(t.FirstWait, DefaultFirstWait), Multiplier: 2, RandomizationFactor: 0.25, MaxInterval: waitLeft,
	}
	attempts := cmp.Or(t.Attempts, DefaultAttempts)
	if request.Body != nil && request.Body != http.NoBody && request.GetBody == nil {
		attempts = 1 // The body can be read only once.
	}
	wait, limited := pause.Remaining(), true
	for number := 1; ; number++ {
		if wait > waitLeft || number > attempts {
			return nil, &RateLimitError{Service: t.Service, Until: time.Now().Add(wait)}
		}
		if err := t.wait(ctx, wait, limited); err != nil {
			return nil, err
		}
		waitLeft -= max(wait, 0)

		attempt := t.send(request, number)
		if attempt.Err != nil && ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		if wait, limited = t.rateLimit(attempt); limited {
			pause.Extend(wait)
			continue
		}
		var told bool
		if wait, told = After(attempt.Response); !told {
			wait = waits.NextBackOff()
		}
		if number == attempts || !t.repeat(attempt) || wait > waitLeft || endsWithin(ctx, wait) {
			return attempt.Response, attempt.Err
		}
		wait = max(wait, pause.Remaining())
	}
}

func (t *Transport) rateLimit(attempt Attempt) (time.Duration, bool) {
	if t.RateLimit == nil || attempt.Err != nil {
		return 0, false
	}
	return t.RateLimit(attempt)
}

func (t *Transport) repeat(attempt Attempt) bool {
	if t.Repeat == nil {
		return attempt.Repeatable()
	}
	return t.Repeat(attempt)
}

func (t *Transport) wait(ctx context.Context, wait time.Duration, limited bool) error {
	switch {
	case wait <= 0:
		return nil
	case limited:
		t.log(ctx, slog.LevelInfo, "waiting %s for %s's rate limit", wait.Round(time.Second), t.Service)
	case wait >= time.Second:
		t.log(ctx, slog.LevelInfo, "trying %s again in %s", t.Service, wait.Round(time.Second))
	}
	return t.Sleep.Wait(ctx, wait)
}

func (t *Transport) send(request *http.Request, number int) Attempt {
	started := time.Now()
	response, body, err := t.exchange(request, number) //nolint:bodyclose // exchange has read and closed it.
	took := time.Since(started).Round(time.Millisecond)
	if err != nil {
		t.log(request.Context(), slog.LevelDebug, "%s %s failed after %s: %v", request.Method, request.URL.Path, took, err)
		return Attempt{Request: request, Err: err}
	}
	t.log(request.Context(), slog.LevelDebug, "%s %s %d, %d bytes in %s", request.Method, request.URL.Path, response.StatusCode, len(body), took)
	response.Body = io.NopCloser(bytes.NewReader(body))
	return Attempt{Request: request, Response: response, Body: body}
}

// exchange sends the request once and reads the whole reply.
func (t *Transport) exchange(original *http.Request, number int) (response *http.Response, body []byte, err error) {
	ctx := original.Context()
	if t.Timeout >= 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, cmp.Or(t.Timeout, DefaultTimeout), ErrTimeout)
		defer cancel()
	}
	request := original.Clone(ctx)
	if number > 1 && original.GetBody != nil {
		if request.Body, err = original.GetBody(); err != nil {
			return nil, nil, err
		}
	}
	if response, err = cmp.Or(t.Base, http.DefaultTransport).RoundTrip(request); err == nil {
		defer response.Body.Close()
		body, err = io.ReadAll(http.MaxBytesReader(nil, response.Body, cmp.Or(t.MaxReply, DefaultMaxReply)))
	}
	switch {
	case err == nil:
		return response, body, nil
	case ctx.Err() != nil:
		err = context.Cause(ctx)
	case response == nil:
		return nil, nil, err
	}
	return nil, nil, fmt.Errorf("no whole reply from %s: %w", request.URL.Host, err)
}

func (t *Transport) log(ctx context.Context, level slog.Level, format string, args ...any) {
	if t.Log != nil && t.Log.Enabled(ctx, level) {
		t.Log.Log(ctx, level, fmt.Sprintf(format, args...))
	}
}
