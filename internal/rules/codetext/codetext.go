// Package codetext lets a regular expression tell code from comments and strings.
//
// It blanks them out and keeps every offset. It is no parser: it knows each
// language's delimiters only, copes with a piece of a file, and takes a quote
// that is not closed on its line for code.
package codetext

import (
	"path"
	"slices"
	"strings"
)

// A Text is a file in two views, both as long as the file, with its line feeds.
type Text struct {
	// Uncommented has spaces in place of comments.
	Uncommented string
	// Code has them in place of the strings' contents, too.
	Code string
}

// syntax is a language's delimiters.
type syntax struct {
	lineComments []string
	// blockComment is the opener and the closer, if there are any.
	blockComment []string
	// long strings may span lines, and short ones may not.
	long, short []string
	// raw is the delimiter inside which a backslash means nothing.
	raw string
}

func syntaxOf(file string) syntax {
	slashes, stars, quotes := []string{"//"}, []string{"/*", "*/"}, []string{`"`, `'`}
	triple := []string{`"""`, `'''`}
	switch strings.ToLower(path.Ext(file)) {
	case ".sql", ".psql", ".pgsql", ".cql", ".ddl":
		return syntax{lineComments: []string{"--", "# "}, blockComment: stars, long: []string{`'`}, raw: `'`}
	case ".py", ".rb", ".ex", ".exs", ".cr", ".sh", ".bats":
		return syntax{lineComments: []string{"#"}, blockComment: []string{"=begin", "\n=end"}, long: triple, short: quotes}
	case ".yml", ".yaml":
		return syntax{lineComments: []string{"#"}, short: quotes}
	case ".xml":
		return syntax{blockComment: []string{"<!--", "-->"}}
	case ".go":
		return syntax{lineComments: slashes, blockComment: stars, long: []string{"`"}, short: quotes, raw: "`"}
	case ".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts":
		return syntax{lineComments: slashes, blockComment: stars, long: []string{"`"}, short: quotes}
	case ".rs":
		return syntax{lineComments: slashes, blockComment: stars, long: []string{`"`}, short: []string{`'`}}
	case ".php":
		return syntax{lineComments: []string{"//", "# "}, blockComment: stars, long: quotes}
	}
	return syntax{lineComments: slashes, blockComment: stars, long: triple, short: quotes}
}

// Of reads a text in the language of a file's name.
func Of(file, text string) Text {
	language := syntaxOf(file)
	uncommented, code := []byte(text), []byte(text)
	for at := 0; at < len(text); {
		if !strings.ContainsRune("/-#=<\"'`", rune(text[at])) {
			at++
		} else if length := language.comment(text[at:]); length > 0 {
			Blank(uncommented[at : at+length])
			Blank(code[at : at+length])
			at += length
		} else if quote, length := language.literal(text[at:]); quote > 0 {
			Blank(code[at+quote : at+quote+length])
			at += 2*quote + length
		} else {
			at++
		}
	}
	return Text{Uncommented: string(uncommented), Code: string(code)}
}

// Blank overwrites everything but line feeds with spaces.
func Blank(text []byte) {
	for i, each := range text {
		if each != '\n' {
			text[i] = ' '
		}
	}
}

// comment returns the length of the comment that text starts with, or 0.
func (s syntax) comment(text string) int {
	if slices.ContainsFunc(s.lineComments, func(opener string) bool { return strings.HasPrefix(text, opener) }) {
		line, _, _ := strings.Cut(text, "\n")
		return len(line)
	}
	if s.blockComment == nil || !strings.HasPrefix(text, s.blockComment[0]) {
		return 0
	}
	_, rest, _ := strings.Cut(text[len(s.blockComment[0]):], s.blockComment[1])
	return len(text) - len(rest)
}

// literal returns the lengths of the delimiter and the contents of the string that text starts with, or 0.
func (s syntax) literal(text string) (quote, length int) {
	opens := func(delimiter string) bool { return strings.HasPrefix(text, delimiter) }
	if i := slices.IndexFunc(s.long, opens); i >= 0 {
		length, _ = s.contents(text, s.long[i], true)
		return len(s.long[i]), length
	}
	if i := slices.IndexFunc(s.short, opens); i >= 0 {
		if length, closed := s.contents(text, s.short[i], false); closed {
			return len(s.short[i]), length
		}
	}
	return 0, 0
}

func (s syntax) contents(text, delimiter string, long bool) (length int, closed bool) {
	// The limit on a short string keeps a line full of stray quotes from costing its square.
	const longestShort = 2000
	body := text[len(delimiter):]
	for at := 0; at < len(body) && (long || body[at] != '\n' && at < longestShort); at++ {
		if strings.HasPrefix(body[at:], delimiter) {
			return at, true
		}
		if body[at] == '\\' && delimiter != s.raw {
			at++
		}
	}
	return len(body), false
}

// Indent returns how many spaces and tabs a line starts with.
func Indent(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }
