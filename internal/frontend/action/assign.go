package action

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"

	"pullgate/internal/dispatch"
	"pullgate/internal/forge"
	"pullgate/internal/load"
	"pullgate/internal/pr"
)

// A task is what an event calls for. The zero task is nothing.
type task struct {
	jobs []string
	// pulls is empty for every open pull request.
	pulls []int
	// requested says that a person asked for this pull request.
	requested bool
	// sweep, if set, rations the open pull requests.
	sweep *load.Sweep
}

func (a task) selection() load.Selection {
	selection := load.Numbered(a.pulls...)
	selection.All = len(a.pulls) == 0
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
	case event.Kind == forge.CommentEvent && work.Command.Job == "":
		return "the comment is not a new command"
	}
	return ""
}

func (s *step) taskFor(ctx context.Context, work dispatch.Work) (task, error) {
	todo := task{jobs: s.inputs.jobs, pulls: s.event.Pulls}
	switch {
	case work.Command.Job != "":
		return s.runCommand(ctx, work.Command)
	case slices.Equal(todo.jobs, []string{dispatch.Merge}):
		// It looks at every labelled pull request, whichever the event names.
	case s.event.Kind == forge.ManualEvent && s.inputs.pull != 0:
		todo.pulls, todo.requested = []int{s.inputs.pull}, true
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

// runCommand looks the commenter's role up, since a payload's author_association says
// nothing of what a member may do.
func (s *step) runCommand(ctx context.Context, command dispatch.Command) (task, error) {
	switch role, err := s.loader.RoleOf(ctx, command.By); {
	case err != nil:
		return task{}, fmt.Errorf("cannot tell whether %s may give commands: %w", command.By, err)
	case !role.CanWrite():
		s.report.note(fmt.Sprintf("Nothing to do: a command needs write access, which %s does not have.", command.By))
		return task{}, nil
	}
	return task{jobs: []string{command.Job}, pulls: s.event.Pulls, requested: true}, nil
}

// exempt says why a job should leave a pull request alone as it is now, or "".
func (s *step) exempt(ctx context.Context, name string, todo task) (string, error) {
	pull, err := s.loader.ReadBasics(ctx, todo.pulls[0])
	if err != nil {
		return "", err
	}
	return dispatch.Exempt(name, pull, todo.requested)
}
