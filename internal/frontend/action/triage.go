package action

import (
	"context"
	"fmt"

	"pullgate/internal/dispatch"
	triagejob "pullgate/internal/job/triage"
	"pullgate/internal/load"
	"pullgate/internal/triage"
)

func (s *step) triage(ctx context.Context, todo task) error {
	results := s.report.start(dispatch.Triage, todo.selection().Several())
	for part := range s.parts(todo) {
		if err := s.triagePart(ctx, results, part); err != nil {
			return err
		}
	}
	return nil
}

func (s *step) triagePart(ctx context.Context, results *results, part load.Selection) error {
	queue, listErr := triagejob.Run(ctx, s.loader, part, triage.Options{})
	for _, each := range queue {
		err := s.triageOne(ctx, results, each)
		if isFatal(ctx, err) {
			return err
		} else if err != nil {
			s.reportError(fmt.Errorf("the triage of #%d: %w", each.Pull.Number, err))
		}
	}
	return listErr
}

func (s *step) triageOne(ctx context.Context, results *results, each triagejob.Outcome) error {
	if each.Err != nil {
		return each.Err
	}
	if each.Skipped != nil {
		s.report.note(fmt.Sprintf("No triage of #%d: %s.", each.Pull.Number, each.Skipped.Why))
		if each.Skipped.Incomplete {
			s.report.raise(waiting)
		}
		return s.apply(ctx, each.Skipped.Plan)
	}
	consent := triage.Unattended(s.inputs.allowClose)
	decided, err := each.Result.Decide(consent)
	if err != nil {
		return err
	}
	result, writeErr := decided, s.apply(ctx, decided.Plan)
	if writeErr != nil {
		// A decided result speaks of its plan as done.
		if result, err = each.Result.Propose(consent); err != nil {
			return err
		}
	}
	s.report.add(results, result)
	s.gradeContribution(result)
	return writeErr
}

func (s *step) gradeContribution(result *triage.Result) {
	switch {
	case result.Incomplete():
		s.report.raise(waiting)
	case !result.ReadyForReview:
		s.report.raise(failing)
	default:
		s.report.raise(passing)
	}
	if result.Held != "" {
		s.report.note(fmt.Sprintf("#%d stays open; %s", result.Number, result.Held))
	}
	for _, evidence := range result.Evidence {
		if level, ok := map[triage.Status]level{triage.Fail: levelError, triage.Unread: levelWarning}[evidence.Status]; ok {
			s.report.annotate(annotation{level: level, title: fmt.Sprintf("#%d: triage", result.Number), message: fmt.Sprintf("%s: %s", evidence.Check, evidence.Text)})
		}
	}
}
