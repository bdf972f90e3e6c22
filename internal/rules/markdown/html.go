package markdown

import (
	"strings"

	"golang.org/x/net/html"
)

// html reads a block of HTML, or one tag within a line.
func (f *flattener) html(source string) {
	if f.inComment {
		hidden, rest, closed := strings.Cut(source, "-->")
		f.write(Span{Kind: Comment, Text: hidden})
		source, f.inComment = rest, !closed
	}
	tokens := html.NewTokenizerFragment(strings.NewReader(source), "div")
	for tokens.Next() != html.ErrorToken {
		// A comment that is left open hides the blocks that follow too.
		raw := string(tokens.Raw())
		leftOpen := strings.HasPrefix(raw, "<!--") && !strings.HasSuffix(raw, "-->")
		switch token := tokens.Token(); token.Type {
		case html.TextToken:
			f.words(token.Data)
		case html.CommentToken:
			f.write(Span{Kind: Comment, Text: token.Data + "\n"})
			f.inComment = leftOpen
		case html.StartTagToken, html.SelfClosingTagToken:
			f.openTag(token)
		case html.EndTagToken:
			f.closeTag(token.Data)
		default:
		}
	}
}

func (f *flattener) openTag(tag html.Token) {
	switch tag.Data {
	case "a":
		f.link = attribute(tag, "href")
	case "img", "video":
		f.write(Span{Kind: Image, URL: attribute(tag, "src")})
	case "code", "pre", "tt", "samp":
		f.codes++
	case "blockquote":
		f.endBlock()
		f.htmlQuotes++
	case "h1", "h2", "h3", "h4", "h5", "h6":
		f.endBlock()
		f.block = Block{Kind: Heading, Level: int(tag.Data[1] - '0')}
	case "br", "p", "div", "li", "tr", "summary":
		f.words("\n")
	case "td", "th":
		f.words(" | ")
	}
}

func (f *flattener) closeTag(name string) {
	switch name {
	case "a":
		f.link = ""
	case "code", "pre", "tt", "samp":
		f.codes = max(f.codes-1, 0)
	case "blockquote":
		f.endBlock()
		f.htmlQuotes = max(f.htmlQuotes-1, 0)
	case "h1", "h2", "h3", "h4", "h5", "h6":
		f.endBlock()
	case "p", "div", "summary":
		f.words("\n")
	}
}

func attribute(tag html.Token, name string) string {
	for _, attribute := range tag.Attr {
		if attribute.Key == name && len(attribute.Val) <= maxURL {
			return attribute.Val
		}
	}
	return ""
}
