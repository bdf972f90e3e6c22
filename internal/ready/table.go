package ready

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"pullgate/internal/pr"
	"pullgate/internal/render"
)

// A Row is the result for one of several pull requests, or why there is none.
type Row struct {
	// Pull is the pull request, as far as it could be identified.
	Pull   pr.Selector
	Result *Result
	Err    error
}

// MarshalJSON gives the result itself, or an object with an "error".
func (r Row) MarshalJSON() ([]byte, error) {
	if r.Err == nil {
		return json.Marshal(r.Result)
	}
	return json.Marshal(struct {
		Schema int    `json:"schema"`
		Repo   string `json:"repo"`
		Number int    `json:"number"`
		Error  string `json:"error"`
	}{Schema, r.Pull.Repo.String(), r.Pull.Number, r.Err.Error()})
}

// rank puts first what is closest to done and needs a person: merges, then
// advice to weigh, waits on someone, repairs, and last what needs nobody.
func (r Row) rank() int {
	switch {
	case r.Err != nil:
		return 5
	case r.Result.Verdict == Merge:
		return 0
	case r.Result.Verdict == Fix:
		return 3
	case r.Result.MustAct()[0] == Nobody:
		return 4
	case r.Result.OnlyAdvice():
		return 1
	}
	return 2
}

const (
	adviceLabel = "WAIT (advice)"
	errorLabel  = "ERROR"
)

func (r Row) label() string {
	switch {
	case r.Err != nil:
		return errorLabel
	case r.Result.OnlyAdvice():
		return adviceLabel
	}
	return string(r.Result.Verdict)
}

// A Table is the rows for several pull requests. Its JSON keeps their order.
type Table []Row

func tableHeader() []string { return []string{"PR", "VERDICT", "WHO", "TITLE", "WHY"} }

// cells orders the rows by what to do first, and the oldest first within that.
func (t Table) cells() [][]render.Cell {
	rows := slices.Clone(t)
	slices.SortStableFunc(rows, func(a, b Row) int {
		return cmp.Or(cmp.Compare(a.rank(), b.rank()), cmp.Compare(a.Pull.Repo.String(), b.Pull.Repo.String()), cmp.Compare(a.Pull.Number, b.Pull.Number))
	})
	oneRepo := !slices.ContainsFunc(rows, func(row Row) bool { return !row.Pull.Repo.Is(rows[0].Pull.Repo) })
	cells := make([][]render.Cell, len(rows))
	for i, row := range rows {
		name := render.Cell{Text: fmt.Sprintf("#%d", row.Pull.Number), Whole: true}
		if row.Pull.Number == 0 {
			name.Text = "?"
		} else if !oneRepo {
			name.Text = row.Pull.Repo.String() + name.Text
		}
		if row.Err != nil {
			cells[i] = []render.Cell{name, {Text: errorLabel, Style: render.Bad, Whole: true}, {Whole: true}, {}, {Text: row.Err.Error()}}
			continue
		}
		name.URL = row.Result.URL
		cells[i] = append([]render.Cell{name}, row.resultCells()...)
	}
	return cells
}

func (r Row) resultCells() []render.Cell {
	var roles []string
	for _, who := range r.Result.MustAct() {
		roles = append(roles, string(who))
	}
	why := ""
	if deciding := r.Result.deciding(); len(deciding) > 0 {
		why = deciding[0].Summary
	}
	return []render.Cell{
		{Text: r.label(), Style: r.Result.Verdict.style(), Whole: true},
		{Text: strings.Join(roles, ",")},
		{Text: r.Result.Title},
		{Text: why, Style: render.Faint},
	}
}

// Text returns one line for each pull request.
func (t Table) Text(term render.Terminal) string {
	if len(t) == 0 {
		return ""
	}
	header, rows := tableHeader(), t.cells()
	if term.Width > 0 && term.Width < wideTerminal {
		header, rows = header[:len(header)-1], stacked(rows)
	}
	text := term.Table(header, rows)
	if term.Width > 0 {
		text += "\n" + term.Hang("", t.tally())
	}
	return text
}

// wideTerminal is the width from which a title and a reason fit side by side.
const wideTerminal = 130

// stacked puts each reason on a line of its own, under the title.
func stacked(rows [][]render.Cell) [][]render.Cell {
	var lines [][]render.Cell
	for _, row := range rows {
		title, why := len(row)-2, len(row)-1
		if row[title].Text == "" {
			lines = append(lines, append(row[:title:title], row[why]))
			continue
		}
		if lines = append(lines, row[:why]); row[why].Text != "" {
			lines = append(lines, append(make([]render.Cell, title), row[why]))
		}
	}
	return lines
}

// Markdown returns the table in Markdown.
func (t Table) Markdown() string { return render.MarkdownTable(tableHeader(), t.cells()) }

// Status sums the table up in a line.
func (t Table) Status() string {
	if len(t) == 1 && t[0].Err == nil {
		return string(t[0].Result.Verdict) + ". " + t[0].Result.Reason
	}
	return t.tally()
}

func (t Table) tally() string {
	counts := map[string]int{}
	for _, row := range t {
		counts[row.label()]++
	}
	var parts []string
	for _, label := range []string{string(Merge), adviceLabel, string(Wait), string(Fix), errorLabel} {
		if counts[label] > 0 {
			parts = append(parts, render.Number(counts[label])+" "+label)
		}
	}
	return strings.Join(parts, ", ")
}
