package finding

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"pullgate/internal/diff"
)

// FileLines holds lines of one file, indexed so that a quotation is found whatever its white
// space.
type FileLines struct {
	path  string
	lines []diff.Line
	// old says that the lines are from before the change.
	old bool
	// stripped is the text without white space, and starts where each line begins in it, and the last ends.
	stripped string
	starts   []int
	// sites tells equal lines apart. copies holds the indexes of the lines by their
	// stripped code, and bySite the first index for each pair of code and site.
	sites  []string
	copies map[string][]int
	bySite map[[2]string]int
}

// NewFileLines indexes lines of a file as it is after a change. They need not be all of it.
func NewFileLines(path string, lines []diff.Line) *FileLines { return indexLines(path, lines, false) }

func indexLines(path string, lines []diff.Line, old bool) *FileLines {
	side := &FileLines{path: path, lines: lines, old: old}
	var text strings.Builder
	for i, line := range lines {
		// No quotation matches across lines that are not shown.
		if i > 0 && side.number(i) != side.number(i-1)+1 {
			text.WriteByte(0)
		}
		side.starts = append(side.starts, text.Len())
		text.WriteString(stripSpace(line.Text))
	}
	side.stripped, side.starts = text.String(), append(side.starts, text.Len())
	return side
}

// Place puts a finding on the line with an index, and gives it its id.
// Unless the finding has a quotation, that is the line.
func (p *FileLines) Place(index int, found Finding) Finding {
	const longest = 300
	if found.Quote == "" {
		line := strings.TrimSpace(p.lines[index].Text)
		found.Quote = strings.ToValidUTF8(line[:min(len(line), longest)], "")
	}
	return p.place(match{first: index, last: index}, found)
}

func (p *FileLines) place(at match, found Finding) Finding {
	found = p.move(at, found)
	found.ID = newID(p.path, p.old, p.code(at.first, at.last), found.Lens, p.site(at)).String()
	return found
}

func (p *FileLines) move(at match, found Finding) Finding {
	found.Path, found.Removed, found.Line, found.EndLine = p.path, p.old, p.number(at.first), 0
	if at.last > at.first {
		found.EndLine = p.number(at.last)
	}
	return found
}

func (p *FileLines) number(index int) int {
	if p.old {
		return p.lines[index].Old
	}
	return p.lines[index].New
}

func (p *FileLines) code(first, last int) string {
	return strings.TrimSuffix(p.stripped[p.starts[first]:p.starts[last+1]], "\x00")
}

// site tells code from its copies in the file, and is "" if there are none.
func (p *FileLines) site(at match) string {
	p.indexSites()
	if len(p.copies[p.code(at.first, at.first)]) < 2 || at.last > at.first && strings.Count(p.stripped, p.code(at.first, at.last)) < 2 {
		return ""
	}
	return p.siteOf(at.first)
}

func (p *FileLines) siteOf(index int) string {
	p.indexSites()
	return digest(siteDigits, p.sites[index])
}

// indexSites names each line after the blocks that enclose it, and numbers the lines that
// still share a name. So repairing one function does not change the id of the same mistake in
// the next.
func (p *FileLines) indexSites() {
	if p.sites != nil {
		return
	}
	type block struct {
		indent int
		name   string
	}
	p.sites, p.copies = make([]string, len(p.lines)), map[string][]int{}
	open, seen := []block{{indent: -1}}, map[string]int{}
	for i, line := range p.lines {
		code, indent := p.code(i, i), len(indentOf(line.Text))
		p.copies[code] = append(p.copies[code], i)
		if code == "" || code == "{" {
			continue
		}
		for open[len(open)-1].indent >= indent {
			open = open[:len(open)-1]
		}
		name := digest(16, open[len(open)-1].name, code)
		seen[name]++
		p.sites[i] = name + strconv.Itoa(seen[name])
		open = append(open, block{indent, name})
	}
}

// A match is where a quotation lies in a file.
type match struct {
	// first and last are indexes of lines.
	first, last int
	// whole says that it covers its lines entirely, and changed that the change touched one.
	whole, changed bool
}

// find returns the matches of a quotation. On the old side each must include a removed line.
func (p *FileLines) find(quote string) []match {
	needle := stripSpace(quote)
	if needle == "" || strings.Contains(needle, "\x00") {
		return nil
	}
	var matches []match
	for end := 0; ; {
		offset := strings.Index(p.stripped[end:], needle)
		if offset < 0 {
			return matches
		}
		start := end + offset
		end = start + len(needle)
		at := match{first: p.indexAt(start), last: p.indexAt(end - 1)}
		at.whole = len(p.code(at.first, at.last)) == len(needle)
		at.changed = slices.ContainsFunc(p.lines[at.first:at.last+1], func(line diff.Line) bool { return line.Op != diff.Context })
		if (at.changed || !p.old) && (at.whole || !p.splitsWord(at.first, start) && !p.splitsWord(at.last, end)) {
			matches = append(matches, at)
		}
	}
}

