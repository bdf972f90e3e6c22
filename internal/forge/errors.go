package forge

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"
)

var (
	// ErrNoRepo is a repository that has gone, or that the token cannot see.
	ErrNoRepo = errors.New("there is no such repository, or the token cannot see it")
	// ErrNoRevision is a branch, tag or commit that a repository lacks.
	ErrNoRevision = errors.New("no revision")
	// ErrNoPull is a number that no pull request has.
	ErrNoPull = errors.New("there is no such pull request")
	// ErrFileChanged is a commit that was not made because someone else has changed its file.
	ErrFileChanged = errors.New("the file has changed")
	// ErrHeadMoved is a write that was refused because its commit is no longer the head.
	ErrHeadMoved = errors.New("its head moved")
)

// An AuthError means that there is no token, or that the forge rejects it.
type AuthError struct {
	Host string
	// Source is where the token came from or, if Missing, the variable to set.
	Source  string
	Missing bool
	// Login is the command with which a user logs in to this forge.
	Login string
}

func (e *AuthError) Error() string {
	if e.Missing {
		return fmt.Sprintf("no token for %s: set %s, or run `%s`", e.Host, e.Source, e.Login)
	}
	return fmt.Sprintf("%s rejected the token from %s (bad credentials): renew it, or run `%s`", e.Host, e.Source, e.Login)
}

// A RateLimitError means that a rate limit lasts longer than is worth waiting.
type RateLimitError struct {
	Forge string
	Until time.Time
	// Paced says that pullgate held a write back, to stay within a limit. The forge has refused nothing.
	Paced bool
}

func (e *RateLimitError) Error() string {
	if e.Paced {
		return "pullgate is spacing out its writes to " + e.Forge + ": the next may go after " + e.Until.Format("15:04:05 MST")
	}
	return e.Forge + "'s rate limit is spent: try again after " + e.Until.Format("15:04:05 MST")
}

// A StatusError is an HTTP reply that is not a success.
type StatusError struct {
	Forge   string
	Status  int
	Message string
}

func (e *StatusError) Error() string {
	if e.Message == "" {
		return fmt.Sprintf("%s answered %d %s", e.Forge, e.Status, http.StatusText(e.Status))
	}
	return fmt.Sprintf("%s answered %d: %s", e.Forge, e.Status, e.Message)
}

// HasStatus reports whether an error is a reply with one of the statuses.
func HasStatus(err error, statuses ...int) bool {
	refused, ok := errors.AsType[*StatusError](err)
	return ok && slices.Contains(statuses, refused.Status)
}

// Denied reports whether a write failed because the token may not make it. A
// forge answers 404 where it will not admit that something exists.
func Denied(err error) bool { return HasStatus(err, http.StatusForbidden, http.StatusNotFound) }

// A PermissionError is a refused write that takes another permission than the rest of its job.
type PermissionError struct {
	// Action is what was refused, such as "creating a label". Permission is spelt as in a workflow.
	Action, Permission string
	Err                error
}

func (e *PermissionError) Error() string {
	return fmt.Sprintf("%s needs `%s`: %v", e.Action, e.Permission, e.Err)
}

func (e *PermissionError) Unwrap() error { return e.Err }

// A Refusal is a merge or a branch update that the forge's rules do not allow now.
type Refusal struct {
	Forge, Reason string
	Kind          RefusalKind
}

func (e *Refusal) Error() string { return e.Forge + " refused: " + e.Reason }

// A RefusalKind says what would end a refusal.
type RefusalKind int

// The kinds of refusal.
const (
	// RefusedForGood needs a repair.
	RefusedForGood RefusalKind = iota
	// RefusedPending waits for a check or a review.
	RefusedPending
	// RefusedBehind needs the branch to be updated.
	RefusedBehind
	// RefusedBriefly ends within seconds, as when the base has just moved.
	RefusedBriefly
)

// Lost reports whether a write's error leaves open what the forge did.
func Lost(err error) bool {
	if refused, ok := errors.AsType[*StatusError](err); ok {
		return refused.Status >= http.StatusInternalServerError
	}
	_, limited := errors.AsType[*RateLimitError](err)
	_, rejected := errors.AsType[*AuthError](err)
	return err != nil && !limited && !rejected
}

// Unable is the reason why a server or a token cannot take a step, where the forge itself gives no refusal.
type Unable string

func (e Unable) Error() string { return string(e) }

// Optional returns the outcome of a step that a plan can do without. A refusal only skips it.
func Optional(err error) (Receipt, error) {
	if _, unable := errors.AsType[Unable](err); unable || Denied(err) || HasStatus(err, http.StatusUnprocessableEntity) {
		return Receipt{Skipped: err.Error()}, nil
	}
	return Receipt{}, err
}
