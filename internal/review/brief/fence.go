package brief

import (
	"crypto/sha256"
	"fmt"
	"strings"
	"unicode/utf8"
)

// Fence marks other people's text as data. The tag is made from the text and
// does not occur in it, so the text cannot end the fence, and equal texts get
// equal fences. The label says what the text is.
func Fence(label, text string) string {
	sum := sha256.Sum256([]byte(text))
	for strings.Contains(text, fmt.Sprintf("data-%x", sum[:3])) {
		sum = sha256.Sum256(sum[:])
	}
	text = strings.ToValidUTF8(strings.TrimRight(text, "\n"), "\uFFFD")
	return fmt.Sprintf("<data-%x of=%q>\n%s\n</data-%[1]x>\n", sum[:3], label, text)
}

// Clip shortens context to about a number of bytes, and says so where it does.
func Clip(text string, size int) string {
	if len(text) <= size {
		return text
	}
	kept := text[:boundary(text, size)]
	return fmt.Sprintf("%s [%d more bytes not shown]", kept, len(text)-len(kept))
}

// boundary moves an offset back to the start of a character.
func boundary(text string, offset int) int {
	for back := range min(utf8.UTFMax, offset) {
		if utf8.RuneStart(text[offset-back]) {
			return offset - back
		}
	}
	return offset
}

// contextLineSize is where a line that is only context is clipped.
const contextLineSize = 400

// Excerpt numbers a text's lines from first to last, as far as it has them.
func Excerpt(text string, first, last int) string {
	var excerpt strings.Builder
	number := 0
	for line := range strings.Lines(text) {
		if number++; number > last {
			break
		}
		if number >= first {
			fmt.Fprintf(&excerpt, "%*d  %s\n", digits(last), number, Clip(strings.TrimRight(line, "\r\n"), contextLineSize))
		}
	}
	return excerpt.String()
}

func digits(number int) int {
	count := 1
	for ; number >= 10; number /= 10 {
		count++
	}
	return count
}
