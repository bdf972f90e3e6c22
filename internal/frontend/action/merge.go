package action

import (
	"context"
	"slices"
	"strings"
	"time"

	"pullgate/internal/dispatch"
	mergejob "pullgate/internal/job/merge"
	"pullgate/internal/merge"
)

// merge takes every labelled pull request as far as it can go. Later events take them further.
// What is pending or blocked does not fail the step: the job ready reports that.
func (s *step) merge(ctx context.Context) error {
	// The forge sends no event when it has worked out whether a pull request can merge.
	const looks, longestPause = 5, 10 * time.Second
	config, err := s.loader.DefaultPolicy(ctx)
	if err != nil {
		return err
	}
	var results merge.Results
	for range looks {
		var run mergejob.AutoRun
		run, err = mergejob.Auto(ctx, s.loader, mergejob.AutoOptions{Label: config.Merge.Label, Report: s.logMerging})
		results = append(slices.DeleteFunc(results, func(earlier *merge.Result) bool { return earlier.State != merge.Merged }), run.Results...)
		if err != nil || run.Again == 0 || run.Again > longestPause || s.loader.Sleep(ctx, run.Again) != nil {
			break
		}
	}
	shown := s.report.start(dispatch.Merge, true)
	for _, result := range results {
		shown.values = append(shown.values, result)
	}
	if len(results) == 0 {
		s.report.note("No open pull request has the label " + config.Merge.Label + ".")
	} else {
		s.report.show(shown, results)
	}
	return err
}

func (s *step) logMerging(line string) {
	if warning, ok := strings.CutPrefix(line, "warning: "); ok {
		s.report.warn(warning)
	} else {
		s.report.log = append(s.report.log, line)
	}
}
