package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"pullgate/internal/apply"
	triagejob "pullgate/internal/job/triage"
	"pullgate/internal/load"
	"pullgate/internal/plan"
	"pullgate/internal/triage"
)

// A triageSession takes judged pull requests through consent and writing.
type triageSession struct {
	console *console
	loader  *load.Loader
	options *triageOptions
	several bool

	status exitStatus
	// entries are the JSON's: a result or an error for each that was not skipped.
	entries []any
	// withheld says that a plan lacked consent; readOnly, that the token cannot write.
	withheld, readOnly bool
}

func (s *triageSession) asking() bool {
	return s.console.canAsk() && !s.options.write.yes && !s.options.write.dryRun
}

func (s *triageSession) writing() bool {
	return !s.options.write.dryRun && !s.readOnly && (s.options.write.yes || s.asking())
}

func (s *triageSession) work(ctx context.Context, queue []triagejob.Outcome) error {
	s.entries = []any{}
	proposals, err := s.propose(queue)
	if err != nil {
		return err
	}
	for i, each := range queue {
		if err := s.take(ctx, each, proposals[i]); err != nil {
			if !s.several || ctx.Err() != nil {
				return s.finish(err)
			}
			s.console.say(fmt.Sprintf("pullgate: #%d: ", each.Pull.Number), err.Error())
			s.status = exitError
		}
	}
	if s.withheld && !s.options.write.dryRun && !s.readOnly {
		s.console.say("note: ", "nothing was written; --yes applies the plan")
	}
	return s.finish(nil)
}

// propose works out what --yes would do with each, and shows a batch's table.
func (s *triageSession) propose(queue []triagejob.Outcome) ([]*triage.Result, error) {
	proposals := make([]*triage.Result, len(queue))
	var table triage.Queue
	for i, each := range queue {
		if each.Result == nil || each.Err != nil {
			continue
		}
		if proposals[i], queue[i].Err = each.Result.Propose(triage.Unattended(s.options.allowClose || s.asking())); queue[i].Err == nil {
			table = append(table, proposals[i])
		}
	}
	switch {
	case !s.several:
	case len(queue) == 0:
		s.console.say("note: ", "no pull requests match")
	case s.options.output.isJSON():
		s.console.show(table.Text(s.console.terminal))
	default:
		return proposals, s.options.output.print(s.console, table)
	}
	return proposals, nil
}

func (s *triageSession) finish(failure error) error {
	var err error
	if output := s.options.output; output.isJSON() && s.several {
		err = output.printJSON(s.console, s.entries)
	} else if output.isJSON() && len(s.entries) > 0 {
		err = output.printJSON(s.console, s.entries[0])
	}
	if failure != nil {
		return failure
	}
	return err
}

func (s *triageSession) take(ctx context.Context, each triagejob.Outcome, proposal *triage.Result) error {
	switch {
	case each.Err != nil:
		if s.several {
			s.entries = append(s.entries, map[string]any{"schema": triage.Schema, "number": each.Pull.Number, "error": each.Err.Error()})
		}
		return each.Err
	case each.Skipped != nil:
		return s.skip(ctx, each.Pull.Number, each.Skipped)
	}
	result, err := s.decide(ctx, each.Result, proposal)
	s.entries, s.status = append(s.entries, result), s.status.worse(triageStatus(result))
	return err
}

// decide returns the result as it stands once whatever had consent was written.
func (s *triageSession) decide(ctx context.Context, judged, proposal *triage.Result) (*triage.Result, error) {
	if err := s.report(proposal); err != nil {
		return proposal, err
	}
	if !s.writing() {
		s.withheld = s.withheld || len(proposal.Plan.Steps) > 0
		defer s.noteHold(proposal)
		return proposal, s.options.output.printPlan(s.console, proposal.Plan)
	}
	consent := triage.Unattended(s.options.allowClose)
	if s.asking() {
		consent = func(question triage.Question) (triage.Reply, error) { return s.ask(ctx, question) }
	}
	decided, err := judged.Decide(consent)
	if err != nil {
		return proposal, err
	}
	done, err := applyPlan(ctx, s.console, s.loader, decided.Plan)
	if !done {
		s.readOnly = err == nil
		return proposal, err
	}
	if len(decided.Plan.Steps) == 0 && decided.Held == "" {
		s.console.say("note: ", fmt.Sprintf("#%d is left as it was", decided.Number))
	}
	s.noteHold(decided)
	return decided, nil
}

func (s *triageSession) noteHold(result *triage.Result) {
	if result.Held != "" {
		s.console.tell("note: ", fmt.Sprintf("#%d stays open; %s", result.Number, result.Held))
	}
}

func (s *triageSession) report(result *triage.Result) error {
	if s.options.output.isJSON() {
		if s.asking() {
			s.console.show("\n" + result.Text(s.console.terminal))
		}
		return nil
	}
	if s.several {
		if err := s.console.print("\n"); err != nil {
			return err
		}
	}
	return s.options.output.print(s.console, result)
}

// skip says one line, which includes any tidying.
func (s *triageSession) skip(ctx context.Context, number int, skipped *triage.Skipped) error {
	line := fmt.Sprintf("Skipped #%d: %s", number, skipped.Why)
	if skipped.Incomplete {
		s.status = s.status.worse(exitWait)
	}
	var steps []string
	for _, step := range skipped.Plan.Steps {
		steps = append(steps, step.String())
	}
	switch tidying := strings.Join(steps, "; "); {
	case tidying == "":
	case !s.writing():
		line += ". With --yes: " + tidying
	case s.asking():
		s.console.say("", line)
		if reply, err := s.ask(ctx, triage.Question{Prompt: "Clean it up?", Steps: skipped.Plan.Steps}); reply.Choice != triage.Apply {
			return err
		}
		_, err := applyPlan(ctx, s.console, s.loader, skipped.Plan)
		return err
	default:
		if _, err := apply.Plan(ctx, s.loader, skipped.Plan); errors.Is(err, apply.ErrReadOnly) {
			line += ". Not cleaned up: " + err.Error()
		} else if err != nil {
			return err
		} else {
			line += ". Done: " + tidying
		}
	}
	s.console.say("", line)
	return nil
}

func (s *triageSession) ask(ctx context.Context, question triage.Question) (triage.Reply, error) {
	choices := []string{"apply", "edit", "skip"}
	if question.Text == "" {
		choices = []string{"apply", "skip"}
	}
	if len(question.Steps) > 0 {
		s.console.show("\n" + plan.Plan{Steps: question.Steps}.Text(s.console.terminal) + "\n")
	}
	var reply triage.Reply
	for {
		switch answer, err := s.console.ask(ctx, question.Prompt, choices...); answer {
		case "apply":
			reply.Choice = triage.Apply
			return reply, nil
		case "edit":
			if edited, err := edit(ctx, cmp.Or(reply.Text, question.Text)); err != nil {
				s.console.say("note: ", err.Error())
			} else if reply.Text = edited; edited == "" {
				s.console.say("note: ", "an empty text skips it")
				return triage.Reply{}, nil
			}
			s.console.show(s.console.terminal.Quote("  ", cmp.Or(reply.Text, question.Text)))
		default:
			return triage.Reply{}, err
		}
	}
}
