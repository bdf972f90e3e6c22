package action

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"

	"pullgate/internal/dispatch"
	"pullgate/internal/forge"
	commandjob "pullgate/internal/job/command"
	reviewjob "pullgate/internal/job/review"
	"pullgate/internal/load"
	"pullgate/internal/pr"
)

// A task is what an event calls for. The zero task is nothing.
type task struct {
	jobs []string
	// pulls is empty for every open pull request.
	pulls []int
	// requested are the jobs that a person asked for, on this pull request.
	requested []string
	// sweep, if set, rations the open pull requests.
	sweep *load.Sweep
}

func (t task) selection() load.Selection {
	selection := load.Numbered(t.pulls...)
	selection.All = len(t.pulls) == 0
	return selection
}

// parts yields what one job is to work on: the whole selection, or as much as a sweep can afford.
func (s *step) parts(todo task) iter.Seq[load.Selection] {
	if todo.sweep != nil {
		return todo.sweep.Parts(s.report.note)
	}
	return slices.Values([]load.Selection{todo.selection()})
}

// idle says why a workflow need make no request at all, or "". Unlike the server,
// it keeps no list of pull requests to bring up to date, and each of its runs costs minutes.
func idle(event forge.Event, work dispatch.Work) string {
	switch {
	case work.Ignored != "":
		return work.Ignored
	case work.Base != "", work.Discover:
		return fmt.Sprintf("the %s event names no pull request", event.Name)
	case event.Closed:
		return "the pull request is merged or closed"
	case event.Kind == forge.CommentEvent && work.Request == nil:
		return "the comment is not a new command"
	}
	return ""
}

func (s *step) taskFor(ctx context.Context, work dispatch.Work) (task, error) {
	todo := task{jobs: s.inputs.jobs, pulls: s.event.Pulls}
	switch {
	case work.Request != nil:
		return s.answerComment(ctx, *work.Request), nil
	case slices.Equal(todo.jobs, []string{dispatch.Merge}):
		// It looks at every labelled pull request, whichever the event names.
	case s.event.Kind == forge.ManualEvent && s.inputs.pull != 0:
		todo.pulls, todo.requested = []int{s.inputs.pull}, todo.jobs
	case s.event.Kind == forge.ManualEvent && slices.Equal(todo.jobs, []string{dispatch.Review}):
		return task{}, errors.New("a review takes one pull request: give pr_number")
	case s.event.Kind == forge.ScheduleEvent:
		var err error
		todo.sweep, err = s.loader.NewSweep(ctx, len(todo.jobs), s.inputs.publish && slices.Contains(todo.jobs, dispatch.Ready))
		return todo, err
	case work.Commit != "":
		var err error
		if todo.pulls, err = s.loader.PullsAt(ctx, s.event.Repo, work.Commit); err != nil {
			s.withdrawAt(ctx, work.Commit, err)
			return task{}, err
		} else if len(todo.pulls) == 0 {
			s.report.note(fmt.Sprintf("Nothing to do: %s is the head of no open pull request.", pr.Short(work.Commit)))
			return task{}, nil
		}
	}
	return todo, nil
}

// answerComment obeys a comment's commands, and returns the jobs that are then due. Our own
// writes start no workflow, so the jobs that a command affects have to run in this one.
func (s *step) answerComment(ctx context.Context, request commandjob.Request) task {
	number := s.event.Pulls[0]
	withModel := func(_ context.Context, use func(reviewjob.Options) error) error { return use(s.reviewOptions(number)) }
	outcome, err := commandjob.Answer(ctx, s.loader, number, request, commandjob.Options{WithModel: withModel})
	for _, note := range outcome.Notes {
		s.report.note(note)
	}
	for _, receipt := range outcome.Receipts {
		s.report.log = append(s.report.log, receipt.String())
	}
	s.reportError(err)
	todo := task{pulls: s.event.Pulls, requested: outcome.Jobs}
	for _, job := range jobOrder() {
		named := slices.Contains(s.inputs.jobs, job)
		affected := outcome.Changed && (job == dispatch.Ready || named && (job == dispatch.Check || job == dispatch.Merge))
		usual := named && s.event.Kind == forge.ReviewEvent
		if affected || usual || slices.Contains(outcome.Jobs, job) {
			todo.jobs = append(todo.jobs, job)
		}
	}
	return todo
}

// exempt says why a job should leave a pull request alone as it is now, or "".
func (s *step) exempt(ctx context.Context, name string, todo task) (string, error) {
	pull, err := s.loader.ReadBasics(ctx, todo.pulls[0])
	if err != nil {
		return "", err
	}
	return dispatch.Exempt(name, pull, slices.Contains(todo.requested, name))
}
