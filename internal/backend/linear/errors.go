package linear

import (
	"cmp"
	"errors"
	"net/http"
	"slices"
	"strings"
)

var (
	// ErrNotFound means that there is no such ticket, or none that the key may see.
	ErrNotFound = errors.New("no such ticket in Linear")
	// ErrUnauthorized means that Linear rejects the key.
	ErrUnauthorized = errors.New("the key for Linear was rejected: check " + keyVariable)
)

// A requestError is any other failure of a request.
type requestError struct {
	message string
	// transient means that a later attempt may succeed, and that a write may have taken effect.
	transient bool
}

func (f *requestError) Error() string { return f.message }

func isTransient(err error) bool {
	failed, ok := errors.AsType[*requestError](err)
	return ok && failed.transient
}

// A graphError is one entry in a reply's errors.
type graphError struct {
	Message    string
	Extensions struct{ Code, Type, UserPresentableMessage string }
}

type graphErrors []graphError

// include reports whether any error has one of these codes or types.
func (p graphErrors) include(kinds ...string) bool {
	return slices.ContainsFunc(p, func(one graphError) bool {
		return slices.Contains(kinds, one.Extensions.Code) || slices.Contains(kinds, one.Extensions.Type)
	})
}

// isMissingTicket checks the message, because Linear uses one code for all bad input.
func (p graphErrors) isMissingTicket() bool {
	return len(p) == 1 && slices.Contains([]string{"Entity not found", "Entity not found: Issue"}, strings.Split(p[0].Message, " - ")[0])
}

func (p graphErrors) String() string {
	messages := make([]string, len(p))
	for i, one := range p {
		messages[i] = cmp.Or(one.Message, one.Extensions.Code, "an error without a message")
		if detail := one.Extensions.UserPresentableMessage; detail != "" && detail != one.Message {
			messages[i] += " (" + detail + ")"
		}
	}
	return strings.Join(slices.Compact(messages), "; ")
}

// replyError returns the error that a reply reports, or nil.
func (c *Client) replyError(answer *reply) error {
	transient := answer.status >= http.StatusInternalServerError || answer.status == http.StatusRequestTimeout ||
		answer.Errors.include("INTERNAL_SERVER_ERROR", "internal error", "lock timeout")
	switch {
	case answer.status == http.StatusUnauthorized || answer.Errors.include("AUTHENTICATION_ERROR", "authentication error"):
		return ErrUnauthorized
	case answer.Errors.isMissingTicket():
		return ErrNotFound
	case len(answer.Errors) > 0:
		return &requestError{message: "Linear answered: " + c.key.redact(answer.Errors.String()), transient: transient}
	case answer.status == http.StatusNotFound || answer.status/100 == 3:
		return &requestError{message: "Linear answered " + answer.statusLine() + ": check " + urlVariable}
	case answer.status != http.StatusOK:
		return &requestError{message: "Linear answered " + answer.statusLine(), transient: transient}
	case answer.Data == nil:
		return missingPart("data")
	}
	return nil
}

func missingPart(part string) error {
	return &requestError{message: "Linear's reply lacks its " + part, transient: true}
}
