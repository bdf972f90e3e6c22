package triage

import (
	"cmp"
	"fmt"
	"strings"

	"pullgate/internal/pr"
	"pullgate/internal/render"
)

// maxItems keeps a report to a page. JSON has every item.
const maxItems = 6

func (s Status) mark() (string, render.Style) {
	switch s {
	case Pass:
		return "✓", render.Good
	case Fail:
		return "✗", render.Bad
	case Skip:
		return "–", render.Faint
	case Note:
		return "·", render.Plain
	}
	return "⚠", render.Caution
}

func (r *Result) outcome() (string, render.Style) {
	switch {
	case r.Incomplete():
		return "INCOMPLETE", render.Caution
	case r.Checks.AutoReject != nil:
		return "SCREENED", render.Bad
	case r.ReadyForReview:
		return "READY", render.Good
	}
	return "NOT READY", render.Bad
}

func (r *Result) name() string {
	if r.facts.Local {
		return "Local branch"
	}
	return fmt.Sprintf("PR #%d", r.Number)
}

func (e Evidence) shown() []string {
	if len(e.Items) <= maxItems+1 {
		return e.Items
	}
	return append(e.Items[:maxItems:maxItems], fmt.Sprintf("and %s more", render.Number(len(e.Items)-maxItems)))
}

// Text returns the report: the evidence and the outcome.
func (r *Result) Text(term render.Terminal) string {
	pull := r.facts.Pull
	var page strings.Builder
	page.WriteString(term.Hang(term.Link(term.Paint(render.Bold, r.name()), pull.URL)+" — ", term.Paint(render.Bold, render.Line(r.title))))
	page.WriteString("\n")
	for _, evidence := range r.Evidence {
		mark, style := evidence.Status.mark()
		page.WriteString(term.Hang(fmt.Sprintf("  %s %-12s ", term.Paint(style, mark), evidence.Check), render.Line(evidence.Text)))
		for _, item := range evidence.shown() {
			page.WriteString(term.Hang(strings.Repeat(" ", 17)+"· ", render.Line(item)))
		}
	}
	outcome, style := r.outcome()
	fmt.Fprintf(&page, "\n%s at %s\n", term.Paint(render.Bold, term.Paint(style, "TRIAGE: "+outcome)), pr.Short(pull.Head.SHA))
	if r.facts.Local && !r.ReadyForReview {
		page.WriteString("\nA pull request would be told:\n" + term.Quote("  ", r.MessageForUser))
	}
	return page.String()
}

// Markdown returns the report for a job summary.
func (r *Result) Markdown() string {
	var page strings.Builder
	outcome, _ := r.outcome()
	fmt.Fprintf(&page, "## %s: %s at %s\n\n", outcome, render.Link(r.name()+" "+r.title, r.facts.Pull.URL), pr.Short(r.facts.Pull.Head.SHA))
	for _, evidence := range r.Evidence {
		mark, _ := evidence.Status.mark()
		fmt.Fprintf(&page, "- %s **%s:** %s\n", mark, evidence.Check, render.Markdown(evidence.Text))
		for _, item := range evidence.shown() {
			fmt.Fprintf(&page, "  - %s\n", render.Markdown(item))
		}
	}
	return page.String()
}

// A Queue is the results for several pull requests, shown as what each plan would do.
type Queue []*Result

func (q Queue) table() (header []string, rows [][]render.Cell) {
	for _, result := range q {
		outcome, style := result.outcome()
		rows = append(rows, []render.Cell{
			{Text: fmt.Sprintf("#%d", result.Number), URL: result.facts.Pull.URL, Whole: true},
			{Text: outcome, Style: style, Whole: true}, {Text: cmp.Or(result.action, "nothing")}, {Text: result.title},
		})
	}
	return []string{"PR", "TRIAGE", "WOULD", "TITLE"}, rows
}

// Text returns one line for each pull request.
func (q Queue) Text(term render.Terminal) string {
	if len(q) == 0 {
		return ""
	}
	return term.Table(q.table())
}

// Markdown returns the table in Markdown.
func (q Queue) Markdown() string { return render.MarkdownTable(q.table()) }
