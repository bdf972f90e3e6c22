package render

import (
	"strings"

	"github.com/cli/go-gh/v2/pkg/tableprinter"
)

// A Cell is one field of a table. Its text need not be safe.
type Cell struct {
	Text  string
	Style Style
	URL   string
	// Whole keeps the cell from being shortened to fit.
	Whole bool
}

// Table returns aligned columns on a terminal, and tab-separated fields with no
// header anywhere else.
func (t Terminal) Table(header []string, rows [][]Cell) string {
	var out strings.Builder
	table := tableprinter.New(&out, t.Width > 0, t.Width)
	table.AddHeader(header, tableprinter.WithColor(func(text string) string { return t.Paint(Faint, text) }))
	for _, row := range rows {
		for _, cell := range row {
			paint := tableprinter.WithColor(func(text string) string { return t.Link(t.Paint(cell.Style, text), cell.URL) })
			if cell.Whole {
				table.AddField(Line(cell.Text), paint, tableprinter.WithTruncate(nil))
			} else {
				table.AddField(Line(cell.Text), paint, tableprinter.WithTruncate(func(width int, text string) string { return Clip(text, width) }))
			}
		}
		table.EndRow()
	}
	_ = table.Render() // Writing to a builder cannot fail.
	return out.String()
}

// MarkdownTable returns the same table in Markdown.
func MarkdownTable(header []string, rows [][]Cell) string {
	var table strings.Builder
	table.WriteString("| " + strings.Join(header, " | ") + " |\n" + strings.Repeat("|---", len(header)) + "|\n")
	for _, row := range rows {
		for _, cell := range row {
			table.WriteString("| " + Link(cell.Text, cell.URL) + " ")
		}
		table.WriteString("|\n")
	}
	return table.String()
}
