// Package render turns text into terminal output, Markdown and shell commands.
//
// Most of that text was written by strangers: titles, branch names, check
// names, comments. It must stay text, so each destination has one function
// that disarms it: [Line] and [Block] for a terminal or a log, [Markdown] and
// [Code] for a comment, [Command] for a shell.
package render

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/charmbracelet/x/ansi"
)

// Line makes text safe to print, on one line.
func Line(text string) string {
	return strings.Join(strings.Fields(Block(text)), " ")
}

// Block makes text safe to print, keeping its lines and tabs. It removes escape
// sequences, control characters and direction overrides, and breaks up what
// GitHub Actions would take for a command.
func Block(text string) string { return defuse(withoutControls(text)) }

// PlainLine is [Line] for a web page, where a workflow command is harmless and stays as it was written.
func PlainLine(text string) string {
	return strings.Join(strings.Fields(withoutControls(text)), " ")
}

func withoutControls(text string) string {
	text = strings.ToValidUTF8(text, string(unicode.ReplacementChar))
	if strings.ContainsRune(text, ansi.ESC) {
		text = ansi.Strip(text)
	}
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\n' || r == '\t':
			return r
		case isControl(r):
			return -1
		}
		return r
	}, text)
}

// isControl reports whether a terminal would act on a character instead of showing it.
func isControl(r rune) bool {
	return unicode.IsControl(r) || r > unicode.MaxLatin1 && unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}

// defuse breaks workflow commands: "::" at the start of a line, "##[" anywhere.
func defuse(text string) string {
	text = strings.ReplaceAll(text, "##[", "## [")
	if !strings.Contains(text, "::") {
		return text
	}
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		if strings.HasPrefix(strings.TrimSpace(line), "::") {
			lines[i] = strings.Replace(line, "::", ": :", 1)
		}
	}
	return strings.Join(lines, "\n")
}

// Clip shortens a line to a number of columns.
func Clip(text string, columns int) string {
	return ansi.Truncate(Line(text), columns, "…")
}

// Command joins words into a POSIX shell command, quoting those that need it.
func Command(words ...string) string {
	const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789@%+=:,./_-"
	quoted := make([]string, len(words))
	for i, word := range words {
		if quoted[i] = word; word == "" || strings.Trim(word, plain) != "" {
			quoted[i] = "'" + strings.ReplaceAll(Line(word), "'", `'\''`) + "'"
		}
	}
	return strings.Join(quoted, " ")
}

// JSON makes encoded JSON safe to print without changing what it says: it
// escapes what an encoder leaves as it is, but a terminal or Actions acts on.
func JSON(encoded string) string {
	var safe strings.Builder
	safe.Grow(len(encoded))
	for _, r := range strings.ReplaceAll(encoded, "##[", `##\u005b`) {
		if r != '\n' && isControl(r) {
			fmt.Fprintf(&safe, `\u%04x`, r)
		} else {
			safe.WriteRune(r)
		}
	}
	return safe.String()
}
