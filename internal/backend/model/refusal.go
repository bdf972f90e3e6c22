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

// maxQuoted bounds how much of a server's or a command's words an error repeats.
const maxQuoted = 400

// A refusal is a server's answer with an error status.
type refusal struct {
	host, keyVariable string
	status            int
	message           string
	body              string // in lower case, for matching
}

func (e *endpoint) refusal(response *http.Response, body []byte) *refusal {
	message := serverMessage(body)
	if e.key != "" {
		message = strings.ReplaceAll(message, e.key, "***")
	}
	return &refusal{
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

func (r *refusal) Error() string {
	switch {
	case r.status == http.StatusUnauthorized:
		// Its message is left out, as it may quote a part of the key.
		return fmt.Sprintf("%v: check %s for %s", llm.ErrKeyRejected, r.keyVariable, r.host)
	case r.spendLimit():
		return fmt.Sprintf("%v: %s", llm.ErrSpendLimit, r.message)
	}
	return strings.TrimSuffix(fmt.Sprintf("%s answered %d: %s", r.host, r.status, r.message), ": ")
}

func (r *refusal) Is(target error) bool {
	switch target {
	case llm.ErrKeyRejected:
		return r.status == http.StatusUnauthorized
	case llm.ErrSpendLimit:
		return r.spendLimit()
	case llm.ErrNotBilled:
		return !r.gatewayGaveUp()
	}
	return false
}

func (r *refusal) spendLimit() bool {
	return r.status == http.StatusPaymentRequired ||
		r.mentions("spend_limit_reached", "insufficient_quota", "credit balance is too low", "specified api usage limits", "specified workspace api usage limits")
}

// gatewayGaveUp reports a time-out on the way, behind which the model may have
// worked on. 524 is Cloudflare's.
func (r *refusal) gatewayGaveUp() bool {
	return r.status == http.StatusGatewayTimeout || r.status == 524
}

// passing reports whether the same request may succeed later. 529 is "overloaded".
func (r *refusal) passing() bool {
	return !r.spendLimit() && slices.Contains([]int{408, 409, 429, 500, 502, 503, 529}, r.status)
}

func (r *refusal) mentions(phrases ...string) bool {
	return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(r.body, phrase) })
}

// objectsTo reports whether err is a server's complaint about a part of the
// request. Small servers use any of these statuses for what they lack.
func objectsTo(err error, phrases ...string) bool {
	refused, ok := errors.AsType[*refusal](err)
	return ok && slices.Contains([]int{400, 404, 422, 500, 501}, refused.status) && refused.mentions(phrases...)
}

// notBilled marks an error as [llm.ErrNotBilled] without changing its text.
type notBilled struct{ error }

func (e notBilled) Unwrap() []error { return []error{e.error, llm.ErrNotBilled} }
