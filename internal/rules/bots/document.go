package bots

import (
	"slices"
	"strings"
)

// A document is a comment's lines, without the blank ones.
//
// Bots interleave Markdown and HTML freely, and a Markdown parser hands back
// each HTML block as one opaque node. This reader needs less and must see
// inside them: it only tells code, HTML comments and quotations from the rest.
type document []line

// A line is one line of a comment, without its quotation marks. A line of a
// code block has only its source.
type line struct {
	source string
	// shown is the line without HTML comments.
	shown string
	// prose is shown, in lower case and with a placeholder for each code span.
	prose string
	// hidden holds its HTML comments, in lower case.
	hidden string
	code   bool
	// quoted is false in an alert such as "> [!WARNING]", which quotes nobody.
	quoted bool
}

// codeSpan stands for code in prose. It is a letter, so that it parts the
// words on either side as the code did.
const codeSpan = "ǂ"

// A reader holds what carries over from line to line.
type reader struct {
	rest string
	// fence opened the present code block, at quotation depth fenceDepth.
	fence      string
	fenceDepth int
	// closer ends the present HTML comment or code element.
	closer string
	// unclosed holds the closers that the rest is known to lack.
	unclosed []string

	inAlert, inList, inParagraph bool
}

func read(body string) document {
	doc := make(document, 0, strings.Count(body, "\n")+1)
	state := reader{rest: body}
	for state.rest != "" {
		var source string
		source, state.rest, _ = strings.Cut(state.rest, "\n")
		if next := state.line(source); next.code || next.shown != "" || next.hidden != "" {
			next.source = source
			doc = append(doc, next)
		}
	}
	return doc
}

func (r *reader) line(source string) line {
	if r.fence != "" {
		if text, depth := unquote(source, r.fenceDepth); depth == r.fenceDepth {
			if text = strings.TrimSpace(text); strings.HasPrefix(text, r.fence) && strings.Trim(text, r.fence[:1]) == "" {
				r.fence = ""
			}
			return line{code: true}
		}
		r.fence = ""
	}
	indented, depth := unquote(source, len(source))
	text := strings.TrimSpace(indented)
	r.inAlert = depth > 0 && (r.inAlert || strings.HasPrefix(text, "[!"))
	if text == "" {
		r.inParagraph = false
		return line{}
	}
	if r.closer == "" && r.startsCode(indented, text, depth) {
		return line{code: true}
	}
	r.inParagraph = true
	next := r.inline(text)
	next.quoted = depth > 1 || depth == 1 && !r.inAlert
	return next
}

// startsCode reports whether a line opens a fence or is indented code.
func (r *reader) startsCode(indented, text string, depth int) bool {
	item := withoutBullet(text)
	if strings.HasPrefix(item, "```") || strings.HasPrefix(item, "~~~") {
		info := strings.TrimLeft(item, item[:1])
		if item[0] == '~' || !strings.Contains(info, "`") {
			r.fence, r.fenceDepth = item[:len(item)-len(info)], depth
			return true
		}
	}
	if strings.HasPrefix(indented, "    ") || indented[0] == '\t' {
		return !r.inParagraph && !r.inList && text[0] != '<'
	}
	r.inList = item != text || r.inList && indented[0] == ' '
	return false
}

// inline parts a line's prose from its code spans and HTML comments.
func (r *reader) inline(text string) line {
	if r.closer == "" && !strings.ContainsAny(text, "`<") {
		return line{shown: text, prose: strings.ToLower(text)}
	}
	var shown, prose, hidden strings.Builder
	shown.Grow(len(text))
	prose.Grow(len(text))
	for text != "" {
		length, kind := r.span(text)
		switch kind {
		case commentKind:
			hidden.WriteString(text[:length])
		case codeKind:
			shown.WriteString(text[:length])
			prose.WriteString(codeSpan)
		case proseKind:
			shown.WriteString(text[:length])
			prose.WriteString(text[:length])
		}
		text = text[length:]
	}
	return line{
		shown:  strings.TrimSpace(shown.String()),
		prose:  strings.ToLower(strings.TrimSpace(prose.String())),
		hidden: strings.ToLower(hidden.String()),
	}
}

type spanKind int

const (
	proseKind spanKind = iota
	codeKind
	commentKind
)

