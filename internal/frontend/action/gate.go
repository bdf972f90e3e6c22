package action

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"pullgate/internal/check"
	"pullgate/internal/dispatch"
	checkjob "pullgate/internal/job/check"
	"pullgate/internal/job/publish"
	readyjob "pullgate/internal/job/ready"
	"pullgate/internal/load"
	"pullgate/internal/policy"
	"pullgate/internal/pr"
	"pullgate/internal/ready"
)

// passQueue passes a merge queue's commit, whose pull requests were judged before they joined.
func (s *step) passQueue(ctx context.Context) {
	s.report.note(fmt.Sprintf("%s is a merge queue's commit, so there is nothing to judge.", pr.Short(s.event.Commit)))
	s.report.raise(passing)
	if s.inputs.publish {
		s.reportPublishError(publish.PassQueueCommit(ctx, s.loader, s.event.Commit, s.inputs.jobs))
	}
}

// verdicts judges the task's pull requests, and publishes the verdicts unless the step is told not to.
func (s *step) verdicts(ctx context.Context, todo task) (all []ready.Row, err error) {
	reminders := s.newReminders()
	for part := range s.parts(todo) {
		var rows []ready.Row
		var writes publish.Writes
		if s.inputs.publish {
			rows, writes, err = readyjob.Publish(ctx, s.loader, part, readyjob.Options{Judged: reminders.plan})
		} else {
			rows, err = readyjob.Run(ctx, s.loader, part, readyjob.Options{})
		}
		s.reportPublishError(writes.Err)
		reminders.post(ctx)
		if all = append(all, rows...); err != nil {
			break
		}
	}
	if todo.sweep != nil {
		slices.SortFunc(all, func(a, b ready.Row) int { return a.Pull.Number - b.Pull.Number })
	}
	return all, err
}

func (s *step) ready(ctx context.Context, todo task) error {
	selection := todo.selection()
	rows, err := s.verdicts(ctx, todo)
	if err != nil && len(rows) == 0 {
		return err
	}
	rows = slices.DeleteFunc(rows, func(row ready.Row) bool { return load.Ended(row.Err) })
	if len(rows) == 0 && todo.sweep.IsEmpty() {
		s.report.note("No pull request is open.")
	}
	results := s.report.start(dispatch.Ready, selection.Several())
	for _, row := range rows {
		if s.reportError(row.Err); row.Result != nil {
			s.report.raise(gradeOf(row.Result.Verdict))
			s.annotateVerdict(row.Result, selection.Several())
		}
		results.values = append(results.values, row)
	}
	if len(rows) == 1 && rows[0].Err == nil {
		s.report.show(results, rows[0].Result)
	} else if len(rows) > 0 {
		s.report.show(results, ready.Table(rows))
	}
	return err
}

func gradeOf(verdict ready.Verdict) grade {
	switch verdict {
	case ready.Merge:
		return mergeable
	case ready.Fix:
		return failing
	}
	return waiting
}

// annotateVerdict gives one pull request's signals, and of several only what to fix.
func (s *step) annotateVerdict(result *ready.Result, several bool) {
	title := fmt.Sprintf("#%d: %s", result.Number, result.Verdict)
	if several {
		if result.Verdict == ready.Fix {
			s.report.annotate(annotation{level: levelError, title: title, message: result.Reason})
		}
		return
	}
	for _, signal := range result.Signals {
		if level, ok := map[ready.Status]level{ready.Fail: levelError, ready.Warn: levelWarning}[signal.Status]; ok {
			s.report.annotate(annotation{level: level, title: title, message: signal.Summary})
		}
	}
}

func (s *step) check(ctx context.Context, todo task) error {
	results := s.report.start(dispatch.Check, todo.selection().Several())
	for part := range s.parts(todo) {
		if err := s.checkPart(ctx, results, part); errors.Is(err, load.ErrDisabled) {
			s.report.note("No check: it is disabled for this repository (enabled: false).")
			return nil
		} else if err != nil {
			return err
		}
	}
	return nil
}

func (s *step) checkPart(ctx context.Context, results *results, part load.Selection) error {
	numbers, listErr := s.loader.Numbers(ctx, part)
	for _, number := range numbers {
		result, err := s.checkOne(ctx, number, part)
		if errors.Is(err, load.ErrDisabled) || isFatal(ctx, err) {
			return err
		}
		if s.reportError(err); result != nil {
			s.report.add(results, result)
			s.gradeRequirements(result)
			if folder := result.ReportFolder(); folder != "" && number == numbers[0] {
				s.report.note("No report file is kept in " + folder + ", because the Action does not write to the repository. Run pullgate check in a clone to write one.")
			}
			s.reportError(s.apply(ctx, result.Plan))
		}
	}
	return listErr
}

func (s *step) checkOne(ctx context.Context, number int, part load.Selection) (*check.Result, error) {
	selection := load.Numbered(number)
	selection.Sweep, selection.SameHead = part.IsSweep(), part.SameHead
	if !s.inputs.publish {
		return checkjob.Run(ctx, s.loader, selection, checkjob.Options{})
	}
	result, writes, err := checkjob.Publish(ctx, s.loader, selection, checkjob.Options{})
	s.reportPublishError(writes.Err)
	return result, err
}

// gradeRequirements holds a pull request up only under strict enforcement.
func (s *step) gradeRequirements(result *check.Result) {
	strict := result.Enforcement == policy.Strict
	s.report.raise(passing)
	if strict && result.Status == check.Blocked {
		s.report.raise(failing)
	} else if strict && result.Status != check.ReadyToMerge {
		s.report.raise(waiting)
	}
	for _, requirement := range result.Requirements {
		if requirement.Met() || result.Enforcement == policy.Lenient {
			continue
		}
		unmet := annotation{level: levelWarning, title: fmt.Sprintf("#%d: check", result.Number), message: requirement.ID + ": " + requirement.Note}
		if strict && requirement.Status == check.Fail {
			unmet.level = levelError
		}
		s.report.annotate(unmet)
	}
}
