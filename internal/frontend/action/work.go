package action

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"pullgate/internal/apply"
	"pullgate/internal/dispatch"
	"pullgate/internal/forge"
	"pullgate/internal/load"
	"pullgate/internal/plan"
)

// work goes on after a job fails, unless the others would fail in the same way.
func (s *step) work(ctx context.Context, todo task) error {
	s.report.named = todo.jobs
	s.withdrawFirst(ctx, todo)
	for _, name := range todo.jobs {
		err := s.workOn(ctx, name, todo)
		if isFatal(ctx, err) {
			return err
		}
		s.reportError(err)
	}
	s.withdrawAfterReview(ctx, todo)
	return nil
}

func isFatal(ctx context.Context, err error) bool {
	return err != nil && (ctx.Err() != nil || load.Unauthenticated(err))
}

func (s *step) workOn(ctx context.Context, name string, todo task) error {
	switch {
	case name == dispatch.Ready:
		return s.ready(ctx, todo)
	case name == dispatch.Merge:
		return s.merge(ctx)
	case name == dispatch.Check:
		return s.check(ctx, todo)
	case name == dispatch.Review && !slices.Contains(todo.requested, name) && s.event.Kind != forge.PullEvent:
		s.report.note("No review: it runs on pull_request events, and on request.")
		return nil
	case len(todo.pulls) == 1:
		if why, err := s.exempt(ctx, name, todo); err != nil {
			return err
		} else if why != "" {
			s.report.note(fmt.Sprintf("No %s of #%d: %s.", name, todo.pulls[0], why))
			return nil
		}
	}
	if name == dispatch.Review {
		return s.review(ctx, todo.pulls[0])
	}
	return s.triage(ctx, todo)
}

// reportError reports an error as what it means for the step. Several are no failure.
func (s *step) reportError(err error) {
	switch lacking, named := errors.AsType[*forge.PermissionError](err); {
	case errors.Is(err, apply.ErrReadOnly) && named:
		s.refused("posted", "pull-requests: write` and `"+lacking.Permission)
	case errors.Is(err, apply.ErrReadOnly):
		s.refused("posted", "pull-requests: write")
	case errors.Is(err, apply.ErrStale):
		s.report.raise(waiting)
		s.report.warn(err.Error())
	case load.Ended(err):
		s.report.note(err.Error())
	default:
		s.report.fail(err)
	}
}

// reportPublishError is reportError for a write that needs another permission.
func (s *step) reportPublishError(err error) {
	if errors.Is(err, apply.ErrReadOnly) {
		s.refused("published", "statuses: write")
	} else {
		s.reportError(err)
	}
}

func (s *step) refused(done, permission string) {
	s.report.warn(fmt.Sprintf("This token cannot write, so the result was not %s. That is expected in a fork's or Dependabot's run; elsewhere, give the job `%s`.", done, permission))
}

func (s *step) apply(ctx context.Context, todo plan.Plan) error {
	receipts, err := apply.Plan(ctx, s.loader, todo)
	if err == nil { // An error lists them itself.
		for _, receipt := range receipts {
			s.report.log = append(s.report.log, receipt.String())
		}
	}
	return err
}
