package report

import (
	"cmp"
	"fmt"
	"html"
	"slices"
	"strings"

	"pullgate/internal/finding"
	"pullgate/internal/policy"
	"pullgate/internal/pr"
	"pullgate/internal/render"
	"pullgate/internal/review"
)

// These keep a report within what GitHub takes. JSON has everything.
const (
	maxProseBytes   = 4000
	maxLineBytes    = 400
	maxPointerBytes = 2500
	maxRows         = 30
)

// A Placement says where a finding is shown in full.
type Placement int

// The places of a finding. The report only points to one that is not Here.
const (
	Here Placement = iota
	// OnItsLine is an inline comment of the same review.
	OnItsLine
	// Below is a comment that continues the report.
	Below
	// Before is an earlier review of ours, at the finding's URL.
	Before
	// Elsewhere is another bot's thread, at the finding's URL.
	Elsewhere
	// Omitted is nowhere: the review had no room left.
	Omitted
)

// A Writer writes one review's Markdown.
type Writer struct {
	result *review.Result
	config policy.Review
	forge  pr.Dialect
}

// NewWriter returns the writer of a result.
func NewWriter(result *review.Result, config policy.Review, forge pr.Dialect) Writer {
	return Writer{result, config, forge}
}

// Markdown returns the whole report.
func Markdown(result *review.Result, config policy.Review) string {
	return NewWriter(result, config, pr.Dialect{}).report(nil, nil) + "\n"
}

// Summary returns the report as it is posted, given the findings' places by their ids.
func (w Writer) Summary(places map[string]Placement, notes []string) string {
	var hint string
	if slices.ContainsFunc(w.result.Findings, func(each finding.Finding) bool { return places[each.ID] == Here }) {
		hint = w.translate(phraseDismiss) + " " + render.Code("/pullgate dismiss ID REASON")
	}
	return paragraphs(w.report(places, notes), hint, w.attribution())
}

// Opening returns the report's opening alone.
func (w Writer) Opening(notes []string) string {
	return paragraphs(w.opening(notes), w.attribution())
}

// Continuation returns a comment with findings that the report has no room for.
func (w Writer) Continuation(findings []finding.Finding) string {
	parts := []string{"## " + w.translate("PR Review") + " (" + w.translate("continued") + ")"}
	for _, severity := range severities() {
		if section := w.findings(findings, severity, nil); section != "" {
			parts = append(parts, "### "+w.name(severity), section)
		}
	}
	if len(findings) == 0 {
		parts = append(parts, w.aside("none"))
	}
	return paragraphs(append(parts, w.attribution())...)
}

func (w Writer) report(places map[string]Placement, notes []string) string {
	parts := []string{w.opening(notes), w.sentence()}
	if len(w.result.Findings) > 0 {
		for _, severity := range severities() {
			section := w.findings(w.result.Findings, severity, places)
			if section != "" || places == nil { // On a pull request, the verdict's counts say what is empty.
				parts = append(parts, "### "+w.name(severity), cmp.Or(section, w.aside("none")))
			}
		}
	}
	return paragraphs(append(parts, w.ciCauses(), w.dropped(), w.criteria(), w.suggestions(), w.fixed(), w.dismissed(), w.walkthrough(), w.remarks(), w.disclosures())...)
}

// opening returns the heading, the verdict and the warnings. They come first, so truncation
// keeps them.
func (w Writer) opening(notes []string) string {
	parts := []string{"## " + w.translate("PR Review"), "**" + w.translate("Verdict") + ":** " + w.verdict()}
	if !w.result.Complete {
		warning := append([]string{"> [!WARNING]\n> " + w.translate(adviceIncomplete)}, w.capped(mapped(w.result.Gaps, line), maxListed)...)
		parts = append(parts, strings.Join(warning, "\n> - "))
	}
	for _, note := range notes {
		parts = append(parts, "_"+line(NameForge(words(w.result).translate(note), w.forge))+"_")
	}
	return paragraphs(parts...)
}

func (w Writer) verdict() string {
	result := w.result
	counts, joint := "0 "+w.translate("findings"), ". "
	if len(result.Findings) > 0 {
		joint = " — "
		counts = strings.Join(mapped(severities(), func(severity finding.Severity) string {
			return fmt.Sprintf("%d %s", len(withSeverity(result.Findings, severity)), strings.ToLower(w.name(severity)))
		}), ", ")
	}
	if !result.Complete {
		counts = "⚠️ **" + w.translate("INCOMPLETE") + "** · " + counts
	}
	if advised := advice(result); advised != "" {
		counts += joint + w.translate(advised)
	}
	return counts
}

func (w Writer) dropped() string {
	var items []string
	for _, each := range droppedNotInGaps(w.result, maxListed) {
		if each.Severity.Blocking() && each.Reason != review.Dismissed {
			items = append(items, fmt.Sprintf("**%s** — %s (%s: %s)", line(each.Path), line(each.Claim), w.name(each.Severity), line(each.Reason)))
		}
	}
	return w.list("Dropped", items)
}

