package finding

import (
	"fmt"
	"strings"

	"pullgate/internal/textfile"
)

// A fragment is a stretch of a reply that is bracketed as JSON is.
type fragment struct {
	// json has its trailing commas blanked, so that its offsets are still the reply's.
	json []byte
	line int
}

// lineAt returns the reply's line for an offset in the fragment.
func (f fragment) lineAt(offset int) int {
	return f.line + strings.Count(string(f.json[:min(max(offset, 0), len(f.json))]), "\n")
}

// fragments finds the outermost objects, and lists of objects, among prose.
func fragments(reply string) ([]fragment, error) {
	var found []fragment
	start := afterThinking(reply)
	line := 1 + strings.Count(reply[:start], "\n")
	for at := start; at < len(reply); at++ {
		if reply[at] == '\n' {
			line++
		}
		if !opensJSON(reply[at:]) {
			continue
		}
		text, err := bracketed(reply[at:], line)
		if err != nil {
			return nil, err
		}
		found = append(found, fragment{json: text, line: line})
		line += strings.Count(reply[at:at+len(text)], "\n")
		at += len(text) - 1
	}
	return found, nil
}

// afterThinking skips the drafts that some local models print before they answer.
func afterThinking(reply string) int {
	if !strings.HasPrefix(strings.TrimSpace(reply), "<think>") {
		return 0
	}
	thinking, _, _ := strings.Cut(reply, "</think>")
	return len(thinking)
}

func opensJSON(text string) bool {
	if text[0] != '{' && text[0] != '[' {
		return false
	}
	rest := strings.TrimLeft(text[1:], " \t\r\n")
	if text[0] == '{' {
		return rest == "" || rest[0] == '"'
	}
	return rest == "" || rest[0] == '{'
}

// bracketed returns text up to the bracket that closes its first.
func bracketed(text string, line int) ([]byte, error) {
	var trailing []int
	depth, comma := 0, -1
	for at := 0; at < len(text); at++ {
		switch text[at] {
		case ' ', '\t', '\r', '\n':
			continue
		case ',':
			comma = at
			continue
		case '"':
			at = endOfString(text, at)
		case '{', '[':
			if depth++; depth > textfile.MaxDepth {
				return nil, fmt.Errorf("line %d: the nesting is deeper than the limit of %d levels", line+strings.Count(text[:at], "\n"), textfile.MaxDepth)
			}
		case '}', ']':
			if comma >= 0 {
				trailing = append(trailing, comma)
			}
			depth--
		}
		if comma = -1; depth == 0 {
			whole := []byte(text[:at+1])
			for _, offset := range trailing {
				whole[offset] = ' '
			}
			return whole, nil
		}
	}
	return nil, fmt.Errorf("line %d: the JSON that starts here is truncated: it is never closed", line)
}

func endOfString(text string, open int) int {
	at := open + 1
	for ; at < len(text) && text[at] != '"'; at++ {
		if text[at] == '\\' {
			at++
		}
	}
	return at
}

// unfenced returns what is inside a code fence or a pair of backticks, or else the text.
func unfenced(text string) string {
	trimmed := strings.TrimSpace(text)
	if len(trimmed) < 3 || trimmed[0] != '`' || trimmed[len(trimmed)-1] != '`' {
		return text
	}
	if _, body, ok := strings.Cut(trimmed, "\n"); ok && strings.HasPrefix(trimmed, "```") {
		return strings.TrimRight(body, "`")
	}
	return strings.Trim(trimmed, "`")
}
