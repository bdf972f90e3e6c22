package setup

import (
	"slices"
	"strconv"
	"strings"
)

// flowList writes texts as a YAML list on one line, quoting those that need it.
func flowList(texts []string) string {
	items := make([]string, len(texts))
	for i, text := range texts {
		if items[i] = text; !isPlain(text) {
			items[i] = strconv.Quote(text) // YAML's escapes include Go's.
		}
	}
	return "[" + strings.Join(items, ", ") + "]"
}

// isPlain reports whether every YAML reader takes a bare text for that text.
func isPlain(text string) bool {
	const letters = "abcdefghijklmnopqrstuvwxyz"
	text = strings.ToLower(text)
	return strings.IndexAny(text, letters) == 0 && strings.Trim(text, letters+"0123456789 -_./") == "" && !strings.HasSuffix(text, " ") &&
		!slices.Contains([]string{"true", "false", "null", "yes", "no", "on", "off"}, text)
}
