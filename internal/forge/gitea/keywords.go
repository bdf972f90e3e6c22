package gitea

import (
	"encoding/json"
	"regexp"
	"strings"

	"pullgate/internal/plan"
)

// A body is the text of a comment or a review.
//
// Gitea acts on "fixes #7" in any comment of a pull request, not only in its
// description: the merge then closes that issue, on the commenter's authority.
// pullgate quotes other people, so it sends its own comments with a second space
// after such a keyword. That renders the same, and is taken out again on reading.
type body string

const (
	keyword   = `(?i)\b((?:close[sd]?|fix(?:e[sd])?|resolve[sd]?|reopen(?:s|ed)?):? )`
	reference = `( *(?:\S*[#!]\d|https?://))`
)

var (
	armed    = regexp.MustCompile(keyword + reference)
	disarmed = regexp.MustCompile(keyword + " " + reference)
)

func (b body) MarshalJSON() ([]byte, error) {
	return json.Marshal(replaceInProse(string(b), armed, "$1 $2"))
}

func (b *body) UnmarshalJSON(data []byte) error {
	var text string
	err := json.Unmarshal(data, &text)
	*b = body(replaceInProse(text, disarmed, "$1$2"))
	return err
}

// replaceInProse changes only a text with a marker, and leaves alone its code blocks and that marker.
func replaceInProse(text string, pattern *regexp.Regexp, replacement string) string {
	if _, marked := plan.MarkerIn(text); !marked {
		return text
	}
	lines, fence := strings.SplitAfter(text, "\n"), ""
	for i, line := range lines {
		trimmed := strings.TrimSpace(line)
		rest := strings.TrimLeft(trimmed, "`")
		switch ticks := trimmed[:len(trimmed)-len(rest)]; {
		case fence != "":
			if rest == "" && len(ticks) >= len(fence) {
				fence = ""
			}
		case len(ticks) >= 3 && !strings.Contains(rest, "`"):
			fence = ticks
		case !strings.HasPrefix(line, "<!--"):
			lines[i] = pattern.ReplaceAllString(line, replacement)
		}
	}
	return strings.Join(lines, "")
}
