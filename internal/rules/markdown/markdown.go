// Package markdown reads what people write on GitHub as its readers see it.
//
// [Parse] flattens the syntax tree, and the HTML within it, into a list of
// blocks made of spans. Code and comments are spans of their own kind, so a
// rule that looks for words never finds them in an example or in a template's
// hints. A table stays a paragraph with one line a row.
package markdown

import "strings"

// Kind is what a block is.
type Kind int

// The kinds of block.
const (
	Paragraph Kind = iota
	Heading
	// Item is the first paragraph of a list item.
	Item
	// Task is an Item with a box, which is not part of its text.
	Task
)

// A Block is a paragraph, a heading, a code block or a run of HTML.
type Block struct {
	Kind  Kind
	Spans []Span
	// Level is a Heading's, from 1 to 6.
	Level int
	// Underlined marks a Heading made by a line of dashes below it, which is
	// often a paragraph whose author meant to draw a rule.
	Underlined bool
	// Bold marks a Paragraph that is bold throughout, and may serve as a heading.
	Bold bool
	// Checked marks a ticked Task.
	Checked bool
	// Quoted marks a block inside a block quote.
	Quoted bool
}

// SpanKind is what a span is.
type SpanKind int

// The kinds of span.
const (
	Plain SpanKind = iota
	Link
	Image
	Code
	Comment
)

// A Span is a run of text without its markup. A line break is "\n".
type Span struct {
	Kind SpanKind
	Text string
	// URL is where a Link or an Image points.
	URL string
}

// Omitted stands in prose for code and images, so that the words on either
// side do not become neighbours.
const Omitted = "\uFFFC"

// Lines returns the block's visible lines, code included.
func (b Block) Lines() []string { return b.lines(func(code string) string { return code }) }

// Text returns the block's visible text on one line.
func (b Block) Text() string { return strings.Join(b.Lines(), " ") }

func (b Block) lines(showCode func(string) string) []string {
	var text strings.Builder
	for _, span := range b.Spans {
		switch span.Kind {
		case Plain, Link:
			text.WriteString(span.Text)
		case Code:
			text.WriteString(showCode(span.Text))
		case Image, Comment:
		}
	}
	var lines []string
	for line := range strings.Lines(text.String()) {
		if words := strings.Fields(line); len(words) > 0 {
			lines = append(lines, strings.Join(words, " "))
		}
	}
	return lines
}

// ProseLines returns the visible lines outside code, comments and block
// quotes, without markup. Code within a line becomes [Omitted].
func ProseLines(body string) []string {
	var lines []string
	for _, block := range Parse(body) {
		if block.Quoted {
			continue
		}
		for _, line := range block.lines(func(string) string { return Omitted }) {
			if strings.Trim(line, Omitted+" ") != "" {
				lines = append(lines, line)
			}
		}
	}
	return lines
}
