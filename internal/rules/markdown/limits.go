package markdown

import (
	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/parser"
	"github.com/yuin/goldmark/v2/text"
)

// Parsing takes quadratic time on some texts that only an attacker writes.
// What lies beyond these limits is left unread, so it never counts.
const (
	// maxDepth bounds the tree; a level of a list takes two.
	maxDepth = 40
	// maxOpeners bounds the brackets and backticks that open something in one paragraph.
	maxOpeners = 1000
	// maxURL bounds an address, which a reference can repeat many times over.
	maxURL = 2048
)

// depthLimit drops the rest of a line that nests too deeply.
type depthLimit struct{}

func (depthLimit) Trigger() []byte { return []byte(">-+*0123456789") }

func (depthLimit) Open(parent ast.Node, reader text.Reader, _ parser.Context) (ast.Node, parser.State) {
	depth := 0
	for node := parent; node != nil; node = node.Parent() {
		depth++
	}
	// A list that has opened must get its item.
	if _, inList := parent.(*ast.List); inList || depth < maxDepth {
		return nil, parser.NoChildren
	}
	reader.AdvanceToEOL()
	return ast.NewThematicBreak(), parser.NoChildren
}

func (depthLimit) Continue(ast.Node, text.Reader, parser.Context) parser.State { return parser.Close }
func (depthLimit) Close(ast.Node, text.Reader, parser.Context)                 {}
func (depthLimit) CanInterruptParagraph() bool                                 { return true }
func (depthLimit) CanAcceptIndentedLine() bool                                 { return false }

// openerLimit drops the rest of a paragraph that opens too many links and code spans.
type openerLimit struct {
	// key finds the counts by paragraph in the context of a parse.
	key parser.ContextKey
}

func (openerLimit) Trigger() []byte { return []byte("![`") }

func (l openerLimit) Parse(parent ast.Node, block text.Reader, context parser.Context) ast.Node {
	counts, _ := context.ComputeIfAbsent(l.key, func() any { return map[ast.Node]int{} }).(map[ast.Node]int)
	if counts[parent]++; counts[parent] <= maxOpeners {
		return nil
	}
	for line, _ := block.PeekLine(); line != nil; line, _ = block.PeekLine() {
		block.AdvanceLine()
	}
	return ast.NewCodeSpan(text.NewSingleLineValueFromString(Omitted, text.IdentityDecoder))
}

func (f *flattener) address(destination text.SingleLineValue) string {
	if len(destination.Bytes(f.source)) > maxURL {
		return ""
	}
	return destination.Value(f.source)
}
