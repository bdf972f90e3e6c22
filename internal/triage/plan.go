package triage

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"pullgate/internal/plan"
	"pullgate/internal/policy"
	"pullgate/internal/pr"
	"pullgate/internal/render"
)

// This file plans the writes for each outcome. They always go in this order: the in-progress label
// (the claim), Linear, the comment, the final labels. A run that stops early leaves its claim, and the
// next run resumes from it.

// claim marks the pull request as being worked on, unless we already have.
func (d *decision) claim() []plan.Step {
	pull := d.facts.Pull
	steps := setState(pull, d.labels, labelInProgress, nil, nil)
	voice, _ := plan.IdentityOf(pull, d.policy.Identities)
	if d.labels.Has(labelInProgress) && len(d.steps) == 0 && !voice.Is(claimedBy(pull)) {
		// Taking over means adding the label anew, so that the timeline names us.
		release := setState(pull, d.labels, labelPending, nil, nil)
		return append(release, setState(pull, pr.Labels{labelPending}, labelInProgress, nil, nil)...)
	}
	for i, step := range steps {
		if label, ok := step.(plan.Label); ok {
			label.Claim = true
			steps[i] = label
		}
	}
	return steps
}

// claimed returns the labels as they are once the claim has been made.
func (d *decision) claimed() pr.Labels {
	states := stateColors()
	labels := slices.DeleteFunc(slices.Clone(d.labels), func(name string) bool { return states[strings.ToLower(name)] != "" })
	return append(labels, labelInProgress)
}

// comment keeps one comment up to date, with what the next run needs to know.
func (d *decision) comment(key, words string, saved savedState) []plan.Step {
	pull := d.facts.Pull
	saved.Waived = union(d.saved.Waived, d.options.Waive)
	saved.Handed = union(d.saved.Handed, saved.Handed)
	saved.Told = union(d.saved.Told, saved.Told)
	voice, _ := plan.IdentityOf(pull, d.policy.Identities)
	comments, _ := pull.Comments.Get()
	return voice.Upsert(pull.Ref(), comments, plan.Marker{Job: markerJob, Key: key}.WithState(saved), words)
}

func union[Name ~string](a, b []Name) []Name {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b))))
}

// underClaim puts the work between the claim and the final labels. Without work it makes no claim, so
// that triaging an unchanged pull request writes nothing.
func (d *decision) underClaim(work []plan.Step, state string, add, remove []string) []plan.Step {
	if len(work) == 0 {
		return setState(d.facts.Pull, d.labels, state, add, remove)
	}
	return slices.Concat(d.claim(), work, setState(d.facts.Pull, d.claimed(), state, add, remove))
}

func (d *decision) seen() string { return fingerprint(d.facts.Pull, d.title, d.policy.Triage) }

// hold leaves the decision to a person. It comments only if there is a new waiver to store.
func (d *decision) hold() []plan.Step {
	steps := setState(d.facts.Pull, d.labels, labelPending, nil, nil)
	if slices.ContainsFunc(d.options.Waive, func(waiver Waiver) bool { return !slices.Contains(d.saved.Waived, waiver) }) {
		steps = append(steps, d.comment("", "A maintainer will take a look at this pull request.", savedState{})...)
	}
	return steps
}

func (d *decision) sendBack(words string) ([]plan.Step, error) {
	linking, err := d.linkTickets("ticket_not_ready", d.policy.Triage.Messages.TicketNotReady, slices.Concat(d.saved.Told, d.saved.Handed))
	saved := savedState{Seen: d.seen()}
	for _, ticket := range d.related() {
		saved.Told = append(saved.Told, ticket.ID)
	}
	state := labelNeedsInfo
	if d.Checks.TestsNeeded == Yes && d.Checks.TestsIncluded == No {
		state = labelTestsNeeded
	}
	return d.underClaim(append(linking, d.comment("", words, saved)...), state, nil, nil), err
}

