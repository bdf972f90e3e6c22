package load

import (
	"errors"
	"fmt"
	"strings"

	"pullgate/internal/backend/linear"
	"pullgate/internal/forge"
	"pullgate/internal/pr"
)

// SharedFailure returns the trouble with a token or a policy that stopped every
// pull request, so that it is said once.
func SharedFailure[Value any](outcomes []*Outcome[Value]) error {
	var shared error
	for _, each := range outcomes {
		var cause error
		if rejected, ok := errors.AsType[*forge.AuthError](each.Err); ok {
			cause = rejected
		} else if broken, ok := errors.AsType[PolicyError](each.Err); ok {
			cause = broken
		}
		if cause == nil || shared != nil && shared.Error() != cause.Error() {
			return nil
		}
		shared = cause
	}
	return shared
}

// Unauthenticated reports whether an error is a missing or rejected token.
func Unauthenticated(err error) bool {
	_, ok := errors.AsType[*forge.AuthError](err)
	return ok || errors.Is(err, linear.ErrUnauthorized)
}

// SoleFailure returns the error of a selection of one pull request.
func SoleFailure[Value any](selection Selection, outcomes []*Outcome[Value]) error {
	if selection.Several() || len(outcomes) == 0 {
		return nil
	}
	return outcomes[0].Err
}

// Ended reports whether an error is a pull request that is merged or closed.
func Ended(err error) bool { return errors.Is(err, errEnded) }

// errEnded is a pull request that is merged or closed.
var errEnded = errors.New("already")

// RequireOpen refuses a pull request that there is nothing left to decide about.
func RequireOpen(pull *pr.Snapshot) error {
	if pull.State == pr.Open {
		return nil
	}
	return fmt.Errorf("%s#%d is %w %s", pull.Repo, pull.Number, errEnded, strings.ToLower(string(pull.State)))
}

// ErrDisabled is a job that the repository's policy has turned off.
var ErrDisabled = errors.New("turned off by the policy")
