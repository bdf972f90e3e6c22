package github

import (
	"cmp"
	"errors"
	"net/url"
	"strings"

	"pullgate/internal/forge"

	rest "github.com/google/go-github/v93/github"
)

// How errors name the forge, and the way to log in to it.
const (
	forgeName    = "GitHub"
	loginCommand = "gh auth login"
)

// plain strips the wrappers of net/http and go-github, which repeat the URL.
func plain(err error) error {
	if refused, ok := errors.AsType[*rest.ErrorResponse](err); ok {
		parts := []string{refused.Message}
		for _, detail := range refused.Errors {
			parts = append(parts, cmp.Or(detail.Message, detail.Field+" "+detail.Code))
		}
		return &forge.StatusError{Forge: forgeName, Status: refused.Response.StatusCode, Message: strings.Join(parts, ": ")}
	}
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		return wrapped.Err
	}
	return err
}
