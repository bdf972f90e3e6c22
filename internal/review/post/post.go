// Package post turns a review's result into writes on its pull request.
package post

import (
	"errors"
	"time"

	"pullgate/internal/plan"
	"pullgate/internal/policy"
	"pullgate/internal/pr"
	"pullgate/internal/review"
)

// Options are what a plan depends on beside the result and the pull request.
type Options struct {
	Now time.Time
	// Round counts the re-reviews that follow pushed repairs. It is 0 for any other review.
	Round int
	// WithholdApproval says why the review may not approve, whatever it found.
	WithholdApproval string
	// Escalate asks for a person, as repairs have reached their cap.
	Escalate bool
}

// RolesNeeded lists the accounts whose role [Recall] needs in the snapshot's Permissions.
func RolesNeeded(pull *pr.Snapshot, config *policy.Policy) []pr.Actor { return nil }

// Recall returns what earlier reviews left on a pull request.
func Recall(pull *pr.Snapshot, config *policy.Policy) (review.Prior, error) {
	return review.Prior{}, nil
}

// Plan returns the writes that post a result.
func Plan(result *review.Result, pull *pr.Snapshot, config *policy.Policy, options Options) (plan.Plan, error) {
	return plan.For(pull), errors.ErrUnsupported
}
