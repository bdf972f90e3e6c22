package triage

import (
	"fmt"
	"slices"
	"strings"

	"pullgate/internal/policy"
	"pullgate/internal/render"
)

// A Fate is what a policy would have done with a pull request. The zero Fate is unknown.
type Fate string

// The fates.
const (
	Accepted    Fate = "accepted"
	Retitled    Fate = "retitled"
	Held        Fate = "held"
	SentBack    Fate = "sent-back"
	TurnedAway  Fate = "closed"
	UnknownFate Fate = "unknown"
)

// A Rehearsal is what a policy would have done with merged pull requests, each
// of which people did accept. Its JSON is a stable format.
type Rehearsal struct {
	Schema int        `json:"schema"`
	Repo   string     `json:"repo"`
	Pulls  []Replayed `json:"pulls"`
}

// Replayed is one pull request of a [Rehearsal], with the evidence against it.
type Replayed struct {
	Number   int        `json:"number"`
	Title    string     `json:"title"`
	URL      string     `json:"url"`
	Fate     Fate       `json:"outcome"`
	Evidence []Evidence `json:"evidence"`
}

// Replay runs the screen and the title, description, link and size rules: those
// whose answer is the same now as when the pull request was open.
func Replay(facts Facts, config *policy.Policy) Replayed {
	r := &Result{facts: facts, policy: config, title: facts.Pull.Title}
	r.screen()
	r.checkTitle()
	r.checkDescription()
	r.checkLink()
	r.checkSize()
	against := slices.DeleteFunc(append([]Evidence{}, r.Evidence...), func(evidence Evidence) bool { return evidence.Status == Pass || evidence.Status == Skip })
	replayed := Replayed{Number: facts.Pull.Number, Title: facts.Pull.Title, URL: facts.Pull.URL, Evidence: against}
	switch {
	case r.Incomplete():
		replayed.Fate = UnknownFate
	case r.Checks.AutoReject != nil:
		replayed.Fate = TurnedAway
	case r.suspected != "":
		replayed.Fate = Held
	case len(against) == 1 && against[0].Check == "title" && r.fixedTitle != "":
		replayed.Fate = Retitled
	case len(against) > 0:
		replayed.Fate = SentBack
	default:
		replayed.Fate = Accepted
	}
	return replayed
}

// Count returns how many pull requests have a fate.
func (r *Rehearsal) Count(fate Fate) int {
	return len(slices.DeleteFunc(slices.Clone(r.Pulls), func(pull Replayed) bool { return pull.Fate != fate }))
}

func (r *Rehearsal) summary() string {
	parts := []string{
		fmt.Sprintf("closed %d", r.Count(TurnedAway)), fmt.Sprintf("sent back %d", r.Count(SentBack)),
		fmt.Sprintf("held %d for a person", r.Count(Held)), fmt.Sprintf("retitled %d", r.Count(Retitled)),
	}
	text := fmt.Sprintf("Of %s, this policy would have %s.", render.Count(len(r.Pulls), "merged pull request"), render.List(parts, len(parts)))
	if unknown := r.Count(UnknownFate); unknown > 0 {
		text += fmt.Sprintf(" %d could not be read in full.", unknown)
	}
	return text
}

// alarms returns the pull requests that would not simply have been accepted, the gravest first.
func (r *Rehearsal) alarms() []Replayed {
	order := []Fate{TurnedAway, SentBack, Held, Retitled, UnknownFate}
	alarms := slices.DeleteFunc(slices.Clone(r.Pulls), func(pull Replayed) bool { return pull.Fate == Accepted })
	slices.SortStableFunc(alarms, func(a, b Replayed) int { return slices.Index(order, a.Fate) - slices.Index(order, b.Fate) })
	return alarms
}

// Text lists the alarms with their evidence.
func (r *Rehearsal) Text(term render.Terminal) string {
	var page strings.Builder
	for _, pull := range r.alarms() {
		style := map[Fate]render.Style{TurnedAway: render.Bad, SentBack: render.Caution, UnknownFate: render.Caution}[pull.Fate]
		page.WriteString(term.Hang(term.Paint(style, fmt.Sprintf("%-10s", pull.Fate))+term.Link(fmt.Sprintf("#%d", pull.Number), pull.URL)+" ", render.Line(pull.Title)))
		for _, evidence := range pull.Evidence {
			page.WriteString(term.Hang(strings.Repeat(" ", 10)+"· ", render.Line(evidence.line())))
		}
	}
	if page.Len() > 0 {
		page.WriteString("\n")
	}
	return page.String() + term.Hang("", term.Paint(render.Bold, r.summary()))
}

// Markdown is [Rehearsal.Text] for a comment.
func (r *Rehearsal) Markdown() string {
	var page strings.Builder
	page.WriteString(r.summary() + "\n\n")
	for _, pull := range r.alarms() {
		fmt.Fprintf(&page, "- **%s** %s\n", pull.Fate, render.Link(fmt.Sprintf("#%d %s", pull.Number, pull.Title), pull.URL))
		for _, evidence := range pull.Evidence {
			page.WriteString("  - " + render.Markdown(evidence.line()) + "\n")
		}
	}
	return page.String()
}

func (e Evidence) line() string {
	if len(e.Items) == 0 {
		return e.Check + ": " + e.Text
	}
	return e.Check + ": " + e.Text + " (" + render.List(e.Items, 2) + ")"
}
