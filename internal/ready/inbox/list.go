package inbox

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"pullgate/internal/ready"
	"pullgate/internal/render"
)

// An Item is a pull request that waits on the inbox's owner, or one that could not be read and so may.
type Item struct {
	Row      ready.Row
	Turn     Turn
	Priority Priority
}

// A List is one person's inbox. Its JSON is an array of ready's results.
type List struct {
	// Owner is the person's login.
	Owner string
	Items []Item
	// Gaps say why something may be missing.
	Gaps []string
	Now  time.Time
}

// Sort puts the most urgent first, and what could not be read last.
func (l *List) Sort() {
	slices.SortFunc(l.Items, func(a, b Item) int {
		return cmp.Or(lastIf(a.Row.Err != nil, b.Row.Err != nil), Compare(a.Priority, b.Priority, a.Turn.Since, b.Turn.Since),
			strings.Compare(a.Row.Pull.Repo.String(), b.Row.Pull.Repo.String()), a.Row.Pull.Number-b.Row.Pull.Number)
	})
}

// Complete reports whether everything that might wait on the owner was read.
func (l *List) Complete() bool {
	return len(l.Gaps) == 0 && !slices.ContainsFunc(l.Items, func(item Item) bool { return item.Row.Err != nil })
}

// MarshalJSON keeps the list's order.
func (l *List) MarshalJSON() ([]byte, error) {
	rows := make([]ready.Row, len(l.Items))
	for i, item := range l.Items {
		rows[i] = item.Row
	}
	return json.Marshal(rows)
}

func (i Item) name() string { return fmt.Sprintf("%s#%d", i.Row.Pull.Repo, i.Row.Pull.Number) }

func (l *List) waited(item Item) string {
	if item.Turn.Since.IsZero() {
		return "?"
	}
	return render.Span(l.Now.Sub(item.Turn.Since))
}

func (l *List) cells() (rows [][]render.Cell) {
	for _, item := range l.Items {
		if result := item.Row.Result; item.Row.Err == nil {
			rows = append(rows, []render.Cell{
				{Text: item.name(), URL: result.URL}, {Text: result.Author}, {Text: l.waited(item)}, {Text: item.Turn.Step}, {Text: result.Title}, {Text: item.Priority.Label},
			})
		} else {
			rows = append(rows, []render.Cell{{Text: item.name()}, {}, {Text: "?"}, {Text: item.Row.Err.Error()}, {}, {}})
		}
	}
	return rows
}

func header() []string { return []string{"PR", "AUTHOR", "WAITED", "NEXT STEP", "TITLE", "PRIORITY"} }

// Markdown returns the list as a table.
func (l *List) Markdown() string { return render.MarkdownTable(header(), l.cells()) }

// Text gives each pull request two lines on a terminal, where six columns would not fit, and one line anywhere else.
func (l *List) Text(term render.Terminal) string {
	if len(l.Items) == 0 {
		return ""
	} else if term.Width == 0 {
		return term.Table(header(), l.cells())
	}
	var page strings.Builder
	for _, item := range l.Items {
		page.WriteString(l.lines(term, item))
	}
	return page.String() + "\n" + term.Hang("", l.tally())
}

func (l *List) lines(term render.Terminal, item Item) string {
	const indent = "       "
	head := fmt.Sprintf("%5s  ", l.waited(item))
	name, result := term.Paint(render.Bold, render.Line(item.name())), item.Row.Result
	if item.Row.Err != nil {
		return term.Cut(head+name, 0) + "\n" + term.Hang(indent, render.Line(item.Row.Err.Error()))
	}
	head += term.Link(name, result.URL) + "  "
	if item.Priority.Label != "" {
		head += term.Paint(render.Bad, "["+render.Clip(render.Line(item.Priority.Label), 20)+"]") + " "
	}
	style := map[ready.Who]render.Style{ready.Author: render.Caution, ready.Reviewer: render.Accent, ready.Maintainer: render.Good}[item.Turn.Role]
	byline := " · by " + render.Line(result.Author)
	step := term.Cut(render.Line(item.Turn.Step), len(indent)+len([]rune(byline)))
	return term.Cut(head+render.Line(result.Title), 0) + "\n" + indent + term.Paint(style, step) + term.Paint(render.Faint, byline) + "\n"
}

func (l *List) tally() string {
	counts := map[ready.Who]int{}
	for _, item := range l.Items {
		counts[item.Turn.Role]++
	}
	var parts []string
	for _, kind := range []struct {
		role ready.Who
		what string
	}{{ready.Reviewer, "to review"}, {ready.Author, "to work on"}, {ready.Maintainer, "to merge"}, {"", "unread"}} {
		if counts[kind.role] > 0 {
			parts = append(parts, render.Number(counts[kind.role])+" "+kind.what)
		}
	}
	return render.Line(l.Owner) + ": " + strings.Join(parts, ", ")
}
