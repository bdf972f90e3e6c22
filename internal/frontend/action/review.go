package action

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"pullgate/internal/dispatch"
	"pullgate/internal/finding"
	reviewjob "pullgate/internal/job/review"
	"pullgate/internal/source"
)

func (s *step) reviewOptions(number int) reviewjob.Options {
	return reviewjob.Options{Scope: source.Scope{Pull: strconv.Itoa(number)}, ModelOptions: s.inputs.model, Unattended: true}
}

func (s *step) review(ctx context.Context, number int) error {
	reviewed, err := reviewjob.Run(ctx, s.loader, s.reviewOptions(number))
	if skipped, ok := errors.AsType[*reviewjob.SkipError](err); ok {
		s.report.add(s.report.start(dispatch.Review, false), skipped.Reviewed)
		return nil
	} else if err != nil {
		return err
	}
	s.report.add(s.report.start(dispatch.Review, false), reviewed)
	s.report.raise(passing)
	if reviewed.Failed() {
		s.report.raise(failing)
	}
	if !reviewed.Complete {
		s.report.raise(waiting)
		s.report.annotate(annotation{level: levelWarning, title: "The review is incomplete", message: strings.Join(reviewed.Gaps, "\n")})
	}
	for _, found := range reviewed.Findings {
		s.report.annotate(annotationOf(found))
	}
	return cmp.Or(s.apply(ctx, reviewed.Plan), reviewed.Unposted)
}

func annotationOf(found finding.Finding) annotation {
	marked := annotation{level: levelWarning, title: fmt.Sprintf("%s: %s", found.Severity, found.Lens), message: found.Claim, path: found.Path}
	if found.Severity.Blocking() {
		marked.level = levelError
	}
	if found.Failure != "" {
		marked.message += "\nFailure: " + found.Failure
	}
	if found.Fix != "" {
		marked.message += "\nFix: " + found.Fix
	}
	// Removed code has no line in the head.
	if !found.Removed {
		marked.line, marked.endLine = found.Line, found.LastLine()
	}
	return marked
}
