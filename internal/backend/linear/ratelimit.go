package linear

import (
	"net/http"
	"slices"
	"strconv"
	"time"
)

const (
	// defaultRateLimitWait applies when Linear does not say how long a limit lasts.
	defaultRateLimitWait = 10 * time.Second
	// resetMargin allows for a clock that is a little ahead of Linear's.
	resetMargin = time.Second
)

// rateLimit reports whether the reply is a rate limit, and how long it lasts.
// Linear usually reports one with status 400.
func (r *reply) rateLimit(now time.Time) (time.Duration, bool) {
	if r.status != http.StatusTooManyRequests && !r.Errors.include("RATELIMITED", "ratelimited") {
		return 0, false
	}
	if seconds, err := strconv.ParseUint(r.header.Get("Retry-After"), 10, 31); err == nil {
		return time.Duration(seconds) * time.Second, true
	}
	var all, spent []time.Duration
	for _, budget := range []string{"Requests", "Endpoint-Requests", "Complexity"} {
		reset, err := strconv.ParseInt(r.header.Get("X-RateLimit-"+budget+"-Reset"), 10, 64)
		if err != nil {
			continue
		}
		wait := min(max(time.UnixMilli(reset).Sub(now), 0), 24*time.Hour) + resetMargin
		all = append(all, wait)
		if r.header.Get("X-RateLimit-"+budget+"-Remaining") == "0" {
			spent = append(spent, wait)
		}
	}
	switch {
	case len(spent) > 0:
		return slices.Max(spent), true
	case len(all) > 0:
		return slices.Min(all), true
	}
	return defaultRateLimitWait, true
}
