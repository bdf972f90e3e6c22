package action

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"

	"pullgate/internal/apply"
	"pullgate/internal/forge"
	"pullgate/internal/load"
	"pullgate/internal/plan"
	"pullgate/internal/ready"
	"pullgate/internal/ready/inbox"
)

// mostReminders keeps a backlog from using up the forge's limit on new comments. The rest wait for later runs.
const mostReminders = 25

// reminders collects the reminders that are due while pull requests are judged, and posts them after the verdicts.
type reminders struct {
	step *step
	// left is how many more this run may post.
	left int

	mutex sync.Mutex
	due   map[int]plan.Plan
}

// newReminders posts none unless the run is a scheduled one.
func (s *step) newReminders() *reminders {
	r := &reminders{step: s, due: map[int]plan.Plan{}}
	if s.event.Kind == forge.ScheduleEvent {
		r.left = mostReminders
	}
	return r
}

func (r *reminders) plan(read load.Pull, result *ready.Result) {
	todo, _ := inbox.Nudge(read.Snapshot, result, read.Policy, r.step.loader.Now())
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.due[result.Number] = todo
}

func (r *reminders) post(ctx context.Context) {
	for _, number := range slices.Sorted(maps.Keys(r.due)) {
		if todo := r.due[number]; len(todo.Steps) > 0 && r.left > 0 {
			r.left--
			switch err := r.step.apply(ctx, todo); {
			case errors.Is(err, apply.ErrReadOnly):
				r.step.report.warn("No reminder was posted: nudge.after needs `pull-requests: write`.")
				r.left = 0
			case !errors.Is(err, apply.ErrStale): // A pull request that has just changed needs no reminder.
				r.step.reportError(err)
			}
		}
	}
	clear(r.due)
}
