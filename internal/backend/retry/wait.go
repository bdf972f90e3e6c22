package retry

import (
	"context"
	"net/http"
	"strconv"
	"sync"
	"time"
)

// A SleepFunc replaces real waiting, in tests.
type SleepFunc func(context.Context, time.Duration) error

// Wait calls the function, or [Sleep] if it is nil.
func (f SleepFunc) Wait(ctx context.Context, duration time.Duration) error {
	if f == nil {
		return Sleep(ctx, duration)
	}
	return f(ctx, duration)
}

// Sleep waits, or returns the context's error as soon as it ends.
func Sleep(ctx context.Context, duration time.Duration) error {
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-time.After(duration):
		return nil
	}
}

func endsWithin(ctx context.Context, duration time.Duration) bool {
	deadline, ok := ctx.Deadline()
	return ok && time.Until(deadline) < duration
}

// After returns the wait that a reply's Retry-After header asks for. The reply may be nil.
func After(response *http.Response) (time.Duration, bool) {
	if response == nil {
		return 0, false
	}
	value := response.Header.Get("Retry-After")
	if seconds, err := strconv.ParseFloat(value, 64); err == nil && seconds >= 0 {
		return time.Duration(min(seconds, 1e6) * float64(time.Second)), true
	}
	date, err := http.ParseTime(value)
	return max(time.Until(date), 0), err == nil
}

// A RateLimitError means that a rate limit lasts longer than is worth waiting.
// The request did nothing.
type RateLimitError struct {
	Service string
	Until   time.Time
}

func (e *RateLimitError) Error() string {
	return e.Service + "'s rate limit is spent: try again after " + e.Until.Format("15:04:05 MST")
}

// A Pause is the time until which a rate limit holds requests back.
// The zero value holds nothing back. It is safe for concurrent use.
type Pause struct {
	mutex sync.Mutex
	until time.Time
}

// Extend makes the pause last at least this long from now.
func (p *Pause) Extend(duration time.Duration) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if until := time.Now().Add(duration); until.After(p.until) {
		p.until = until
	}
}

// Remaining returns how long the pause still lasts, or zero.
func (p *Pause) Remaining() time.Duration {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	return max(time.Until(p.until), 0)
}
