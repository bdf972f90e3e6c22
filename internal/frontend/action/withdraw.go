package action

import (
	"context"
	"slices"

	"pullgate/internal/dispatch"
	checkjob "pullgate/internal/job/check"
	"pullgate/internal/job/publish"
	readyjob "pullgate/internal/job/ready"
	"pullgate/internal/load"
)

// withdrawFirst takes back the passes that an event has outdated, ahead of the other
// jobs' writes. Those jobs may take minutes, or spend the token's rate limit.
// A failure here shows again when the gate itself runs.
func (s *step) withdrawFirst(ctx context.Context, todo task) {
	selection, mode := todo.selection(), publish.Mode{WithdrawOnly: true}
	if !s.inputs.publish || selection.IsSweep() {
		return
	}
	if slices.Index(todo.jobs, dispatch.Ready) > 0 {
		_, _, _ = readyjob.Publish(ctx, s.loader, selection, readyjob.Options{Mode: mode})
	}
	if slices.Index(todo.jobs, dispatch.Check) > 0 {
		_, _, _ = checkjob.Publish(ctx, s.loader, selection, checkjob.Options{Mode: mode})
	}
}

// withdrawAfterReview takes back a pass that the findings of a requested review have outdated. The
// run of a comment or a manual run is on no pull request's commit, so its end starts no new verdict.
func (s *step) withdrawAfterReview(ctx context.Context, todo task) {
	if !s.inputs.publish || !slices.Contains(todo.requested, dispatch.Review) || slices.Contains(todo.jobs, dispatch.Ready) {
		return
	}
	selection := todo.selection()
	selection.Sweep = true // A failed read is no reason to withdraw.
	// A workflow that only reviews may lack the permission, so a failure is left to the next verdict.
	_, _, _ = readyjob.Publish(ctx, s.loader, selection, readyjob.Options{Mode: publish.Mode{WithdrawOnly: true}})
}

// withdrawAt takes back the passes on a commit whose pull requests cannot be found.
func (s *step) withdrawAt(ctx context.Context, commit string, cause error) {
	if s.inputs.publish && slices.Contains(s.inputs.jobs, dispatch.Ready) {
		s.reportPublishError(publish.Withdraw(ctx, s.loader, commit, cause, readyjob.AsGate(s.loader, load.Selection{}, readyjob.Options{})).Err)
	}
	if s.inputs.publish && slices.Contains(s.inputs.jobs, dispatch.Check) {
		s.reportPublishError(publish.Withdraw(ctx, s.loader, commit, cause, checkjob.AsGate(s.loader, checkjob.Options{})).Err)
	}
}
