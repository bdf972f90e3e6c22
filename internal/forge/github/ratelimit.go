package github

import (
	"bytes"
	"encoding/json"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

const (
	// maxRateLimitWait bounds one request's waiting, over all its attempts.
	maxRateLimitWait = 90 * time.Second
	// secondaryWait is GitHub's advice for a limit that names no time.
	secondaryWait = time.Minute
)

// A limit holds back all requests to one API once any of them is limited.
type limit struct {
	mutex sync.Mutex
	until time.Time
}

func (l *limit) pause(wait time.Duration) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if until := time.Now().Add(wait); until.After(l.until) {
		l.until = until
	}
}

func (l *limit) remaining() time.Duration {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	return time.Until(l.until)
}

// rateLimited reports whether a reply is a primary or secondary rate limit,
// and how long it lasts. GraphQL reports both with status 200.
func rateLimited(response *http.Response, body []byte) (time.Duration, bool) {
	if response == nil {
		return 0, false
	}
	wait, told := retryAfter(response)
	spent := response.Header.Get("X-RateLimit-Remaining") == "0"
	switch response.StatusCode {
	case http.StatusTooManyRequests:
	case http.StatusForbidden:
		if !told && !spent && !mentionsRateLimit(string(body)) {
			return 0, false
		}
	case http.StatusOK:
		if !hasRateLimitError(body) {
			return 0, false
		}
	default:
		return 0, false
	}
	if told {
		return wait, true
	}
	if reset, err := strconv.ParseInt(response.Header.Get("X-RateLimit-Reset"), 10, 64); err == nil && spent {
		return max(time.Until(time.Unix(reset, 0)), 0) + time.Second, true
	}
	return secondaryWait, true
}

func hasRateLimitError(body []byte) bool {
	var reply struct{ Errors []graphError }
	if !bytes.Contains(body, []byte(`"errors"`)) || json.Unmarshal(body, &reply) != nil {
		return false
	}
	return slices.ContainsFunc(reply.Errors, func(problem graphError) bool {
		return strings.HasPrefix(problem.Type, "RATE_LIMIT") || len(problem.Path) == 0 && mentionsRateLimit(problem.Message)
	})
}

func mentionsRateLimit(text string) bool {
	text = strings.ToLower(text)
	return strings.Contains(text, "rate limit") || strings.Contains(text, "abuse detection")
}

func retryAfter(response *http.Response) (time.Duration, bool) {
	if response == nil {
		return 0, false
	}
	value := response.Header.Get("Retry-After")
	if seconds, err := strconv.ParseUint(value, 10, 31); err == nil {
		return time.Duration(seconds) * time.Second, true
	}
	date, err := http.ParseTime(value)
	return max(time.Until(date), 0), err == nil
}
