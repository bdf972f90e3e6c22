package source

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"pullgate/internal/diff"
	"pullgate/internal/pr"
	"pullgate/internal/rules/ci"
)

// These bound what is read of failed jobs' logs.
const (
	maxLogs     = 3
	maxLogBytes = 256 << 10
	logTime     = 20 * time.Second
)

// ReadCI adds the pull request's finished checks to the change, with the ends of
// the failed ones' logs. A log is only context, so one that cannot be read is a note.
func (s *Source) ReadCI(ctx context.Context) {
	results := ci.Classify(s.Pull, s.Policy.Ready.CI).Results
	failed := ci.With(results, ci.Failed)
	s.Change.CI = diff.CI{Failed: make([]diff.FailedJob, len(failed))}
	for _, each := range ci.With(results, ci.Passed) {
		if each.State == pr.Success { // A skipped job has shown nothing.
			s.Change.CI.Passed = append(s.Change.CI.Passed, each.Name)
		}
	}

	ctx, cancel := context.WithTimeout(ctx, logTime)
	defer cancel()
	var reading sync.WaitGroup
	problems, started := make([]error, len(failed)), 0
	for i, each := range failed {
		job := &s.Change.CI.Failed[i]
		if job.Name, job.URL = each.Name, each.URL; started == maxLogs || each.Run.ID == 0 && !each.App.IsActions() {
			continue
		}
		started++
		reading.Go(func() {
			job.Log, problems[i] = s.Forge.JobLog(ctx, s.Pull.Repo, each.Check)
			job.Log = strings.Clone(job.Log[max(len(job.Log)-maxLogBytes, 0):])
		})
	}
	reading.Wait()
	for i, err := range problems {
		if err != nil && !errors.Is(err, errors.ErrUnsupported) {
			s.Notes = append(s.Notes, fmt.Sprintf("The log of %s could not be read: %v.", failed[i].Name, err))
		}
	}
}
