package triage

import (
	"errors"
	"fmt"
	"slices"

	"pullgate/internal/plan"
	"pullgate/internal/pr"
	"pullgate/internal/render"
	"pullgate/internal/triage/screen"
)

// A Topic is what consent is asked for.
type Topic int

// The topics.
const (
	Retitle Topic = iota + 1
	HandOver
	SendBack
	// Close is for a reason that the screen found or the operator gave.
	Close
	// CloseOnSuspicion is for a duplicate or a suspected change. Only a person may say yes.
	CloseOnSuspicion
	CreateTicket
)

// A Question asks for consent.
type Question struct {
	Topic  Topic
	Prompt string
	// Text is the title or comment that would be written, which may be edited.
	Text string
	// Steps are what a yes would do.
	Steps []plan.Step
}

// A Reply is the answer to a [Question].
type Reply struct {
	Choice Choice
	// Text replaces the question's, unless it is empty.
	Text string
}

// A Choice is what becomes of a proposal. The zero Choice declines it.
type Choice int

// The choices.
const (
	Decline Choice = iota
	Apply
	// Hold leaves the pull request pending, for a person.
	Hold
)

// Consent answers questions.
type Consent func(Question) (Reply, error)

// Unattended is the consent of --yes: to everything but what only a person should decide.
func Unattended(allowClose bool) Consent {
	return func(question Question) (Reply, error) {
		switch {
		case question.Topic == CloseOnSuspicion, question.Topic == Close && !allowClose:
			return Reply{Choice: Hold}, nil
		case question.Topic == CreateTicket:
			return Reply{Choice: Decline}, nil
		}
		return Reply{Choice: Apply}, nil
	}
}

// Decide asks about each thing that should follow, and returns the result as it
// will be once the plan that got consent has run. It leaves r as it is.
func (r *Result) Decide(consent Consent) (*Result, error) {
	copied := *r
	next := &copied
	if next.Incomplete() || next.facts.Local {
		next.action = "nothing: it could not be read in full"
		return next, nil
	}
	d := &decision{Result: next, consent: consent}
	d.labels, _ = next.facts.Pull.Labels.Get()
	next.action = "nothing"
	err := d.run()
	next.Plan = plan.For(next.facts.Pull, d.steps...)
	next.Plan.Rejudge = r.Plan.Rejudge
	return next, err
}

// Propose returns the result as it stands, with the plan that a consent would give.
func (r *Result) Propose(consent Consent) (*Result, error) {
	decided, err := r.Decide(consent)
	proposed := *r
	proposed.Plan, proposed.action, proposed.Held = decided.Plan, decided.action, decided.Held
	return &proposed, err
}

// A decision gathers the steps that have consent.
type decision struct {
	*Result
	consent Consent
	steps   []plan.Step
	// labels are the pull request's once the steps so far have run.
	labels pr.Labels
}

func (d *decision) run() error {
	if reason := d.closingReason(); reason != "" {
		if reason == Duplicate && len(d.DuplicatePRs) == 0 {
			return errors.New("no other open pull request is for the same issue, so this one is no duplicate")
		}
		_, err := d.offerClosing(Close, reason, fmt.Sprintf("Close it as %s?", reason))
		return err
	}
	if d.suspected != "" {
		if settled, err := d.offerClosing(CloseOnSuspicion, screen.LowValue, "Close it as low-value? Skip to go on with its triage."); settled || err != nil {
			return err
		}
	}
	if len(d.DuplicatePRs) > 0 {
		prompt := fmt.Sprintf("Close it as a duplicate of #%d? Skip to go on with its triage.", d.DuplicatePRs[0].Number)
		if settled, err := d.offerClosing(CloseOnSuspicion, Duplicate, prompt); settled || err != nil {
			return err
		}
	}
	if err := d.offerTitle(); err != nil {
		return err
	}
	if d.ReadyForReview {
		return d.offerHandOver()
	}
	_, err := d.offer(SendBack, "Send it back with this comment?", d.MessageForUser, "send back", d.sendBack)
	return err
}

func (d *decision) closingReason() Reason {
	if d.options.Close == "" && d.Checks.AutoReject != nil {
		return *d.Checks.AutoReject
	}
	return d.options.Close
}

// offer asks for consent to one action, and plans it on a yes. It reports whether the decision is
// made, so that nothing more is to be asked.
func (d *decision) offer(topic Topic, prompt, text, action string, path func(text string) ([]plan.Step, error)) (bool, error) {
	steps, err := path(text)
	if err != nil || len(steps) == 0 {
		return err == nil, err
	}
	reply, err := d.consent(Question{Topic: topic, Prompt: prompt, Text: text, Steps: steps})
	switch {
	case err != nil || reply.Choice == Decline:
		return false, err
	case reply.Choice == Hold:
		d.action, d.steps = "hold; may "+action, append(d.steps, d.hold()...)
		d.Held = "a person has to decide whether to " + action + ": triage it on a terminal, or name the reason with --close"
		if topic == Close {
			d.Held = "--allow-close would " + action
		}
		return true, nil
	case reply.Text != "":
		if steps, err = path(reply.Text); err != nil {
			return false, err
		}
	}
	d.action, d.steps = action, append(d.steps, steps...)
	return true, nil
}

func (d *decision) offerClosing(topic Topic, reason Reason, prompt string) (bool, error) {
	message, err := d.closingMessage(reason)
	if err != nil {
		return false, err
	}
	return d.offer(topic, prompt, message, "close as "+string(reason), d.close)
}

// offerTitle repairs a title only if nothing else needs the contributor, bot comments aside.
func (d *decision) offerTitle() error {
	otherFault := slices.ContainsFunc(d.Evidence, func(evidence Evidence) bool {
		return evidence.Status == Fail && evidence.Check != "title" && evidence.Check != "bots"
	})
	if d.fixedTitle == "" || otherFault {
		return nil
	}
	title := d.title
	applied, err := d.offer(Retitle, "Repair the title? Skip to ask its author instead.", d.fixedTitle, "retitle", func(text string) ([]plan.Step, error) {
		title = render.Line(text)
		return append(d.claim(), plan.Retitle{On: d.facts.Pull.Ref(), Title: title}), nil
	})
	if !applied || err != nil {
		return err
	}
	d.title, d.labels = title, d.claimed()
	return d.judge()
}

func (d *decision) offerHandOver() error {
	own, _ := d.facts.Ticket.Get()
	lacksTicket := d.facts.Tracker && own == nil && len(d.related()) == 0
	create := lacksTicket && d.options.CreateTicket
	if create && d.route.LinearTeam == "" {
		return errors.New("a ticket needs a team: set triage.linear.team")
	}
	if lacksTicket && !create && d.route.LinearTeam != "" {
		reply, err := d.consent(Question{Topic: CreateTicket, Prompt: "It has no ticket. Create one in " + d.route.LinearTeam + "?"})
		if err != nil {
			return err
		}
		create = reply.Choice == Apply
	}
	message, err := d.fill("ready", d.policy.Triage.Messages.Ready)
	if err != nil {
		return err
	}
	action := "hand over"
	if d.Team != nil {
		action += " to " + *d.Team
	}
	_, err = d.offer(HandOver, "It is ready for review. Hand it over?", message, action, func(text string) ([]plan.Step, error) { return d.handOver(text, create) })
	return err
}
