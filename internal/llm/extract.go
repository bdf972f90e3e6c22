package llm

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"pullgate/internal/textfile"
)

// A Fragment is a part of a reply that looks like JSON. It may still be invalid.
type Fragment struct {
	// JSON has spaces in place of trailing commas, so that its offsets match the reply's.
	JSON []byte
	// Line is where it starts in the reply, counting from 1.
	Line int
}

// LineAt returns the reply's line for an offset in the fragment.
func (f Fragment) LineAt(offset int) int {
	return f.Line + strings.Count(string(f.JSON[:min(max(offset, 0), len(f.JSON))]), "\n")
}

// Fragments finds the outermost objects, and lists of objects, among prose.
func Fragments(reply string) ([]Fragment, error) {
	var found []Fragment
	start := len(reply) - len(WithoutThinking(reply))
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
		found = append(found, Fragment{JSON: text, Line: line})
		line += strings.Count(reply[at:at+len(text)], "\n")
		at += len(text) - 1
	}
	return found, nil
}

// Decode reads into value the last JSON object in a reply that has the given key.
// Earlier objects are taken as drafts or examples.
func Decode(reply, key string, value any) error {
	fragments, err := Fragments(reply)
	if err != nil {
		return err
	}
	for _, fragment := range slices.Backward(fragments) {
		var fields map[string]json.RawMessage
		err := json.Unmarshal(fragment.JSON, &fields)
		if err == nil && fields[key] != nil && string(fields[key]) != "null" {
			return json.Unmarshal(fragment.JSON, value)
		} else if err != nil && bytes.Contains(fragment.JSON, []byte(`"`+key+`"`)) {
			return fmt.Errorf("line %d: invalid JSON: %w", fragment.Line, err)
		}
	}
	return fmt.Errorf("it holds no JSON object with %q", key)
}

// DecodeList returns the list under a key of the object that [Decode] finds.
func DecodeList[Item any](reply, key string) (items []Item, err error) {
	var fields map[string]json.RawMessage
	if err := Decode(reply, key, &fields); err != nil {
		return nil, err
	}
	if err := json.Unmarshal(fields[key], &items); err != nil {
		return nil, fmt.Errorf("its %q list is not valid: %w", key, err)
	}
	return items, nil
}

// WithoutThinking drops the reasoning that some local models print before they answer.
func WithoutThinking(reply string) string {
	if !strings.HasPrefix(strings.TrimSpace(reply), "<think>") {
		return reply
	}
	_, answer, _ := strings.Cut(reply, "</think>")
	return answer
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
