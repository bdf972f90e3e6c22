package job

import (
	"errors"

	"pullgate/internal/backend/linear"
	"pullgate/internal/forge"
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
