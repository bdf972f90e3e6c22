package action

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"pullgate/internal/frontend/event"
	"pullgate/internal/job"
	"pullgate/internal/pr"
)

// An assignment is what an event calls for. The zero assignment is nothing.
type assignment struct {
	jobs []string
	// pulls is empty for every open pull request.
	pulls []int
	// requested says that a person asked for this pull request.
	requested bool
}

func (a assignment) selection() job.Selection {
	selection := selectPulls(a.pulls...)
	selection.All = len(a.pulls) == 0
	return selection
}

func selectPulls(numbers ...int) job.Selection {
	var selection job.Selection
	for _, number := range numbers {
		selection.Names = append(selection.Names, strconv.Itoa(number))
	}
	return selection
}

// idle says why an event needs no request at all, or "".
func idle(happened event.Event) string {
	switch {
	case happened.Kind == "":
		return fmt.Sprintf("this %s event is ignored, as %s", happened.Name, happened.Ignored)
	case happened.Kind == event.Push, happened.Kind == event.Installation:
		return fmt.Sprintf("the %s event names no pull request", happened.Name)
	case happened.Own:
		return "the event is pullgate's own result"
	case happened.Closed:
		return "the pull request is merged or closed"
	case happened.Kind == event.Comment && happened.Command.Job == "":
		return "the comment is not a new command"
	}
	return ""
}

func (s *step) assign(ctx context.Context) (assignment, error) {
	todo := assignment{jobs: s.inputs.jobs, pulls: s.event.Pulls}
	switch {
	case s.event.Kind == event.Comment:
		return s.obey(ctx, s.event.Command)
	case s.event.Kind == event.Dispatch && s.inputs.pull != 0:
		todo.pulls, todo.requested = []int{s.inputs.pull}, true
	case s.event.Kind == event.Dispatch && slices.Equal(todo.jobs, []string{jobReview}):
		return assignment{}, errors.New("a review takes one pull request: give pr_number")
	case s.event.Commit != "":
		var err error
		if todo.pulls, err = s.runner.PullsAt(ctx, s.event.Repo, s.event.Commit); err != nil {
			return assignment{}, err
		} else if len(todo.pulls) == 0 {
			s.report.note(fmt.Sprintf("Nothing to do: %s is the head of no open pull request.", pr.Short(s.event.Commit)))
			return assignment{}, nil
		}
	}
	return todo, nil
}

// obey looks the commenter's role up, since a payload's author_association says
// nothing of what a member may do.
func (s *step) obey(ctx context.Context, command event.Command) (assignment, error) {
	switch role, err := s.runner.RoleOf(ctx, command.By); {
	case err != nil:
		return assignment{}, fmt.Errorf("cannot tell whether %s may give commands: %w", command.By, err)
	case !role.CanWrite():
		s.report.note(fmt.Sprintf("Nothing to do: a command needs write access, which %s does not have.", command.By))
		return assignment{}, nil
	}
	return assignment{jobs: []string{command.Job}, pulls: s.event.Pulls, requested: true}, nil
}

// exempt says why a pull request is spared a job as it stands now, or "".
// Only a closed one is spared what a person has asked for.
func (s *step) exempt(ctx context.Context, name string, todo assignment) (string, error) {
	pull, err := s.runner.Glance(ctx, todo.pulls[0])
	if err != nil {
		return "", err
	}
	draft, err := pull.Draft.Get()
	switch {
	case pull.State != pr.Open:
		return "it is merged or closed", nil
	case todo.requested:
		return "", nil
	case draft:
		return "it is a draft", nil
	case name == jobReview && pull.Author.IsDependabot():
		return "it is Dependabot's", nil
	}
	return "", err
}
