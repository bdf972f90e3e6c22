package github

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	rest "github.com/google/go-github/v93/github"
)

// An AuthError means that there is no token, or that GitHub rejects it.
type AuthError struct {
	Host string
	// Source is where the token came from or, if Missing, the variable to set.
	Source  string
	Missing bool
}

func (e *AuthError) Error() string {
	if e.Missing {
		return fmt.Sprintf("no token for %s: set %s, or run `gh auth login`", e.Host, e.Source)
	}
	return fmt.Sprintf("%s rejected the token from %s (bad credentials): renew it, or run `gh auth login`", e.Host, e.Source)
}

// A RateLimitError means that a rate limit lasts longer than is worth waiting.
type RateLimitError struct {
	Until time.Time
}

func (e *RateLimitError) Error() string {
	return "GitHub's rate limit is spent: try again after " + e.Until.Format("15:04:05 MST")
}

// A StatusError is an HTTP reply that is not a success.
type StatusError struct {
	Status  int
	Message string
}

func (e *StatusError) Error() string {
	if e.Message == "" {
		return fmt.Sprintf("GitHub answered %d %s", e.Status, http.StatusText(e.Status))
	}
	return fmt.Sprintf("GitHub answered %d: %s", e.Status, e.Message)
}

func hasStatus(err error, statuses ...int) bool {
	refused, ok := errors.AsType[*StatusError](err)
	for _, status := range statuses {
		if ok && refused.Status == status {
			return true
		}
	}
	return false
}

// plain strips the wrappers of net/http and go-github, which repeat the URL.
func plain(err error) error {
	if refused, ok := errors.AsType[*rest.ErrorResponse](err); ok {
		parts := []string{refused.Message}
		for _, detail := range refused.Errors {
			parts = append(parts, cmp.Or(detail.Message, detail.Field+" "+detail.Code))
		}
		return &StatusError{Status: refused.Response.StatusCode, Message: strings.Join(parts, ": ")}
	}
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		return wrapped.Err
	}
	return err
}
