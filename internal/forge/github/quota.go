package github

import (
	"context"
	"net/http"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"pullgate/internal/backend/retry"
	"pullgate/internal/forge"
)

// usualHourlyLimit is what GitHub gives a person, and at least an installation.
const usualHourlyLimit = 5000

// A quota is an account's hourly limit on one API. GitHub limits REST and GraphQL separately.
type quota struct {
	// pause holds requests back once GitHub has refused one.
	pause retry.Pause

	mutex sync.Mutex
	// last is what the latest reply's headers said.
	last forge.Quota
}

func (q *quota) update(header http.Header) {
	limit, _ := strconv.Atoi(header.Get("X-RateLimit-Limit"))
	reset, _ := strconv.ParseInt(header.Get("X-RateLimit-Reset"), 10, 64)
	remaining, err := strconv.Atoi(header.Get("X-RateLimit-Remaining"))
	if limit <= 0 {
		return
	} else if err != nil {
		remaining = limit
	}
	q.mutex.Lock()
	defer q.mutex.Unlock()
	q.last = forge.Quota{Limit: limit, Remaining: remaining, Reset: time.Unix(reset, 0)}
}

func (q *quota) get() forge.Quota {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	if q.last.Reset.Unix() > 0 && time.Now().After(q.last.Reset) {
		return forge.Quota{Limit: q.last.Limit, Remaining: q.last.Limit}
	}
	return q.last
}

// batchKey holds the number of whole pull requests that a query reads.
type batchKey struct{}

// points estimates a request's cost. By GitHub's formula, a whole pull request is 1.2 points.
func points(ctx context.Context) int64 {
	pulls, _ := ctx.Value(batchKey{}).(int)
	return int64(max(1, (pulls*122+50)/100))
}

// A meter counts what one client has used.
type meter struct {
	rest, graph atomic.Int64
	// refusal is the first rate limit that kept a request from being answered.
	refusal atomic.Pointer[forge.RateLimitError]
}

// Usage implements [forge.Forge].
func (c *Client) Usage() forge.Usage {
	meter := &c.transport.meter
	return forge.Usage{
		Points: int(max(meter.rest.Load(), meter.graph.Load())), Refusal: meter.refusal.Load(),
		Quotas: []forge.Quota{c.transport.rest.get(), c.transport.graph.get()},
	}
}
