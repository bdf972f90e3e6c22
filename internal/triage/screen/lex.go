package screen

import (
	"strings"
	"unicode/utf8"

	"github.com/alecthomas/chroma/v2"
)

// A token is a piece of a file, with the white space that precedes it.
type token struct {
	kind      chroma.TokenType
	gap, text string
	line      int
}

// lex splits a file into tokens, the last of which is empty and holds the
// final gap. Comments on successive lines are one token, so that they can be
// wrapped anew. It reports false if it is unsure of any part of the file.
func lex(text string, lang language) ([]token, bool) {
	if !utf8.ValidString(text) || strings.Contains(text, "\x00") || hasLongLine(text) {
		return nil, false
	}
	// This end mark matches only in the outermost state, so it is missing if a string was left open.
	text += "\n\x00"
	next, err := lang.lexer().Tokenise(&chroma.TokeniseOptions{State: "root"}, text)
	if err != nil {
		return nil, false
	}
	var tokens []token
	var lastStart, lastEnd, offset int
	line := 1
	for piece := next(); piece != chroma.EOF && piece.Type != asUncertain; piece = next() {
		start, gap := offset, text[lastEnd:offset]
		offset += len(piece.Value)
		switch {
		case piece.Type == asEnd:
			return append(tokens, token{kind: asEnd, gap: strings.TrimSuffix(gap, "\n"), line: max(1, line-2)}), true
		case piece.Type == asSpace:
		case piece.Type == asMore, piece.Type == asComment && continuesComment(tokens, gap):
			tokens[len(tokens)-1].text, lastEnd = text[lastStart:offset], offset
		default:
			tokens = append(tokens, token{kind: piece.Type, gap: gap, text: piece.Value, line: line})
			lastStart, lastEnd = start, offset
		}
		line += strings.Count(piece.Value, "\n")
	}
	return nil, false
}

// hasLongLine detects minified or generated text, on which some rules are slow.
func hasLongLine(text string) bool {
	const longest = 10_000
	for line := range strings.Lines(text) {
		if len(line) > longest {
			return true
		}
	}
	return false
}

func continuesComment(tokens []token, gap string) bool {
	return len(tokens) > 0 && tokens[len(tokens)-1].kind == asComment && strings.Count(gap, "\n") == 1
}
