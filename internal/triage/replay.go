package triage

import (
	"fmt"
	"slices"
	"strings"

	"pullgate/internal/policy"
	"pullgate/internal/render"
)

// An Outcome is what a policy would have done with a pull request. The zero Outcome is unknown.
type Outcome string

// The outcomes.
const (
	Accepted       Outcome = "accepted"
	Retitled       Outcome = "retitled"
	Held           Outcome = "held"
	SentBack       Outcome = "sent-back"
	Closed         Outcome = "closed"
	UnknownOutcome Outcome = "unknown"
)

// A ReplayReport says what a policy would have done with pull requests that were in fact merged. Its
// JSON is a stable format.
type ReplayReport struct {
	Schema int            `json:"schema"`
	Repo   string         `json:"repo"`
	Pulls  []ReplayedPull `json:"pulls"`
}

// ReplayedPull is one pull request of a [ReplayReport], with the evidence against it.
type ReplayedPull struct {
	Number   int        `json:"number"`
	Title    string     `json:"title"`
	URL      string     `json:"url"`
	Outcome  Outcome    `json:"outcome"`
	Evidence []Evidence `json:"evidence"`
}

// Replay runs the screen and the title, description, link and size rules: those
// whose answer is the same now as when the pull request was open.
func Replay(facts Facts, config *policy.Policy) ReplayedPull {
	r := &Result{facts: facts, policy: config, title: facts.Pull.Title}
	r.screen()
	r.checkTitle()
	r.checkDescription()
	r.checkLink()
	r.checkSize()
	against := slices.DeleteFunc(append([]Evidence{}, r.Evidence...), func(evidence Evidence) bool { return evidence.Status == Pass || evidence.Status == Skip })
	replayed := ReplayedPull{Number: facts.Pull.Number, Title: facts.Pull.Title, URL: facts.Pull.URL, Evidence: against}
	switch {
	case r.Incomplete():
		replayed.Outcome = UnknownOutcome
	case r.Checks.AutoReject != nil:
		replayed.Outcome = Closed
	case r.suspected != "":
		replayed.Outcome = Held
	case len(against) == 1 && against[0].Check == "title" && r.fixedTitle != "":
		replayed.Outcome = Retitled
	case len(against) > 0:
		replayed.Outcome = SentBack
	default:
		replayed.Outcome = Accepted
	}
	return replayed
}

// Count returns how many pull requests have an outcome.
func (r *ReplayReport) Count(outcome Outcome) int {
	return len(slices.DeleteFunc(slices.Clone(r.Pulls), func(pull ReplayedPull) bool { return pull.Outcome != outcome }))
}

func (r *ReplayReport) summary() string {
	parts := []string{
		fmt.Sprintf("closed %d", r.Count(Closed)), fmt.Sprintf("sent back %d", r.Count(SentBack)),
		fmt.Sprintf("held %d for a person", r.Count(Held)), fmt.Sprintf("retitled %d", r.Count(Retitled)),
	}
	text := fmt.Sprintf("Of %s, this policy would have %s.", render.Count(len(r.Pulls), "merged pull request"), render.List(parts, len(parts)))
	if unknown := r.Count(UnknownOutcome); unknown > 0 {
		text += fmt.Sprintf(" %d could not be read in full.", unknown)
	}
	return text
}

// flagged returns the pull requests that would not simply have been accepted, the gravest first.
func (r *ReplayReport) flagged() []ReplayedPull {
	order := []Outcome{Closed, SentBack, Held, Retitled, UnknownOutcome}
	flagged := slices.DeleteFunc(slices.Clone(r.Pulls), func(pull ReplayedPull) bool { return pull.Outcome == Accepted })
	slices.SortStableFunc(flagged, func(a, b ReplayedPull) int { return slices.Index(order, a.Outcome) - slices.Index(order, b.Outcome) })
	return flagged
}

// Text lists the alarms with their evidence.
func (r *ReplayReport) Text(term render.Terminal) string {
	var page strings.Builder
	for _, pull := range r.flagged() {
		style := map[Outcome]render.Style{Closed: render.Bad, SentBack: render.Caution, UnknownOutcome: render.Caution}[pull.Outcome]
		page.WriteString(term.Hang(term.Paint(style, fmt.Sprintf("%-10s", pull.Outcome))+term.Link(fmt.Sprintf("#%d", pull.Number), pull.URL)+" ", render.Line(pull.Title)))
		for _, evidence := range pull.Evidence {
			page.WriteString(term.Hang(strings.Repeat(" ", 10)+"· ", render.Line(evidence.line())))
		}
	}
	if page.Len() > 0 {
		page.WriteString("\n")
	}
	return page.String() + term.Hang("", term.Paint(render.Bold, r.summary()))
}

// Markdown is [ReplayReport.Text] for a comment.
func (r *ReplayReport) Markdown() string {
	var page strings.Builder
	page.WriteString(r.summary() + "\n\n")
	for _, pull := range r.flagged() {
		fmt.Fprintf(&page, "- **%s** %s\n", pull.Outcome, render.Link(fmt.Sprintf("#%d %s", pull.Number, pull.Title), pull.URL))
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
