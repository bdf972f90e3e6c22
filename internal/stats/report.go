package stats

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"pullgate/internal/render"
)

// A section is a heading with a table below it.
type section struct {
	heading string
	header  []string
	rows    [][]render.Cell
}

func (s *section) add(cells ...render.Cell) { s.rows = append(s.rows, cells) }

func text(value string) render.Cell { return render.Cell{Text: value} }
func count(value int) render.Cell   { return text(strconv.Itoa(value)) }

func (p Pull) link() render.Cell { return render.Cell{Text: "#" + strconv.Itoa(p.Number), URL: p.URL} }
func (p Pull) day() render.Cell  { return text(p.MergedAt.UTC().Format(time.DateOnly)) }

// sections returns the parts of the report. Those with no rows are not shown.
func (r *Record) sections() []section {
	gates := section{heading: r.title(), header: []string{"Merges", "Gate on the merged commit"}}
	gates.add(count(r.Gates.Passing), text("passing"))
	gates.add(count(r.Gates.Failing), text("failing"))
	gates.add(count(r.Gates.Pending), text("pending"))
	gates.add(count(r.Gates.Absent), text("not published"))
	if r.Gates.Shadow > 0 {
		gates.add(count(r.Gates.Shadow), text("passing only in shadow mode"))
	}
	if r.Gates.Unknown > 0 {
		gates.add(count(r.Gates.Unknown), text("could not be read"))
	}
	over := section{heading: "Merged over the gate", header: []string{"PR", "Merged", "Gate", "Reason"}}
	for _, merge := range r.OverGate {
		over.add(merge.link(), merge.day(), text(string(merge.State)), text(merge.Reason))
	}
	overrides := section{heading: "Overrides", header: []string{"PR", "Merged", "Signal", "By", "Reason"}}
	for _, each := range r.Overrides {
		signal := render.Cell{Text: each.ID, URL: each.URL, Whole: true}
		if !each.AtMerge {
			signal.Text += " (ended by a push)"
		}
		overrides.add(each.Pull.link(), each.Pull.day(), signal, render.Cell{Text: each.By, Whole: true}, text(each.Reason))
	}
	unread := section{heading: "Not read in full", header: []string{"PR", "Error"}}
	for _, merge := range r.Unread {
		unread.add(Pull{Number: merge.Number}.link(), text(merge.Error))
	}
	return []section{gates, over, overrides, tallies("Analyser", r.ByAnalyser), tallies("Lens", r.ByLens), unread}
}

func (r *Record) title() string {
	merged := render.Count(r.Merged, "pull request")
	if r.Limited {
		merged = "the latest " + merged + " of those"
	}
	return fmt.Sprintf("%s: %s merged since %s", r.Repo, merged, r.Since.Format(time.DateOnly))
}

func tallies(by string, all []Tally) section {
	table := section{heading: "Findings by " + strings.ToLower(by), header: []string{by, "Fixed", "Dismissed", "Withdrawn", "Open"}}
	for _, each := range all {
		table.add(text(each.Name), count(each.Fixed), count(each.Dismissed), count(each.Withdrawn), count(each.Open))
	}
	return table
}

func (r *Record) page(format func(section) string) string {
	var parts []string
	for _, each := range r.sections() {
		if len(each.rows) > 0 {
			parts = append(parts, format(each))
		}
	}
	return strings.Join(parts, "\n")
}

// Text returns the record for a terminal.
func (r *Record) Text(term render.Terminal) string {
	return r.page(func(s section) string {
		table := term.Table(s.header, s.rows)
		if term.Width == 0 { // A table in a pipe has no header, and these need one to be understood.
			table = strings.Join(s.header, "\t") + "\n" + table
		}
		return term.Paint(render.Bold, render.Line(s.heading)) + "\n" + table
	})
}

// Markdown returns the record as tables.
func (r *Record) Markdown() string {
	return r.page(func(s section) string {
		return "## " + render.Markdown(s.heading) + "\n\n" + render.MarkdownTable(s.header, s.rows)
	})
}