// handOver gives the pull request to its team. It moves the linked issues' tickets if there are any,
// and otherwise the pull request's own.
func (d *decision) handOver(words string, createTicket bool) ([]plan.Step, error) {
	pull, config := d.facts.Pull, d.policy.Triage
	tickets, err := d.linkTickets("ticket_ready", config.Messages.TicketReady, d.saved.Handed)
	saved := savedState{Seen: d.seen()}
	hand := func(ticket pr.Ticket, to plan.Placement) {
		if saved.Handed = append(saved.Handed, ticket.ID); !slices.Contains(d.saved.Handed, ticket.ID) {
			tickets = append(tickets, move(ticket, to)...)
		}
	}
	place := d.placement()
	switch own, _ := d.facts.Ticket.Get(); {
	case len(d.related()) > 0:
		for _, ticket := range d.related() {
			hand(ticket, plan.Placement{State: place.State})
		}
		// Once all is handed over, a ticket that someone has reopened stays open.
		if len(union(d.saved.Handed, saved.Handed)) > len(d.saved.Handed) {
			tickets = append(tickets, d.cancelTicket()...)
		}
	case own != nil:
		hand(*own, place)
	case createTicket:
		saved.Handed = append(saved.Handed, d.facts.NewTicketID)
		tickets = append(tickets, plan.TicketCreate{Key: pull.URL, Title: render.Line(d.linkTitle() + ": " + d.title), Description: pull.URL, In: place})
	}
	assigned := append([]string{d.route.Label}, config.Labels.Assigned...)
	return d.underClaim(append(tickets, d.comment("", words, saved)...), labelComplete, assigned, config.Labels.Unassigned), err
}

func (d *decision) placement() plan.Placement {
	config := d.policy.Triage.Linear
	labels := slices.Concat(config.Labels, []string{cmp.Or(config.TypeLabels[d.kind()], config.TypeLabels["*"])}, d.route.LinearLabels)
	labels = slices.DeleteFunc(labels, func(name string) bool { return name == "" })
	return plan.Placement{Team: d.route.LinearTeam, State: cmp.Or(d.route.LinearState, config.State), Labels: labels}
}

func (d *decision) close(words string) ([]plan.Step, error) {
	pull := d.facts.Pull
	return slices.Concat(
		d.claim(), d.cancelTicket(), d.comment(closingKey, words, savedState{Seen: d.seen(), Closing: true}),
		[]plan.Step{plan.Close{On: pull.Ref()}}, closedLabels(pull, d.claimed(), d.policy.Triage),
	), nil
}

func closedLabels(pull *pr.Snapshot, have pr.Labels, config policy.Triage) []plan.Step {
	return setState(pull, have, labelComplete, config.Labels.Closed, config.Labels.Unassigned)
}

func (d *decision) cancelTicket() []plan.Step {
	if own, _ := d.facts.Ticket.Get(); own != nil && own.StateType != "canceled" {
		return move(*own, plan.Placement{State: d.policy.Triage.Linear.CancelState})
	}
	return nil
}

func (d *decision) linkTitle() string { return fmt.Sprintf("Community PR #%d", d.Number) }

// linkTickets links the pull request from its issues' tickets, and comments on those that are not in told.
func (d *decision) linkTickets(message, replacement string, told []string) ([]plan.Step, error) {
	words, err := d.fill(message, replacement)
	url := d.facts.Pull.URL
	var steps []plan.Step
	for _, ticket := range d.related() {
		if !slices.Contains(ticket.Links, url) {
			steps = append(steps, plan.TicketLink{Ticket: refOf(ticket), URL: url, Title: d.linkTitle()})
		}
		if !slices.Contains(told, ticket.ID) {
			steps = append(steps, plan.TicketComment{Ticket: refOf(ticket), Key: url + " " + message, Body: words})
		}
	}
	return steps, err
}

func refOf(ticket pr.Ticket) plan.TicketRef {
	return plan.TicketRef{ID: ticket.ID, Identifier: ticket.Identifier}
}

// move returns no step for a ticket that is already in its place.
func move(ticket pr.Ticket, to plan.Placement) []plan.Step {
	labelled := !slices.ContainsFunc(to.Labels, func(name string) bool { return !pr.Labels(ticket.Labels).Has(name) })
	if labelled && strings.EqualFold(ticket.State, to.State) && (to.Team == "" || strings.EqualFold(ticket.Team, to.Team)) {
		return nil
	}
	return []plan.Step{plan.TicketMove{Ticket: refOf(ticket), To: to}}
}
