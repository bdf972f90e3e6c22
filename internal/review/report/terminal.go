package report

import (
	"fmt"
	"strings"

	"pullgate/internal/finding"
	"pullgate/internal/policy"
	"pullgate/internal/pr"
	"pullgate/internal/render"
	"pullgate/internal/review"
)

// These keep a report readable. JSON has everything.
const (
	maxCodeLines = 8
	maxListed    = 8
)

// A terminalReport is a terminal report in the making.
type terminalReport struct {
	strings.Builder
	term   render.Terminal
	words  wording
	config policy.Review
}

// Text returns the report for a terminal: each finding with its code.
func Text(result *review.Result, config policy.Review, term render.Terminal) string {
	page := &terminalReport{term: term, words: words(result), config: config}
	title := page.translate("PR Review")
	if result.Head != "" {
		title += " · " + pr.Short(result.Head)
	}
	page.WriteString(term.Paint(render.Bold, title) + "\n")
	page.walkthrough(result.Walkthrough)
	for _, each := range result.Findings {
		page.finding(each)
	}
	page.list("Why CI fails", mapped(result.CI, func(each review.CICause) string {
		return each.Job + ": " + render.Place(each.Path, each.Line) + " — " + each.Reason
	}))
	page.list("Remarks", mapped(result.Remarks, func(each finding.Remark) string { return render.Place(each.Path, each.Line) + " — " + each.Claim }))
	page.criteria(result.Criteria)
	page.suggestions(result.Documentation)
	page.disclosures(result)
	page.verdict(result)
	return page.String()
}

func (s *terminalReport) translate(phrase string) string {
	return render.Line(s.words.translate(phrase))
}

func (s *terminalReport) heading(phrase string) {
	s.WriteString("\n" + s.term.Paint(render.Bold, s.translate(phrase)) + "\n")
}

func (s *terminalReport) labelled(indent, phrase, text string) {
	if text != "" {
		s.WriteString(s.term.Hang(indent, s.term.Paint(render.Faint, s.translate(phrase)+":")+" "+render.Line(text)))
	}
}

func (s *terminalReport) finding(each finding.Finding) {
	style := render.Caution
	if each.Severity.Blocking() {
		style = render.Bad
	}
	about := []string{string(each.Lens), each.ID}
	if each.Removed {
		about = append(about, s.translate("removed line"))
	}
	name := s.term.Paint(render.Bold, s.term.Paint(style, render.Line(severityName(each.Severity, s.config.Severities))))
	s.WriteString("\n" + s.term.Hang(name+" ", render.Line(Location(each))+" "+s.term.Paint(render.Faint, "("+render.Line(strings.Join(about, ", "))+")")))
	s.WriteString(s.term.Hang("  ", render.Line(each.Claim)))
	s.code(each)
	s.labelled("  ", "Failure", each.Failure)
	s.labelled("  ", "Fix", each.Fix)
	s.labelled("  ", "Unconfirmed", each.Unsettled)
	if each.Earlier {
		s.WriteString("  " + s.term.Paint(render.Faint, strings.TrimSpace(s.translate("already raised")+" "+render.WebURL(each.URL))) + "\n")
	}
}

func (s *terminalReport) code(each finding.Finding) {
	if each.Quote == "" {
		return
	}
	lines := strings.Split(strings.ReplaceAll(render.Block(strings.Trim(each.Quote, "\n")), "\t", "    "), "\n")
	for i, line := range lines[:min(len(lines), maxCodeLines)] {
		gutter := fmt.Sprintf("  %5d │ ", each.Line+i)
		s.WriteString(s.term.Paint(render.Faint, gutter) + s.term.Paint(render.Accent, s.term.Cut(line, 10)) + "\n")
	}
	if len(lines) > maxCodeLines {
		s.WriteString(s.term.Paint(render.Faint, "        │ …") + "\n")
	}
}

