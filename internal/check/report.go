package check

import (
	"cmp"
	_ "embed"
	"fmt"
	"html"
	"strings"

	"pullgate/internal/policy"
	"pullgate/internal/pr"
	"pullgate/internal/render"
)

var (
	//go:embed messages/comment.md
	commentTemplate string
	//go:embed messages/report.md
	reportTemplate string
)

// A message is what the templates see. Its text is already safe for Markdown.
type message struct {
	Number                            int
	Title, Head, Issue, Phase, Status string
	Passed, Failed, Lenient           bool
	Requirements                      []messageRow
	Actions                           []string
}

type messageRow struct {
	ID, Title, Note string
	Status          Status
	Met             bool
}

func (r *Result) message(escape func(string) string) message {
	in := r.input
	data := message{
		Number: r.Number, Title: escape(in.pull.Title), Head: pr.Short(r.Head), Status: strings.ReplaceAll(string(r.Status), "_", " "),
		Passed: r.Status == ReadyToMerge, Failed: r.Status == Blocked, Lenient: r.Enforcement == policy.Lenient,
	}
	if len(in.issues) > 0 {
		data.Issue = in.name(in.issues[0])
	}
	if r.Phase != nil {
		data.Phase = escape(strings.ToUpper(*r.Phase))
	}
	for _, each := range r.Requirements {
		data.Requirements = append(data.Requirements, messageRow{ID: each.ID, Title: escape(each.title), Note: escape(each.Note), Status: each.Status, Met: each.Met()})
	}
	for _, action := range r.Actions {
		data.Actions = append(data.Actions, escape(action))
	}
	return data
}

// fillMessages fills in the two messages.
func (r *Result) fillMessages() (err error) {
	messages, data := r.input.policy.Check.Messages, r.message(render.Markdown)
	if r.comment, err = render.Fill("check.messages.comment", cmp.Or(messages.Comment, commentTemplate), data); err != nil {
		return err
	}
	r.report, err = render.Fill("check.messages.report", cmp.Or(messages.Report, reportTemplate), data)
	return err
}

func banner(config policy.Banner) string {
	if config.Name == "" {
		return ""
	}
	name, avatar := html.EscapeString(render.Line(config.Name)), ""
	if address := render.WebURL(config.Avatar); address != "" {
		avatar = fmt.Sprintf(`<img src="%s" width="81" height="81" alt="%s" align="middle">%s`, html.EscapeString(address), name, strings.Repeat("&nbsp;", 4))
	}
	return fmt.Sprintf("<p>%s<b>%s said:</b></p>\n\n", avatar, name)
}

// Markdown returns the full report.
func (r *Result) Markdown() string { return r.report + "\n" }

// Text returns the full report: laid out on a terminal, and elsewhere in its
// Markdown form, without the escapes.
func (r *Result) Text(term render.Terminal) string {
	data := r.message(render.Line)
	if replaced := r.input.policy.Check.Messages.Report; term.Width == 0 || replaced != "" {
		// The same template has been filled in once, with data of the same shape.
		text, _ := render.Fill("check.messages.report", cmp.Or(replaced, reportTemplate), data)
		return render.Block(text) + "\n"
	}

	var page strings.Builder
	heading := func(text string) { page.WriteString("\n" + term.Paint(render.Bold, text) + "\n") }
	page.WriteString(term.Paint(render.Bold, "PR Checker Report") + "\n")
	page.WriteString(term.Hang(fmt.Sprintf("PR #%d — ", r.Number), data.Title+" (at "+data.Head+")"))
	if data.Phase != "" {
		data.Issue += " (phase: " + data.Phase + ")"
	}
	page.WriteString("Linked issue: " + cmp.Or(data.Issue, "none") + "\n")

	heading("Validation Results")
	width := 0
	for _, row := range data.Requirements {
		width = max(width, min(len(row.Title), 30))
	}
	styles := map[Status]render.Style{Pass: render.Good, Skip: render.Faint, Pending: render.Caution, Fail: render.Bad}
	for _, row := range data.Requirements {
		page.WriteString(term.Hang(fmt.Sprintf("  %s %-*s  ", term.Paint(styles[row.Status], fmt.Sprintf("%-7s", row.Status)), width, row.Title), row.Note))
	}

	status := term.Paint(styles[worst(r.Requirements).Status], data.Status)
	if data.Lenient && !data.Passed {
		status += " (advice only)"
	}
	heading("Overall Status: " + status)
	if len(data.Actions) > 0 {
		heading("Recommended Action")
	}
	for i, action := range data.Actions {
		page.WriteString(term.Hang(fmt.Sprintf("  %d. ", i+1), action))
	}
	return page.String()
}

// Examples returns what a template might see, for each status.
func Examples() (examples []any) {
	for _, status := range []Status{Pass, Pending, Fail} {
		examples = append(examples, message{
			Issue: "#1", Phase: "REVIEW", Passed: status == Pass, Failed: status == Fail, Lenient: status == Pending,
			Requirements: []messageRow{{Status: status, Met: status == Pass}}, Actions: []string{"Request a review."},
		})
	}
	return examples
}