// locate finds the code of an earlier finding: the copy at its site if it has
// one, and otherwise the nearest to its line.
func (p *FileLines) locate(earlier Finding) (match, bool) {
	site := parseID(earlier.ID).site
	if at, ok := p.lookUp(earlier, site); ok {
		return at, true
	}
	matches := p.find(earlier.Quote)
	if i := slices.IndexFunc(matches, func(each match) bool { return site != "" && p.siteOf(each.first) == site }); i >= 0 {
		return matches[i], true
	} else if len(matches) == 0 {
		return match{}, false
	}
	return p.pick(matches, earlier.Line), true
}

// lookUp is the fast path of locate, for a quotation of whole lines. It does not scan the file.
func (p *FileLines) lookUp(earlier Finding, site string) (match, bool) {
	p.indexSites()
	firstLine, _, _ := strings.Cut(earlier.Quote, "\n")
	code, needle := stripSpace(firstLine), stripSpace(earlier.Quote)
	copies := p.copies[code]
	if p.old || code == "" || len(copies) == 0 {
		return match{}, false
	}
	first, found := p.copyAt(code, site)
	if !found {
		next, _ := slices.BinarySearchFunc(copies, earlier.Line, func(index, line int) int { return p.number(index) - line })
		above, below := copies[max(next-1, 0)], copies[min(next, len(copies)-1)]
		if first = below; earlier.Line-p.number(above) <= p.number(below)-earlier.Line {
			first = above
		}
	}
	if !strings.HasPrefix(p.stripped[p.starts[first]:], needle) {
		return match{}, false
	}
	at := match{first: first, last: p.indexAt(p.starts[first] + len(needle) - 1), whole: true}
	return at, len(p.code(at.first, at.last)) == len(needle)
}

// copyAt returns the index of the line that has some code at a site.
func (p *FileLines) copyAt(code, site string) (index int, found bool) {
	if p.bySite == nil && site != "" {
		p.bySite = map[[2]string]int{}
		for i := range slices.Backward(p.lines) {
			p.bySite[[2]string{p.code(i, i), p.siteOf(i)}] = i
		}
	}
	index, found = p.bySite[[2]string{code, site}]
	return index, found
}

func (p *FileLines) indexAt(offset int) int {
	next, _ := slices.BinarySearch(p.starts, offset+1)
	return next - 1
}

// splitsWord reports whether an offset lies inside a name or a number: "limit = 1" is not in "limit = 10".
func (p *FileLines) splitsWord(index, offset int) bool {
	// A longer line is minified or prose, where this would cost too much for each match.
	const longest = 300
	text, left := p.lines[index].Text, offset-p.starts[index]
	if len(text) > longest {
		return false
	}
	previous := ' '
	for _, r := range text {
		if left <= 0 {
			return isWordPart(previous) && isWordPart(r)
		}
		if previous = r; !isBlank(r) {
			left -= utf8.RuneLen(r)
		}
	}
	return false
}

// pick chooses among matches: by the line that was named, and with none, a changed one.
func (p *FileLines) pick(matches []match, line int) match {
	const nearby = 3
	distance := func(at match) int {
		if line <= 0 {
			return 0
		}
		return max(p.number(at.first)-line, line-p.number(at.last), 0)
	}
	return slices.MinFunc(matches, func(a, b match) int {
		if line <= 0 {
			return cmp.Or(prefer(a.changed, b.changed), prefer(a.whole, b.whole))
		}
		return cmp.Or(
			cmp.Compare(min(distance(a), nearby+1), min(distance(b), nearby+1)),
			prefer(a.whole, b.whole), cmp.Compare(distance(a), distance(b)), prefer(a.changed, b.changed))
	})
}

// text returns the matched lines as the file has them, less the indentation that they share.
func (p *FileLines) text(at match) string {
	lines := p.lines[at.first : at.last+1]
	shared := indentOf(lines[0].Text)
	for _, line := range lines {
		for strings.TrimSpace(line.Text) != "" && !strings.HasPrefix(line.Text, shared) {
			shared = shared[:len(shared)-1]
		}
	}
	texts := make([]string, len(lines))
	for i, line := range lines {
		texts[i] = strings.TrimRightFunc(strings.TrimPrefix(line.Text, shared), isBlank)
	}
	return strings.Join(texts, "\n")
}

// prefer orders true before false.
func prefer(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	}
	return 1
}

func stripSpace(text string) string {
	return strings.Map(func(r rune) rune {
		if isBlank(r) {
			return -1
		}
		return r
	}, text)
}

func isBlank(r rune) bool { return unicode.IsSpace(r) || r == '\uFEFF' }

func isWordPart(r rune) bool {
	return r == '_' || r < utf8.RuneSelf && (unicode.IsLetter(r) || unicode.IsDigit(r))
}

func indentOf(line string) string { return line[:len(line)-len(strings.TrimLeft(line, " \t"))] }
