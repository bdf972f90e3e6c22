package fix

import (
	"fmt"
	"slices"
	"strings"

	"pullgate/internal/pr"
	"pullgate/internal/render"
)

func (o Outcome) style() render.Style {
	switch o {
	case Proved, Fixed:
		return render.Good
	case Unverified, Declined:
		return render.Caution
	}
	return render.Bad
}

func (r *Result) summary() string {
	if len(r.Findings) == 0 && len(r.Gaps) > 0 {
		return "Nothing was repaired."
	} else if len(r.Findings) == 0 {
		return "No findings to repair."
	}
	counts := map[Outcome]int{}
	for _, item := range r.Findings {
		counts[item.Outcome]++
	}
	var parts []string
	for _, outcome := range []Outcome{Proved, Fixed, Unverified, Declined, Open} {
		if counts[outcome] > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", counts[outcome], outcome))
		}
	}
	why := map[Stop]string{NoProgress: ", the last without progress", Cap: ", which is the most allowed", Budget: ", when the budget ran out"}[r.Stopped]
	return fmt.Sprintf("%s after %s%s.", strings.Join(parts, ", "), render.Count(r.Rounds, "round"), why)
}

func (r *Result) delivery() string {
	switch {
	case r.Pushed:
		return "Pushed as " + pr.Short(r.Commit) + "."
	case r.Applied:
		return "The changes are in your work tree, uncommitted."
	case r.Saved != "":
		return "The patch is saved. To apply it: " + render.Command("git", "apply", r.Saved)
	}
	return ""
}

// Text returns the patch, and each finding's outcome.
func (r *Result) Text(term render.Terminal) string {
	var page strings.Builder
	for line := range strings.Lines(render.Block(r.Patch)) {
		style := map[byte]render.Style{'+': render.Good, '-': render.Bad, '@': render.Accent, 'd': render.Bold}[line[0]]
		page.WriteString(term.Paint(style, strings.TrimSuffix(line, "\n")) + "\n")
	}
	if r.Patch != "" {
		page.WriteString("\n")
	}
	return page.String() + r.Outcomes(term)
}

// Outcomes returns the report without the patch.
func (r *Result) Outcomes(term render.Terminal) string {
	var page strings.Builder
	for _, item := range r.Findings {
		lead := term.Paint(item.Outcome.style(), fmt.Sprintf("%-11s", item.Outcome))
		page.WriteString(term.Hang(lead, render.Line(fmt.Sprintf("%s (%s, %s) %s", render.Place(item.Path, item.Line), item.Severity, item.ID, item.Claim))))
		page.WriteString(term.Hang(strings.Repeat(" ", 11), term.Paint(render.Faint, render.Line(item.Note))))
	}
	if len(r.Findings) > 0 {
		page.WriteString("\n")
	}
	for _, note := range r.Notes {
		page.WriteString(term.Hang("", render.Line(note)))
	}
	for _, gap := range r.Gaps {
		page.WriteString(term.Hang(term.Paint(render.Caution, "⚠")+" ", render.Line(gap)))
	}
	page.WriteString(term.Hang("", term.Paint(render.Bold, r.summary())))
	if delivery := r.delivery(); delivery != "" {
		page.WriteString(render.Line(delivery) + "\n")
	}
	return page.String()
}

// Markdown returns the report for a job summary or a chat.
func (r *Result) Markdown() string {
	var page strings.Builder
	fmt.Fprintf(&page, "## Repairs\n\n%s %s\n\n", r.summary(), render.Markdown(r.delivery()))
	for _, item := range r.Findings {
		fmt.Fprintf(&page, "- **%s** %s: %s _(%s)_\n", item.Outcome, render.Code(render.Place(item.Path, item.Line)), render.Markdown(item.Claim), render.Markdown(item.Note))
	}
	for _, note := range slices.Concat(r.Gaps, r.Notes) {
		page.WriteString("\n" + render.Markdown(note) + "\n")
	}
	if fenced, ok := render.Fence("diff", render.Block(r.Patch)); ok && r.Patch != "" {
		page.WriteString("\n" + fenced + "\n")
	}
	return page.String()
}
