package github

import (
	"bytes"
	"encoding/json"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"pullgate/internal/backend/retry"
)

const (
	// maxRateLimitWait bounds one request's waiting, over all its attempts.
	maxRateLimitWait = retry.DefaultMaxWait
	// secondaryWait is GitHub's advice for a limit that names no time.
	secondaryWait = time.Minute
)

// rateLimited reports whether a reply is a primary or secondary rate limit,
// and how long it lasts. GraphQL reports both with status 200.
func rateLimited(attempt retry.Attempt) (time.Duration, bool) {
	response, body := attempt.Response, attempt.Body
	wait, told := retry.After(response)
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
