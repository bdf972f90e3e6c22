package markdown

import (
	"strings"
	"sync"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/extension"
	"github.com/yuin/goldmark/v2/parser"
	"github.com/yuin/goldmark/v2/util"
)

var sharedParser = sync.OnceValue(func() parser.Parser {
	return parser.New(
		parser.WithExtensions(extension.NewTaskListItemParser()),
		parser.WithBlockParsers(util.Prioritized[parser.BlockParser](depthLimit{}, 0)),
		parser.WithInlineParsers(util.Prioritized[parser.InlineParser](openerLimit{parser.NewContextKey()}, 0)),
	)
})

// Parse returns a text's blocks in reading order.
func Parse(body string) []Block {
	body = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(strings.TrimPrefix(body, "\uFEFF"))
	flat := &flattener{source: []byte(body)}
	flat.children(sharedParser().Parse(flat.source))
	return flat.blocks
}

// A flattener turns a tree into blocks.
type flattener struct {
	source []byte
	blocks []Block
	// block and span are being written, and text is that span's so far.
	block Block
	span  Span
	text  strings.Builder

	// What is open at this point. HTML opens it in one node and closes it in another.
	quotes, htmlQuotes, codes int
	link                      string
	inComment                 bool
}

func (f *flattener) children(parent ast.Node) {
	for child := range parent.Children() {
		f.visit(child)
	}
}

func (f *flattener) visit(node ast.Node) {
	switch node := node.(type) {
	case *ast.Blockquote:
		f.quotes++
		f.children(node)
		f.quotes--
	case *ast.Heading:
		f.block = Block{Kind: Heading, Level: node.Level, Underlined: node.HeadingKind == ast.HeadingKindSetext}
		f.children(node)
		f.endBlock()
	case *ast.Paragraph:
		f.block = paragraph(node)
		f.children(node)
		f.endBlock()
	case *ast.CodeBlock:
		f.write(Span{Kind: Code, Text: node.Value.Str(f.source)})
		f.endBlock()
	case *ast.HTMLBlock:
		f.html(node.Value.Str(f.source))
		f.endBlock()
	case *ast.RawHTML:
		f.html(node.Value.Str(f.source))
	case *ast.Text:
		f.words(node.Value.Value(f.source))
		if node.SoftLineBreak() || node.HardLineBreak() {
			f.words("\n")
		}
	case *ast.CodeSpan:
		f.write(Span{Kind: Code, Text: node.Value.Value(f.source)})
	case *ast.AutoLink:
		f.write(Span{Kind: Link, Text: node.Label.Value(f.source), URL: f.address(node.Destination)})
	case *ast.Link:
		f.link = f.address(node.Destination)
		f.words("")
		f.children(node)
		f.link = ""
	case *ast.Image:
		f.write(Span{Kind: Image, URL: f.address(node.Destination)})
	default:
		f.children(node)
	}
}

func paragraph(node *ast.Paragraph) Block {
	item, inItem := node.Parent().(*ast.ListItem)
	if !inItem || node.PreviousSibling() != nil {
		_, bold := node.FirstChild().(*ast.Strong)
		return Block{Bold: bold && node.FirstChild() == node.LastChild()}
	}
	if status, isTask := extension.TaskStatusOf(item); isTask {
		return Block{Kind: Task, Checked: status == extension.TaskStatusCompleted}
	}
	return Block{Kind: Item}
}

// words writes text as whatever is open around it.
func (f *flattener) words(text string) {
	switch {
	case f.codes > 0:
		f.write(Span{Kind: Code, Text: text})
	case f.link != "":
		f.write(Span{Kind: Link, Text: text, URL: f.link})
	default:
		f.write(Span{Text: text})
	}
}

// write joins a span to the one before it, if they are alike.
func (f *flattener) write(span Span) {
	if f.inComment {
		span = Span{Kind: Comment, Text: span.Text}
	}
	if span.Kind != f.span.Kind || span.URL != f.span.URL {
		f.endSpan()
		f.span = span
	}
	f.block.Quoted = f.block.Quoted || f.quotes+f.htmlQuotes > 0
	f.text.WriteString(span.Text)
}

func (f *flattener) endSpan() {
	if f.span.Text = f.text.String(); f.span != (Span{}) {
		f.block.Spans = append(f.block.Spans, f.span)
	}
	f.span = Span{}
	f.text.Reset()
}

func (f *flattener) endBlock() {
	if f.endSpan(); len(f.block.Spans) > 0 {
		f.blocks = append(f.blocks, f.block)
	}
	f.block, f.link = Block{}, ""
}
