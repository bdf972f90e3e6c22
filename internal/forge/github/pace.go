package github

import (
	"context"
	"net/http"
	"regexp"
	"slices"
	"sync"
	"time"

	"pullgate/internal/forge"
)

// GitHub's secondary limits. It allows 900 points a minute, and a write costs five.
const (
	contentPerMinute = 80
	contentPerHour   = 500
	writesPerMinute  = 180
	// keptForWithdrawals is how many of a minute's writes only a withdrawal may use.
	keptForWithdrawals = 30
)

// A requestKind says which limits a request counts against.
type requestKind int

const (
	readRequest requestKind = iota
	// withdrawalRequest sets a result that is not a pass.
	withdrawalRequest
	writeRequest
	// contentRequest adds a comment, a review or a review request. GitHub's contract
	// warns of "creating content too quickly" on these, and not on statuses, check runs, labels or edits.
	contentRequest
)

// withdrawalKey marks the context of a write that sets a result other than a pass.
type withdrawalKey struct{}

func asWithdrawal(ctx context.Context) context.Context {
	return context.WithValue(ctx, withdrawalKey{}, true)
}

var contentPath = regexp.MustCompile(`/(comments|replies|reviews|requested_reviewers)$`)

func kindOf(request *http.Request, isGraphQL bool) requestKind {
	ctx := request.Context()
	switch {
	case request.Method == http.MethodGet, isGraphQL && ctx.Value(retryModeKey{}) != retryNever:
		return readRequest
	case request.Method == http.MethodPost && contentPath.MatchString(request.URL.Path):
		return contentRequest
	case ctx.Value(withdrawalKey{}) != nil:
		return withdrawalRequest
	}
	return writeRequest
}

// A pace keeps one account's writes within the secondary limits, which no header reports.
type pace struct {
	mutex sync.Mutex
	// writes and content hold the times of recent and booked writes, in order.
	writes, content []time.Time
}

// reserve books a write and returns how long it must wait. If that is over maxWait, it books nothing and returns an error.
func (p *pace) reserve(kind requestKind, now time.Time, hour, maxWait time.Duration) (time.Duration, error) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	minute := hour / 60
	p.writes, p.content = since(p.writes, now.Add(-2*minute)), since(p.content, now.Add(-hour-minute))

	allowed := writesPerMinute
	if kind != withdrawalRequest {
		allowed -= keptForWithdrawals
	}
	wait := untilRoom(p.writes, allowed, minute, now)
	if kind == contentRequest {
		wait = max(wait, untilRoom(p.content, contentPerMinute, minute, now), untilRoom(p.content, contentPerHour, hour, now))
	}
	if wait > maxWait {
		return 0, &forge.RateLimitError{Forge: forgeName, Until: now.Add(wait), Paced: true}
	}
	if p.writes = book(p.writes, now.Add(wait)); kind == contentRequest {
		p.content = book(p.content, now.Add(wait))
	}
	return wait, nil
}

// untilRoom returns how long it is until a window holds fewer than the allowed number.
// It adds a sixtieth of a minute, because a request reaches GitHub a little after it is booked.
func untilRoom(booked []time.Time, allowed int, window time.Duration, now time.Time) time.Duration {
	if len(booked) < allowed {
		return 0
	}
	return max(booked[len(booked)-allowed].Add(window+min(window/60, time.Second)).Sub(now), 0)
}

func since(times []time.Time, start time.Time) []time.Time {
	first, _ := slices.BinarySearchFunc(times, start, time.Time.Compare)
	return times[first:]
}

func book(times []time.Time, at time.Time) []time.Time {
	place, _ := slices.BinarySearchFunc(times, at, time.Time.Compare)
	return slices.Insert(times, place, at)
}
