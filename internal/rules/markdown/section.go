package markdown

import (
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// boldLevel ranks a bold line below every real heading.
const boldLevel = 7

// A Part is what stands under a heading.
type Part struct {
	// Lines are its visible lines, those of tasks and subsections included.
	Lines []string
	Tasks []TaskItem
}

// A TaskItem is a list item with a box.
type TaskItem struct {
	Text    string
	Checked bool
}

// Section returns what stands under the first heading or bold line with the
// same [Key], up to the next one of that rank or above. Quotes are left out.
func Section(body, heading string) (part Part, found bool) {
	key, opened := Key(heading), 0
	for _, block := range Parse(body) {
		level := block.Level
		if block.Bold {
			level = boldLevel
		}
		switch {
		case block.Quoted:
		case opened == 0:
			if level > 0 && Key(block.Text()) == key {
				opened = level
			}
		case level > 0 && level <= opened:
			return part, true
		default:
			part.Lines = append(part.Lines, block.Lines()...)
			if block.Kind == Task {
				part.Tasks = append(part.Tasks, TaskItem{Text: block.Text(), Checked: block.Checked})
			}
		}
	}
	return part, opened > 0
}

// Key returns a text's words in lower case, joined by spaces, so that texts
// compare equal whatever their punctuation, emoji and encoding of accents.
func Key(text string) string {
	return strings.Join(strings.FieldsFunc(strings.ToLower(norm.NFC.String(text)), func(char rune) bool {
		return !unicode.IsLetter(char) && !unicode.IsNumber(char)
	}), " ")
}