// span measures the stretch of one kind that text starts with.
func (r *reader) span(text string) (length int, kind spanKind) {
	if r.closer == "" {
		r.closer = r.closerOf(text)
	}
	if r.closer != "" {
		length, kind = len(text), codeKind
		if r.closer == "-->" {
			kind = commentKind
		}
		if end := strings.Index(text, r.closer); end >= 0 {
			length, r.closer = end+len(r.closer), ""
		}
		return length, kind
	}
	if inside := strings.TrimLeft(text, "`"); inside != text {
		ticks := text[:len(text)-len(inside)]
		if end := strings.Index(inside, ticks); end >= 0 {
			return end + 2*len(ticks), codeKind
		}
		// Giving up on the line keeps stray backticks from costing a search each.
		return len(text), proseKind
	}
	if next := strings.IndexAny(text[1:], "`<"); next >= 0 {
		return next + 1, proseKind
	}
	return len(text), proseKind
}

// closerOf returns what ends the HTML comment or code element that text starts
// with. One that is never closed hides nothing.
func (r *reader) closerOf(text string) string {
	for _, pair := range [...][2]string{{"<!--", "-->"}, {"<code>", "</code>"}, {"<pre>", "</pre>"}, {"<pre ", "</pre>"}} {
		opener, closer := pair[0], pair[1]
		if !strings.HasPrefix(text, opener) || slices.Contains(r.unclosed, closer) {
			continue
		}
		if strings.Contains(text, closer) || strings.Contains(r.rest, closer) {
			return closer
		}
		r.unclosed = append(r.unclosed, closer)
	}
	return ""
}

// unquote removes up to limit quotation marks.
func unquote(source string, limit int) (text string, depth int) {
	for text = source; depth < limit; depth++ {
		inner, ok := strings.CutPrefix(strings.TrimLeft(text, " "), ">")
		if !ok {
			break
		}
		text = strings.TrimPrefix(inner, " ")
	}
	return text, depth
}

func withoutBullet(text string) string {
	marker, item, _ := strings.Cut(text, " ")
	number := strings.TrimLeft(marker, "0123456789")
	if marker == "-" || marker == "*" || marker == "+" || number != marker && (number == "." || number == ")") {
		return strings.TrimSpace(item)
	}
	return text
}

// mentions reports whether one of the phrases occurs outside code.
func (d document) mentions(phrases []string) bool { return d.indexOf(phrases) >= 0 }

// indexOf returns the first line that mentions one of the phrases, or -1.
func (d document) indexOf(phrases []string) int {
	phrases = lowered(phrases)
	return slices.IndexFunc(d, func(each line) bool { return each.mentions(phrases) })
}

// mentions takes its phrases in lower case.
func (l line) mentions(phrases []string) bool {
	return slices.ContainsFunc(phrases, func(phrase string) bool {
		return phrase != "" && (strings.Contains(l.prose, phrase) || strings.Contains(l.hidden, phrase))
	})
}

func lowered(phrases []string) []string {
	lower := make([]string, len(phrases))
	for index, phrase := range phrases {
		lower[index] = strings.ToLower(phrase)
	}
	return lower
}

// startsWith reports whether the first words are one of the phrases.
func (d document) startsWith(phrases []string) bool {
	opening := d.opening()
	return len(opening) > 0 && slices.ContainsFunc(phrases, func(phrase string) bool {
		phrase = fromFirstWord(plain(strings.ToLower(phrase)))
		return phrase != "" && strings.HasPrefix(opening[0], phrase)
	})
}

// opening returns the plain words of the leading titles and of the line after
// them, which is where a comment says what kind of comment it is.
func (d document) opening() []string {
	const most = 3
	var opening []string
	for _, each := range d {
		if each.code || len(opening) == most {
			break
		}
		words := fromFirstWord(plain(clip(each.prose)))
		if words == "" {
			continue
		}
		if opening = append(opening, words); !each.isTitle() {
			break
		}
	}
	return opening
}

func (l line) isHeading() bool {
	return strings.HasPrefix(l.prose, "#") || strings.HasPrefix(l.prose, "<h") && !strings.HasPrefix(l.prose, "<hr")
}

func (l line) isTitle() bool {
	return l.isHeading() || strings.Contains(l.prose, "<summary>") ||
		strings.HasPrefix(l.prose, "**") && strings.HasSuffix(l.prose, "**")
}

// depthAfter returns how many <details> elements are open after the line.
func (l line) depthAfter(before int) int {
	return max(0, before+strings.Count(l.prose, "<details")-strings.Count(l.prose, "</details>"))
}