func (s *terminalReport) criteria(all []review.Verification) {
	if len(all) > 0 {
		s.heading("Acceptance criteria")
	}
	for _, each := range all {
		mark := s.term.Paint(render.Caution, "?")
		switch each.Status {
		case review.Pass:
			mark = s.term.Paint(render.Good, "✓")
		case review.Fail:
			mark = s.term.Paint(render.Bad, "✗")
		}
		s.WriteString(s.term.Hang("  "+mark+" ", render.Line(fmt.Sprintf("#%d %s", each.Issue.Number, each.Text))))
		s.WriteString(s.term.Hang("    ", s.term.Paint(render.Faint, render.Line(string(each.Status)+": "+each.Evidence))))
	}
}

func (s *terminalReport) suggestions(all []finding.Suggestion) {
	if len(all) == 0 {
		return
	}
	s.heading("Documentation")
	s.WriteString(s.term.Hang("  ", s.term.Paint(render.Faint, s.translate("These suggestions do not block a merge."))))
	for _, each := range all {
		s.WriteString(s.term.Hang("  · ", render.Line(each.Subject+" — "+each.Why)))
		s.labelled("    ", "Where", each.Where)
		s.labelled("    ", "Rationale found", rationale(each))
	}
}

func (s *terminalReport) disclosures(result *review.Result) {
	var fixed, dropped []string
	for _, each := range result.Fixed {
		fixed = append(fixed, Location(each)+": "+each.Claim)
	}
	for _, each := range droppedNotInGaps(result, len(result.Gaps)) {
		dropped = append(dropped, fmt.Sprintf("%s: %s (%s)", each.Path, each.Claim, each.Reason))
	}
	s.list("Fixed", fixed)
	s.list("Dismissed", mapped(result.Dismissed, func(each finding.Dismissed) string {
		return fmt.Sprintf("%s (%s): %s", Location(each.Finding), each.ID, each.Dismissal)
	}))
	s.list("Dropped", dropped)
	s.list("Skipped", byReason(result.Skipped))
	s.list("Not read", unread(result))
	disclosed := notes(result)
	if len(disclosed) > 0 {
		s.WriteString("\n")
	}
	for _, note := range disclosed {
		s.WriteString(s.term.Hang("", s.term.Paint(render.Faint, render.Line(note))))
	}
}

func (s *terminalReport) list(phrase string, lines []string) {
	if len(lines) > 0 {
		s.heading(phrase)
	}
	for _, line := range lines {
		s.WriteString(s.term.Hang("  · ", render.Line(line)))
	}
}

func (s *terminalReport) verdict(result *review.Result) {
	var counts []string
	for _, severity := range severities() {
		counts = append(counts, fmt.Sprintf("%d %s", result.Count(severity), strings.ToLower(severityName(severity, s.config.Severities))))
	}
	text, style := render.Line(strings.Join(counts, ", ")), render.Good
	if len(result.Findings) == 0 {
		text = "0 " + s.translate("findings")
	}
	if !result.Complete {
		text, style = s.translate("INCOMPLETE")+" · "+text, render.Caution
	}
	advised := advice(result)
	switch advised {
	case adviceBlocking:
		style = render.Bad
	case adviceCriteria, adviceUnjudged, adviceEmpty, adviceSkipped:
		style = render.Caution
	}
	s.WriteString("\n" + s.term.Paint(render.Bold, s.term.Paint(style, s.translate("Verdict")+": "+text)) + "\n")
	if advised != "" {
		s.WriteString(s.term.Hang("  ", s.translate(advised)))
	}
	for _, gap := range result.Gaps {
		s.WriteString(s.term.Hang("  "+s.term.Paint(render.Caution, "⚠")+" ", render.Line(gap)))
	}
	if result.Usage.Calls > 0 {
		s.WriteString(s.term.Hang("", s.term.Paint(render.Faint, UsageLine(result.Usage))))
	}
}

// UsageLine says in a line what a model was used for.
func UsageLine(usage review.Usage) string {
	text := fmt.Sprintf("%s: %s, %s tokens in", render.Line(usage.Model), render.Count(usage.Calls, "call"), render.Number(usage.InputTokens))
	if usage.CachedTokens > 0 {
		text += fmt.Sprintf(" (%s cached)", render.Number(usage.CachedTokens))
	}
	text += ", " + render.Number(usage.OutputTokens) + " out"
	if usage.CostUSD != nil {
		text += fmt.Sprintf(", $%.2f", *usage.CostUSD)
	}
	if usage.Estimated {
		text += " (estimated)"
	}
	return text
}
