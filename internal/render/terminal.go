package render

import (
	"cmp"
	"strings"

	"github.com/charmbracelet/x/ansi"
)

// A Terminal is what the output can show. The zero Terminal is a pipe: no
// colour, no links, and lines left whole.
type Terminal struct {
	// Width is the number of columns; 0 off a terminal.
	Width int
	Color bool
}

// A Style is a way to set text apart.
type Style int

// The styles. The colours are the terminal's own, so they suit its theme.
const (
	Plain Style = iota
	Bold
	Faint
	Good
	Caution
	Bad
	Accent
)

// Paint styles text that is already safe.
func (t Terminal) Paint(style Style, text string) string {
	if !t.Color || style == Plain || text == "" {
		return text
	}
	return [...]ansi.Style{
		Bold:    ansi.NewStyle().Bold(),
		Faint:   ansi.NewStyle().Faint(),
		Good:    ansi.NewStyle().ForegroundColor(ansi.Green),
		Caution: ansi.NewStyle().ForegroundColor(ansi.Yellow),
		Bad:     ansi.NewStyle().ForegroundColor(ansi.Red),
		Accent:  ansi.NewStyle().ForegroundColor(ansi.Cyan),
	}[style].Styled(text)
}

// Link makes safe text a hyperlink where the terminal can show one.
func (t Terminal) Link(text, address string) string {
	if address = WebURL(address); !t.Color || address == "" {
		return text
	}
	return ansi.SetHyperlink(address) + text + ansi.ResetHyperlink()
}

// Hang returns a prefix and safe text as lines, wrapped under the text's start.
func (t Terminal) Hang(prefix, text string) string {
	indent := ansi.StringWidth(prefix)
	if t.Width > indent+20 {
		text = strings.ReplaceAll(wrap(text, t.Width-indent), "\n", "\n"+strings.Repeat(" ", indent))
	}
	return defuse(prefix+text) + "\n"
}

// wrap breaks at spaces only, so that paths, flags and URLs can be copied whole.
func wrap(text string, width int) string {
	var wrapped strings.Builder
	column := 0
	for i, word := range strings.Split(text, " ") {
		length := ansi.StringWidth(word)
		if i > 0 && column+1+length > width {
			wrapped.WriteByte('\n')
			column = 0
		} else if i > 0 {
			wrapped.WriteByte(' ')
			column++
		}
		wrapped.WriteString(word)
		column += length
	}
	return wrapped.String()
}

// Command returns an indented shell command that can be pasted as it is: one
// too long for the terminal is continued with a backslash before a flag or "&&".
func (t Terminal) Command(indent, command string) string {
	lines := []string{""}
	for _, piece := range shellPieces(command) {
		last := &lines[len(lines)-1]
		if *last != "" && t.Width > 0 && len(indent)+ansi.StringWidth(*last+piece)+2 > t.Width {
			*last += ` \`
			lines = append(lines, " "+piece)
		} else {
			*last += piece
		}
	}
	var out strings.Builder
	for _, line := range lines {
		out.WriteString(indent + t.Paint(Accent, line) + "\n")
	}
	return out.String()
}

// shellPieces cuts a command before each flag and "&&" that no quote comes before.
func shellPieces(command string) []string {
	var pieces []string
	start := 0
	for i := 0; i < len(command) && command[i] != '\''; i++ {
		if strings.HasPrefix(command[i:], " -") || strings.HasPrefix(command[i:], " &&") {
			pieces, start = append(pieces, command[start:i]), i
		}
	}
	return append(pieces, command[start:])
}

// Quote sets any text off behind a bar, as something that was or will be said.
func (t Terminal) Quote(indent, text string) string {
	var quoted strings.Builder
	for line := range strings.Lines(Block(strings.TrimSpace(text))) {
		line = strings.TrimRight(line, " \n")
		if t.Width > len(indent)+20 {
			line = wrap(line, t.Width-len(indent)-2)
		}
		for part := range strings.SplitSeq(line, "\n") {
			quoted.WriteString(strings.TrimRight(indent+t.Paint(Faint, "│")+" "+part, " ") + "\n")
		}
	}
	return quoted.String()
}

// Cut shortens a safe line, keeping its indentation, to fit after some columns.
func (t Terminal) Cut(line string, used int) string {
	const offTerminal = 400
	return ansi.Truncate(line, max(cmp.Or(t.Width, offTerminal)-used, 20), "…")
}
