package bots

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

var (
	// location matches the "`12-14`:" or "`src/cart.ts:12`" before a listed finding.
	location    = pattern("^\\**`(?:([^`:]+):)?(\\d+)(?:-\\d+)?`[*:]*\\s*")
	fileTitle   = pattern("<summary>([^<>\\s]+) \\(\\d+\\)</summary>|^\\**`([^`\\s]+)`\\**(?:, line .*)?$")
	outsideDiff = pattern(`outside (?:of )?(?:the )?diff`)
	summaryKind = pattern(`\b(?:walkthrough|summary|overview|guide|comments posted|files? reviewed)\b`)
)

func withoutLocation(text string) string {
	if !strings.Contains(text, "`") {
		return text
	}
	return text[len(location().FindString(text)):]
}

// findings returns what a statement holds that no thread does.
func (a *activity) findings(said statement) []Finding {
	threadHeadlines := sync.OnceValue(a.threadHeadlines)
	repeatsThread := func(finding Finding) bool { return threadHeadlines()[finding.Headline] }
	if found, isGrouped := grouped(said); isGrouped {
		return slices.DeleteFunc(found, repeatsThread)
	}
	whole := Finding{URL: said.URL, Grade: gradeOf(said.Comment, said.doc), Headline: said.doc.headline(), Body: said.Body}
	whole.Blocking = whole.Grade.Blocking()

	items, rest := listed(said.doc, a.bot.Sections, whole.Grade.known())
	var found []Finding
	for _, item := range items {
		found = append(found, item.finding(said.URL))
	}
	if whole.Grade.known() && len(found) <= 1 {
		found = []Finding{whole}
	}
	found = slices.DeleteFunc(found, repeatsThread)
	if whole.Grade.known() {
		return found
	}

	words := wording{summary: said.isSummary(), tally: len(a.threads) > 0}
	for index, each := range rest {
		if words.blocksAt(rest, index) && !threadHeadlines()[each.headline()] {
			whole.Blocking, whole.Headline = true, cmp.Or(rest[index:].headline(), whole.Headline)
			return append(found, whole)
		}
	}
	if len(items) > 0 || said.idle != "" {
		return found
	}
	start := said.doc.indexOf(a.bot.Findings)
	if start < 0 {
		return nil
	}
	whole.Headline = cmp.Or(said.doc[start:].headline(), whole.Headline)
	return []Finding{whole}
}

// threadHeadlines returns the headlines of all its threads, settled or not.
func (a *activity) threadHeadlines() map[string]bool {
	headlines := map[string]bool{}
	for _, thread := range a.threads {
		if headline := read(thread.Opening().Body).headline(); headline != "" {
			headlines[headline] = true
		}
	}
	return headlines
}

// isSummary reports whether a statement describes the change or the review.
func (s statement) isSummary() bool {
	return slices.ContainsFunc(s.doc.opening(), summaryKind().MatchString) ||
		slices.ContainsFunc(s.doc, func(each line) bool { return each.isTitle() && summaryKind().MatchString(plain(clip(each.prose))) })
}

// An item is one graded finding in a list of them.
type item struct {
	grade Grade
	path  string
	// title is set when the finding is named before its grade.
	title string
	// depth is how many <details> elements are open around it.
	depth int
	// own is false outside the sections, where it repeats a thread.
	own   bool
	lines document
}

// listed returns the graded findings in a document's sections, or anywhere if
// it is a list throughout, and the lines whose wording is still to be judged.
func listed(doc document, sections []string, throughout bool) (items []item, rest document) {
	place := outline{sections: lowered(sections), inSection: throughout}
	inItem := false
	for _, each := range doc {
		place.enter(each)
		if next := place.itemAt(each); next.grade.known() {
			items, inItem = append(items, next), true
		} else if inItem {
			inItem = place.depth >= items[len(items)-1].depth && each.prose != "---" && !each.isHeading()
		}
		if inItem {
			last := &items[len(items)-1]
			last.lines = append(last.lines, each)
			if last.own || !last.grade.Blocking() {
				continue
			}
		}
		rest = append(rest, each)
	}
	return slices.DeleteFunc(items, func(each item) bool { return !each.own }), rest
}

// An outline follows where in a document a line stands.
type outline struct {
	sections     []string
	inSection    bool
	sectionDepth int
	depth        int
	path         string
	// title is the latest <summary>.
	title line
}

func (o *outline) enter(next line) {
	o.depth = next.depthAfter(o.depth)
	if o.depth < o.sectionDepth {
		o.inSection, o.sectionDepth, o.path = false, 0, ""
	}
	if !next.isTitle() {
		return
	}
	if !o.inSection && (outsideDiff().MatchString(clip(next.prose)) || next.mentions(o.sections)) {
		o.inSection, o.sectionDepth = true, o.depth
	}
	if file := fileTitle().FindStringSubmatch(clip(next.shown)); file != nil {
		o.path = file[1] + file[2]
	}
	if strings.Contains(next.prose, "<summary>") && !next.importance().known() {
		o.title = next
	}
}

// itemAt returns the finding that starts at a line, or one with no grade.
func (o *outline) itemAt(start line) item {
	if start.code || start.quoted && !o.inSection {
		return item{}
	}
	found := item{grade: start.grade(), path: o.path, depth: o.depth, own: o.inSection}
	if !found.grade.known() && o.inSection {
		found.grade = start.dotGrade()
	}
	if !found.grade.known() {
		if found.grade = start.importance(); found.grade.known() && strings.Contains(start.prose, "<summary>") {
			found.title = o.title.headline()
		}
	}
	return found
}

func (i item) finding(url string) Finding {
	finding := Finding{Path: i.path, URL: url, Grade: i.grade, Blocking: i.grade.Blocking(), Headline: cmp.Or(i.title, i.lines.headline())}
	if at := location().FindStringSubmatch(withoutBullet(clip(i.lines[0].shown))); at != nil {
		finding.Path = cmp.Or(at[1], i.path)
		finding.Line, _ = strconv.Atoi(at[2])
	}
	sources := make([]string, len(i.lines))
	for index, each := range i.lines {
		sources[index] = each.source
	}
	finding.Body = strings.Join(sources, "\n")
	return finding
}
