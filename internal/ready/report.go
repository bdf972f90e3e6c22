package ready

import (
	"fmt"
	"strings"

	"pullgate/internal/pr"
	"pullgate/internal/render"
)

// maxItems keeps a report to a page. JSON has every item.
const maxItems = 8

func (in *input) byline() []string {
	head := in.pull.Head.Name
	if owner, _, ok := strings.Cut(in.pull.HeadRepo, "/"); ok && in.pull.Fork {
		head = owner + ":" + head
	}
	return []string{head + " → " + in.pull.Base.Name, pr.Short(in.pull.Head.SHA), "@" + in.pull.Author.String()}
}

func (in *input) updated() string {
	updated, err := in.pull.UpdatedAt.Get()
	if err != nil {
		return ""
	}
	return "updated " + render.Ago(in.now.Sub(updated))
}

func (r *Result) header(separator string) string {
	header := strings.Join(r.byline, separator)
	if r.updated != "" {
		header += separator + r.updated
	}
	return header
}

// Mark returns the sign for a status, and its style.
func (s Status) Mark() (string, render.Style) {
	switch s {
	case Pass:
		return "✓", render.Good
	case Skip:
		return "–", render.Faint
	case Fail:
		return "✗", render.Bad
	}
	return "⚠", render.Caution
}

func (v Verdict) style() render.Style {
	switch v {
	case Merge:
		return render.Good
	case Wait:
		return render.Caution
	}
	return render.Bad
}

func (r *Result) verdictNote() string {
	if r.OnlyAdvice() {
		return " (advice only: nothing is pending)"
	}
	return ""
}

// shown returns the items that fit on the page, and how many more there are.
func (s Signal) shown() ([]Item, int) {
	if len(s.Items) <= maxItems+1 {
		return s.Items, 0
	}
	return s.Items[:maxItems], len(s.Items) - maxItems
}

// Text returns the one-page report.
func (r *Result) Text(term render.Terminal) string {
	var page strings.Builder
	number := term.Link(term.Paint(render.Bold, fmt.Sprintf("PR #%d", r.Number)), r.URL)
	page.WriteString(term.Hang(number+" — ", term.Paint(render.Bold, render.Line(r.Title))))
	page.WriteString(term.Hang("Branch: ", render.Line(r.header(" | "))))

	page.WriteString("\n" + term.Paint(render.Bold, "SIGNALS") + "\n")
	for _, signal := range r.Signals {
		writeSignal(&page, term, signal)
	}

	page.WriteString("\n" + term.Paint(render.Bold, term.Paint(r.Verdict.style(), "VERDICT: "+string(r.Verdict))) + r.verdictNote() + "\n")
	switch deciding := r.deciding(); len(deciding) {
	case 0:
	case 1:
		page.WriteString(term.Hang("Reason: ", render.Line(r.Reason)))
	default:
		page.WriteString("Reasons:\n")
		for i, signal := range deciding {
			page.WriteString(term.Hang(fmt.Sprintf("  %d. ", i+1), render.Line(signal.Summary)))
		}
	}

	page.WriteString("\n" + term.Paint(render.Bold, "NEXT") + "\n")
	for _, step := range r.Next {
		page.WriteString(term.Hang("  "+term.Paint(render.Bold, string(step.Who)+":")+" ", render.Line(step.Text)))
		page.WriteString(term.Command("    ", render.Block(step.Command)))
	}
	return page.String()
}

func writeSignal(page *strings.Builder, term render.Terminal, signal Signal) {
	mark, style := signal.Status.Mark()
	summary := render.Line(signal.Summary)
	if signal.Status == Skip {
		summary = term.Paint(render.Faint, summary)
	}
	page.WriteString(term.Hang("  "+term.Paint(style, mark)+" ", summary))
	items, more := signal.shown()
	for _, item := range items {
		line := render.Line(item.Name)
		if item.Detail != "" {
			line += " — " + render.Line(item.Detail)
		}
		page.WriteString(term.Hang("    · ", line))
		if address := render.WebURL(item.URL); address != "" {
			page.WriteString("      " + term.Link(term.Paint(render.Faint, address), address) + "\n")
		}
	}
	if more > 0 {
		fmt.Fprintf(page, "    · and %s more; --json lists all\n", render.Number(more))
	}
}

// Markdown returns the report for a comment or a job summary.
func (r *Result) Markdown() string {
	var page strings.Builder
	fmt.Fprintf(&page, "## %s: %s%s\n\n", r.Verdict, render.Link(fmt.Sprintf("#%d %s", r.Number, r.Title), r.URL), r.verdictNote())
	fmt.Fprintf(&page, "%s\n\n", render.Markdown(r.header(" · ")))
	for _, signal := range r.Signals {
		mark, _ := signal.Status.Mark()
		fmt.Fprintf(&page, "- %s %s\n", mark, render.Markdown(signal.Summary))
		items, more := signal.shown()
		for _, item := range items {
			page.WriteString("  - " + render.Link(item.Name, item.URL))
			if item.Detail != "" {
				page.WriteString(" — " + render.Markdown(item.Detail))
			}
			page.WriteString("\n")
		}
		if more > 0 {
			fmt.Fprintf(&page, "  - and %s more\n", render.Number(more))
		}
	}
	if r.Verdict != Merge {
		fmt.Fprintf(&page, "\n**Reason:** %s\n", render.Markdown(r.Reason))
	}
	page.WriteString("\n### Next\n\n")
	for _, step := range r.Next {
		if address := render.WebURL(step.Command); address != "" {
			fmt.Fprintf(&page, "- **%s:** %s\n", step.Who, render.Link(step.Text, address))
		} else {
			fmt.Fprintf(&page, "- **%s:** %s: %s\n", step.Who, render.Markdown(step.Text), render.Code(step.Command))
		}
	}
	return page.String()
}
