// Package action is pullgate as a step of a workflow, on GitHub, Gitea or Forgejo.
//
// A step reads its inputs and its event, works out an assignment (which jobs, on
// which pull requests), runs those jobs as the command line would, and collects
// what they say in a report. The report is delivered once, at the end, whatever
// went wrong: a token that cannot write still has the log, the annotations, the
// summary, the outputs and the exit status.
package action

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"pullgate/internal/dispatch"
	"pullgate/internal/forge"
	"pullgate/internal/forge/forges"
	"pullgate/internal/load"
	"pullgate/internal/pr"
	"pullgate/internal/ready"
)

// Run does one step, and writes its log to out. It completes the settings from
// the environment. It returns the verdict that fails the step, or "" if none does.
func Run(ctx context.Context, settings load.Settings, out io.Writer) (ready.Verdict, error) {
	s := &step{report: &report{}}
	s.report.fail(s.run(ctx, settings))
	if err := errors.Join(s.report.deliver(out), errors.Join(s.report.failures...)); err != nil {
		return "", err
	}
	if s.report.grade < s.inputs.failOn {
		return "", nil
	}
	return ready.Verdict(s.report.verdict()), nil
}

// A step is one run of the Action.
type step struct {
	event  forge.Event
	inputs inputs
	loader *load.Loader
	report *report
}

func (s *step) run(ctx context.Context, settings load.Settings) (err error) {
	if s.event, err = readEvent(); err != nil {
		return err
	}
	if s.inputs, err = readInputs(os.Getenv, s.event.Inputs); err != nil {
		return err
	}
	work := dispatch.For(s.event)
	if why := idle(s.event, work); why != "" {
		s.report.note("Nothing to do: " + why + ".")
		return nil
	}
	if s.event.Repo.Name == "" {
		if s.event.Repo, err = pr.ParseRepo(forges.ActionsValue("REPOSITORY")); err != nil {
			return fmt.Errorf("%s: %w", forges.ActionsVariable("REPOSITORY"), err)
		}
	}
	settings.Repo, settings.Hosted, settings.OwnRun = s.event.Repo.String(), true, load.OwnRunFromEnv()
	s.loader = load.New(settings)
	if s.event.Repo, err = s.loader.DefaultRepo(ctx); err != nil { // A payload names no host.
		return err
	}
	if work.QueueCommit != "" {
		s.passQueue(ctx)
		return nil
	}
	todo, err := s.taskFor(ctx, work)
	if err != nil {
		return err
	}
	return s.work(ctx, todo)
}

func readEvent() (forge.Event, error) {
	name, path := forges.ActionsValue("EVENT_NAME"), forges.ActionsValue("EVENT_PATH")
	if name == "" || path == "" {
		return forge.Event{}, errors.New("GITHUB_EVENT_NAME and GITHUB_EVENT_PATH are not both set: outside a workflow, use `pullgate ready`")
	}
	payload, err := os.ReadFile(path)
	if err != nil {
		return forge.Event{}, fmt.Errorf("%s: %w", forges.ActionsVariable("EVENT_PATH"), err)
	}
	happened, err := forges.For(forges.DefaultHost()).ParseEvent(name, payload)
	// Such a run is a check on the head, where doing nothing would replace a failure with a pass.
	if happened.Kind == "" && len(happened.Pulls) > 0 {
		happened.Kind = forge.PullEvent
	}
	return happened, err
}
