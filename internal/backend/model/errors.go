package model

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"pullgate/internal/llm"
	"pullgate/internal/render"
)

// maxQuoted limits how much of a server's or a command's output an error quotes.
const maxQuoted = 400

// A statusError is a reply with an error status.
type statusError struct {
	host, keyVariable string
	status            int
	message           string
	body              string // in lower case, for matching
}

func (e *endpoint) statusError(response *http.Response, body []byte) *statusError {
	message := serverMessage(body)
	if e.key != "" {
		message = strings.ReplaceAll(message, e.key, "***")
	}
	return &statusError{
		host: e.host, keyVariable: e.keyVariable,
		status:  response.StatusCode,
		message: render.Clip(render.Line(message), maxQuoted), body: strings.ToLower(string(body)),
	}
}

func serverMessage(body []byte) string {
	var reply struct{ Error struct{ Message string } }
	if json.Unmarshal(body, &reply) == nil && reply.Error.Message != "" {
		return reply.Error.Message
	}
	return string(body)
}

func (r *statusError) Error() string {
	switch {
	case r.status == http.StatusUnauthorized:
		// Its message is left out, as it may quote a part of the key.
		return fmt.Sprintf("%v: check %s for %s", llm.ErrKeyRejected, r.keyVariable, r.host)
	case r.spendLimit():
		return fmt.Sprintf("%v: %s", llm.ErrSpendLimit, r.message)
	}
	return strings.TrimSuffix(fmt.Sprintf("%s answered %d: %s", r.host, r.status, r.message), ": ")
}

func (r *statusError) Is(target error) bool {
	switch target {
	case llm.ErrKeyRejected:
		return r.status == http.StatusUnauthorized
	case llm.ErrSpendLimit:
		return r.spendLimit()
	case llm.ErrNotBilled:
		return !r.isGatewayTimeout()
	}
	return false
}

func (r *statusError) spendLimit() bool {
	return r.status == http.StatusPaymentRequired ||
		r.mentions("spend_limit_reached", "insufficient_quota", "credit balance is too low", "specified api usage limits", "specified workspace api usage limits")
}

// isGatewayTimeout reports whether a proxy stopped waiting. The model may still have done the work.
// Cloudflare uses 524 for this.
func (r *statusError) isGatewayTimeout() bool {
	return r.status == http.StatusGatewayTimeout || r.status == 524
}

// retryable reports whether the same request may succeed later. 529 is "overloaded".
func (r *statusError) retryable() bool {
	return !r.spendLimit() && slices.Contains([]int{408, 409, 429, 500, 502, 503, 529}, r.status)
}

func (r *statusError) mentions(phrases ...string) bool {
	return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(r.body, phrase) })
}

// isRejection reports whether the server rejected a part of the request that one of the phrases names.
// Small servers use any of these statuses for a feature that they lack.
func isRejection(err error, phrases ...string) bool {
	refused, ok := errors.AsType[*statusError](err)
	return ok && slices.Contains([]int{400, 404, 422, 500, 501}, refused.status) && refused.mentions(phrases...)
}

// notBilled marks an error as [llm.ErrNotBilled] without changing its text.
type notBilled struct{ error }

func (e notBilled) Unwrap() []error { return []error{e.error, llm.ErrNotBilled} }
