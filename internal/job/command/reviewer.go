package commandjob

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"pullgate/internal/apply"
	rememberjob "pullgate/internal/job/remember"
	reviewjob "pullgate/internal/job/review"
	"pullgate/internal/load"
	"pullgate/internal/plan"
	"pullgate/internal/policy"
	"pullgate/internal/pr"
	"pullgate/internal/render"
	"pullgate/internal/review/conventions"
	"pullgate/internal/review/report"
	"pullgate/internal/rules/command"
	"pullgate/internal/rules/ledger"
)

// dismiss only confirms or refuses. The dismissal itself is the person's comment.
func (c *call) dismiss(ctx context.Context) (answer, error) {
	pull := c.Snapshot
	past, err := ledger.Shared(pull, c.Policy)
	if err != nil {
		return answer{}, fmt.Errorf("cannot read the findings: %w", err)
	}
	entry, _, err := past.Target(c.Command)
	switch {
	case errors.Is(err, ledger.ErrNoID) && !slices.Contains(command.Comments(pull), c.In):
		return answer{}, errors.New("cannot tell which thread the command is in, as it is not listed yet")
	case err != nil:
		return c.refuse(err.Error() + ". Write `/pullgate dismiss ID REASON`, with the id that the review shows")
	}
	load.AddRoles(ctx, c.Forge, pull, c.In.Author)
	if err := ledger.MayDismiss(pull, c.Policy, c.In.Author, entry.Finding); errors.Is(err, ledger.ErrOwnChange) {
		return c.refuse(err.Error() + " (`review.dismiss_by: others`). Ask another maintainer")
	} else if err != nil {
		return answer{}, err
	}
	c.reply.Dismissals = append(c.reply.Dismissals, entry.Finding.ID)
	c.findingSettled(past)
	offer := "/pullgate remember RULE"
	if folder := path.Dir(entry.Finding.Path); folder != "." && !strings.ContainsAny(folder, " `[{") {
		offer = "/pullgate remember for " + folder + "/**: RULE"
	}
	return done("Dismissed %s at %s. It no longer counts on this pull request.\n\nTo keep later reviews from raising the like, write %s.",
		render.Code(entry.Finding.ID), render.Link(report.Location(entry.Finding), entry.Finding.URL), render.Code(offer))
}

// findingSettled has the verdict judged again. It also starts a review, if the last one left a verdict,
// a label or a summary that may now be out of date, and the new one can build on it.
func (s *session) findingSettled(past ledger.Ledger) {
	s.outcome.Changed = true
	config, last := s.Policy.Review, past.Last()
	leavesState := config.Decide || config.Labels.Failed != "" || config.CommentStyle == policy.Summary
	if leavesState && last.Complete && last.Judged && last.Head == s.Snapshot.Head.SHA {
		s.addJob(command.Review)
	}
}

func (c *call) ask(ctx context.Context) (answer, error) {
	if c.Text == "" {
		return c.refuse("it asks nothing. Write `/pullgate ask QUESTION`")
	}
	var words string
	err := c.options.WithModel(ctx, func(options reviewjob.Options) (err error) {
		words, err = reviewjob.Ask(ctx, c.loader, options, c.Text)
		return err
	})
	switch {
	case errors.Is(err, reviewjob.ErrNoAnswer) && ctx.Err() == nil:
		return c.refuse(err.Error())
	case err != nil:
		return answer{}, err
	}
	return done("a model read %s and answers:\n\n%s", pr.Short(c.Snapshot.Head.SHA), words)
}

func (c *call) remember(ctx context.Context) (answer, error) {
	rule, err := rememberjob.Parse(c.Text)
	if err != nil {
		return c.refuse(err.Error() + ". Write `/pullgate remember RULE` or `/pullgate remember for GLOB: RULE`")
	}
	outcome, err := rememberjob.Run(ctx, c.loader, c.Pull, rule, c.In)
	file := render.Code(conventions.RulesFile)
	switch {
	case err != nil:
		return answer{}, err
	case outcome.Merged:
		return done("%s already has that rule.", file)
	case outcome.Refusal != nil:
		return done("pullgate could not open a pull request (%s). To add the rule yourself, put this in %s on the default branch. A rule for all files goes above the first glob.\n\n%s",
			render.Markdown(outcome.Refusal.Error()), file, render.CodeBlock(rule.Lines()))
	}
	return done("#%d adds the rule to %s. It counts once that is merged.", outcome.Proposal, file)
}

// hearReplies answers the replies that writers have left in our threads, if one of them is recent.
func (s *session) hearReplies(ctx context.Context) error {
	if s.Snapshot.State != pr.Open {
		return nil
	}
	waiting, err := reviewjob.Awaiting(ctx, s.Pull)
	isRecent := func(talk ledger.Discussion) bool {
		return s.loader.Now().Sub(talk.Replies[len(talk.Replies)-1].CreatedAt) < threadWindow
	}
	if err != nil || !slices.ContainsFunc(waiting, isRecent) {
		return err
	} else if s.options.WithModel == nil {
		s.outcome.NeedsModel = true
		return nil
	}
	var todo plan.Plan
	err = s.options.WithModel(ctx, func(options reviewjob.Options) (err error) {
		todo, err = reviewjob.Reconsider(ctx, s.loader, options)
		return err
	})
	if errors.Is(err, reviewjob.ErrNoAnswer) && ctx.Err() == nil {
		s.outcome.Notes, err = append(s.outcome.Notes, "A reply in a thread is left to people: "+err.Error()+"."), nil
	}
	receipts, applyErr := apply.Plan(ctx, s.loader, todo)
	s.outcome.Receipts = append(s.outcome.Receipts, receipts...)
	if slices.ContainsFunc(receipts, func(each apply.Receipt) bool { return ledger.Withdraws(each.Step) }) {
		past, _ := ledger.Shared(s.Snapshot, s.Policy) // Awaiting has read the same.
		s.findingSettled(past)
	}
	return errors.Join(err, applyErr)
}
