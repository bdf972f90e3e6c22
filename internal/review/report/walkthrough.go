package report

import (
	"fmt"
	"html"
	"path"
	"slices"
	"strings"

	"pullgate/internal/finding"
	"pullgate/internal/render"
	"pullgate/internal/review/walkthrough"
)

// These keep a group to one row of a table.
const (
	maxGroupFiles  = 3
	maxGroupOwners = 2
)

// Walkthrough returns the walkthrough as a comment of its own.
func (w Writer) Walkthrough() string {
	return paragraphs("## "+w.translate("Walkthrough"), w.sentence(), w.guide(), w.attribution())
}

// walkthrough returns a large change's walkthrough as a section of the report.
func (w Writer) walkthrough() string {
	if len(w.result.Walkthrough.Groups) == 0 {
		return ""
	}
	return paragraphs("### "+w.translate("Walkthrough"), w.guide())
}

// sentence returns all of a small change's walkthrough.
func (w Writer) sentence() string {
	if tour := w.result.Walkthrough; len(tour.Groups) == 0 && tour.Summary != "" {
		return paragraphs(prose(tour.Summary), w.split())
	}
	return ""
}

func (w Writer) split() string {
	return w.labelledList("This could be separate changes", mapped(w.result.Walkthrough.Split, line))
}

// guide returns a large change's walkthrough without a heading.
func (w Writer) guide() string {
	tour := w.result.Walkthrough
	if len(tour.Groups) == 0 {
		return ""
	}
	focus := mapped(tour.Focus, func(each finding.Focus) string { return code(each.Path) + ": " + line(each.Why) })
	return paragraphs(prose(tour.Summary), w.split(), w.groupTable(tour.Groups), w.allFiles(tour.Groups),
		w.labelledList("Look hardest at", focus), w.labelledList("What was checked", mapped(tour.Checked, line)))
}

func (w Writer) labelledList(phrase string, items []string) string {
	if len(items) == 0 {
		return ""
	}
	return "**" + w.translate(phrase) + "**\n\n- " + strings.Join(items, "\n- ")
}

func (w Writer) groupTable(groups []walkthrough.Group) string {
	header, rule := []string{"#", w.translate("Read in this order"), w.translate("Files"), w.translate("Lines")}, "|--:|:--|:--|--:|"
	hasOwners := slices.ContainsFunc(groups, func(group walkthrough.Group) bool { return len(group.Owners) > 0 })
	if hasOwners {
		header, rule = append(header, w.translate("Owners")), rule+":--|"
	}
	rows := []string{tableRow(header), rule}
	for i, group := range groups {
		about := "**" + render.Markdown(render.Shorten(group.Title, maxLineBytes)) + "**"
		if group.Risk != "" {
			about += " ⚠️ " + group.Risk
		}
		if group.Note != "" {
			about += ": " + line(group.Note)
		}
		files := mapped(fileNames(group), code)
		cells := []string{fmt.Sprint(i + 1), about, render.List(files, maxGroupFiles), strings.ReplaceAll(fmt.Sprint(group.Size), " ", "&nbsp;")}
		if hasOwners {
			cells = append(cells, render.List(mapped(group.Owners, code), maxGroupOwners)) // Code does not notify them.
		}
		rows = append(rows, tableRow(cells))
	}
	return strings.Join(rows, "\n")
}

// allFiles lists each group's paths, collapsed, if the table leaves some out.
func (w Writer) allFiles(groups []walkthrough.Group) string {
	const groupBytes = 1500
	if !slices.ContainsFunc(groups, func(group walkthrough.Group) bool { return len(group.Paths) > maxGroupFiles }) {
		return ""
	}
	items := make([]string, len(groups))
	for i, group := range groups {
		paths, shown := mapped(group.Paths, code), 0
		for room := groupBytes; shown < len(paths) && room > 0; shown++ {
			room -= len(paths[shown])
		}
		items[i] = fmt.Sprintf("%d. %s", i+1, strings.Join(w.capped(paths, shown), ", "))
	}
	return paragraphs("<details>\n<summary>"+html.EscapeString(w.translate("The files of each group"))+"</summary>", strings.Join(items, "\n"), "</details>")
}

// tableRow joins cells of Markdown. A bar would end its cell even inside code, so it gets a lookalike.
func tableRow(cells []string) string {
	return "| " + strings.Join(mapped(cells, strings.NewReplacer(`\|`, "¦", "|", "¦").Replace), " | ") + " |"
}

// fileNames returns the short names of a group's files. Equal names keep their folder.
func fileNames(group walkthrough.Group) []string {
	uses := map[string]int{}
	for _, file := range group.Paths {
		uses[path.Base(file)]++
	}
	return mapped(group.Paths, func(file string) string {
		if name := path.Base(file); uses[name] == 1 {
			return name
		}
		return path.Join(path.Base(path.Dir(file)), path.Base(file))
	})
}

func code(text string) string { return render.Code(render.Shorten(text, maxLineBytes/2)) }

func (s *terminalReport) walkthrough(tour walkthrough.Walkthrough) {
	if tour.Summary != "" {
		s.WriteString(s.term.Hang("", render.Line(tour.Summary)))
	}
	s.list("This could be separate changes", tour.Split)
	if len(tour.Groups) == 0 {
		return
	}
	s.heading("Read in this order")
	for i, group := range tour.Groups {
		facts := slices.DeleteFunc([]string{render.Count(len(group.Paths), "file"), fmt.Sprint(group.Size), group.Risk, render.List(group.Owners, maxGroupOwners)}, isEmpty)
		s.WriteString(s.term.Hang(fmt.Sprintf("  %d. ", i+1), render.Line(group.Title)+" "+s.term.Paint(render.Faint, "("+render.Line(strings.Join(facts, ", "))+")")))
		if group.Note != "" {
			s.WriteString(s.term.Hang("     ", render.Line(group.Note)))
		}
	}
	s.list("Look hardest at", mapped(tour.Focus, func(each finding.Focus) string { return each.Path + ": " + each.Why }))
	s.list("What was checked", tour.Checked)
}