func (w Writer) ciCauses() string {
	return w.list("Why CI fails", mapped(w.result.CI, func(each review.CICause) string {
		return render.Link(render.Shorten(each.Job, maxLineBytes), each.URL) + ": **" + line(render.Place(each.Path, each.Line)) + "** — " + line(each.Reason)
	}))
}

// remarks is collapsed, so that it does not compete with the findings.
func (w Writer) remarks() string {
	if len(w.result.Remarks) == 0 {
		return ""
	}
	items := mapped(w.result.Remarks, func(each finding.Remark) string {
		return "**" + line(render.Place(each.Path, each.Line)) + "** — " + within(each.Claim, 2*maxLineBytes)
	})
	return paragraphs(
		fmt.Sprintf("<details>\n<summary>%s (%d)</summary>", html.EscapeString(w.translate("Remarks")), len(items)),
		"_"+w.translate("These are not defects, and block nothing.")+"_", "- "+strings.Join(w.capped(items, maxRows), "\n- "), "</details>")
}

func (w Writer) fixed() string {
	return w.list("Fixed", mapped(w.result.Fixed, func(each finding.Finding) string {
		return "✓ " + render.Link(Location(each), each.URL)
	}))
}

func (w Writer) dismissed() string {
	return w.list("Dismissed", mapped(w.result.Dismissed, func(each finding.Dismissed) string {
		return render.Link(render.Shorten(Location(each.Finding), maxLineBytes), each.URL) + " " + render.Code(each.ID) + " — " + line(each.Dismissal.String())
	}))
}

func (w Writer) criteria() string {
	if len(w.result.Criteria) == 0 {
		return ""
	}
	cell := func(text string) render.Cell { return render.Cell{Text: render.Shorten(text, maxLineBytes)} }
	rows := mapped(w.result.Criteria, func(each review.Verification) []render.Cell {
		return []render.Cell{cell(each.ID + " (" + each.Issue.String() + ")"), cell(each.Text), cell(StatusName(each.Status)), cell(each.Evidence)}
	})
	table := render.MarkdownTable([]string{"#", w.translate("Criterion"), w.translate("Status"), w.translate("Evidence")}, rows)
	return paragraphs("### "+w.translate("Acceptance criteria"), strings.TrimSpace(table))
}

// StatusName returns what a table calls a criterion's status.
func StatusName(status review.CriterionStatus) string {
	switch status {
	case review.Pass:
		return "Pass"
	case review.Fail:
		return "Fail"
	}
	return "Unclear"
}

func (w Writer) suggestions() string {
	if len(w.result.Documentation) == 0 {
		return ""
	}
	items := mapped(w.result.Documentation, func(each finding.Suggestion) string {
		return "- **" + line(each.Subject) + "** — " + prose(each.Why) +
			w.labelled("\n  - ", "Where", each.Where) + w.labelled("\n  - ", "Rationale found", rationale(each))
	})
	return paragraphs("### "+w.translate("Documentation"), "_"+w.translate("These suggestions do not block a merge.")+"_", strings.Join(items, "\n"))
}

func (w Writer) disclosures() string {
	omitted := func(phrase string, lines []string) []string {
		return w.capped(mapped(lines, func(text string) string { return w.translate(phrase) + ": " + prose(text) }), maxRows)
	}
	lines := slices.Concat(omitted("Not read", unread(w.result)), omitted("Skipped", byReason(w.result.Skipped)), w.capped(mapped(notes(w.result), prose), maxRows))
	return paragraphs(mapped(lines, func(text string) string { return "_" + text + "_" })...)
}

func (w Writer) attribution() string {
	by := []string{w.translate("Reviewed by") + " pullgate", pr.Short(w.result.Head)}
	if w.result.Usage.Model != "none" {
		by = append(by, line(w.result.Usage.Model))
	}
	return "---\n_" + strings.Join(slices.DeleteFunc(by, isEmpty), " · ") + "_"
}

func (w Writer) list(heading string, items []string) string {
	if len(items) == 0 {
		return ""
	}
	return paragraphs("### "+w.translate(heading), "- "+strings.Join(w.capped(items, maxRows), "\n- "))
}

func (w Writer) capped(items []string, most int) []string {
	if len(items) <= most {
		return items
	}
	return append(items[:most:most], w.more(len(items)-most))
}

func (w Writer) more(count int) string {
	return "… " + render.Number(count) + " " + w.translate("more")
}

func (w Writer) translate(phrase string) string { return line(words(w.result).translate(phrase)) }

func (w Writer) aside(phrase string) string { return "_(" + w.translate(phrase) + ")_" }

func (w Writer) name(severity finding.Severity) string {
	return line(severityName(severity, w.config.Severities))
}

func prose(text string) string { return within(text, maxProseBytes) }
func line(text string) string  { return within(text, maxLineBytes) }

// within escapes text and limits the result to a number of bytes. Escaping can make text
// several times as long.
func within(text string, bytes int) string {
	for room := bytes; ; room = room * 3 / 4 {
		if safe := render.Prose(render.Shorten(text, room)); len(safe) <= bytes {
			return safe
		}
	}
}

func paragraphs(parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, isEmpty), "\n\n")
}

func isEmpty(text string) bool { return text == "" }

func mapped[From, To any](items []From, convert func(From) To) []To {
	converted := make([]To, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}
