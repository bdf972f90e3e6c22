package textfile

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/tailscale/hujson"
)

// MaxDepth is how deeply any file may nest.
const MaxDepth = 100

// ParseJSON reads decoded JSON as people write it, with comments and trailing
// commas. Its error names the line.
func ParseJSON(text string) (hujson.Value, error) {
	if err := checkDepth(text); err != nil {
		return hujson.Value{}, err
	}
	// The line end closes a comment on the last line.
	value, err := hujson.Parse([]byte(text + "\n"))
	if err != nil {
		place, cause, _ := strings.Cut(strings.TrimPrefix(err.Error(), "hujson: "), ": ")
		line, _, _ := strings.Cut(place, ",")
		return hujson.Value{}, fmt.Errorf("%s: not valid JSON: %.200s", line, strings.Map(printable, cause))
	}
	return value, nil
}

// printable hides the control characters of a string that the parser's error repeats.
func printable(char rune) rune {
	if unicode.IsControl(char) {
		return unicode.ReplacementChar
	}
	return char
}

// checkDepth comes first, because the parser recurses without a limit.
func checkDepth(text string) error {
	depth := 0
	for at := 0; at < len(text); at++ {
		switch text[at] {
		case '"':
			for at++; at < len(text) && text[at] != '"'; at++ {
				if text[at] == '\\' {
					at++
				}
			}
		case '/':
			at += max(commentLength(text[at:])-1, 0)
		case '}', ']':
			depth--
		case '{', '[':
			if depth++; depth > MaxDepth {
				return fmt.Errorf("line %d: the nesting is deeper than the limit of %d levels", LineAt(text, at), MaxDepth)
			}
		}
	}
	return nil
}

// commentLength is 0 unless the text starts with a comment.
func commentLength(text string) int {
	for _, marks := range [][2]string{{"//", "\n"}, {"/*", "*/"}} {
		if rest, ok := strings.CutPrefix(text, marks[0]); ok {
			_, after, _ := strings.Cut(rest, marks[1])
			return len(text) - len(after)
		}
	}
	return 0
}
