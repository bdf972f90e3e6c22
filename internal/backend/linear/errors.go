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

// A failure is a request that went wrong in any other way.
type failure struct {
	message string
	// transient failures may pass, and leave open whether a write took effect.
	transient bool
}

func (f *failure) Error() string { return f.message }

func isTransient(err error) bool {
	failed, ok := errors.AsType[*failure](err)
	return ok && failed.transient
}

// A problem is one entry in a reply's errors.
type problem struct {
	Message    string
	Extensions struct{ Code, Type, UserPresentableMessage string }
}

type problems []problem

// include reports whether a problem has one of these codes or types.
func (p problems) include(kinds ...string) bool {
	return slices.ContainsFunc(p, func(one problem) bool {
		return slices.Contains(kinds, one.Extensions.Code) || slices.Contains(kinds, one.Extensions.Type)
	})
}

// missTicket goes by the wording, since the code is that of any bad input.
func (p problems) missTicket() bool {
	return len(p) == 1 && slices.Contains([]string{"Entity not found", "Entity not found: Issue"}, strings.Split(p[0].Message, " - ")[0])
}

func (p problems) String() string {
	messages := make([]string, len(p))
	for i, one := range p {
		messages[i] = cmp.Or(one.Message, one.Extensions.Code, "an error without a message")
		if detail := one.Extensions.UserPresentableMessage; detail != "" && detail != one.Message {
			messages[i] += " (" + detail + ")"
		}
	}
	return strings.Join(slices.Compact(messages), "; ")
}

// explain returns the error that a reply stands for, or nil.
func (c *Client) explain(answer *reply) error {
	transient := answer.status >= http.StatusInternalServerError || answer.status == http.StatusRequestTimeout ||
		answer.Errors.include("INTERNAL_SERVER_ERROR", "internal error", "lock timeout")
	switch {
	case answer.status == http.StatusUnauthorized || answer.Errors.include("AUTHENTICATION_ERROR", "authentication error"):
		return ErrUnauthorized
	case answer.Errors.missTicket():
		return ErrNotFound
	case len(answer.Errors) > 0:
		return &failure{message: "Linear answered: " + c.key.redact(answer.Errors.String()), transient: transient}
	case answer.status == http.StatusNotFound || answer.status/100 == 3:
		return &failure{message: "Linear answered " + answer.statusLine() + ": check " + urlVariable}
	case answer.status != http.StatusOK:
		return &failure{message: "Linear answered " + answer.statusLine(), transient: transient}
	case answer.Data == nil:
		return incomplete("data")
	}
	return nil
}

func incomplete(part string) error {
	return &failure{message: "Linear's reply lacks its " + part, transient: true}
}
