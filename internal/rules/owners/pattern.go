package owners

import (
	"path"
	"strings"
)

// anyDepth is the segment that stands for any number of names, or none.
const anyDepth = "**"

// A pattern is a CODEOWNERS pattern with all that it implies spelled out.
type pattern struct {
	// segments are each anyDepth, or a [path.Match] pattern for one name.
	segments []string
	// literal is text that every matching path contains.
	literal string
}

// compile reports false for what gitignore allows and GitHub does not.
func compile(text string) (pattern, bool) {
	if strings.HasPrefix(text, "!") || strings.HasPrefix(text, `\#`) || strings.Contains(text, "***") {
		return pattern{}, false
	}
	body, isFolder := strings.CutSuffix(text, "/")
	var segments []string
	if !strings.Contains(body, "/") {
		segments = []string{anyDepth}
	}
	segments = append(segments, strings.Split(escapeBrackets(strings.TrimPrefix(body, "/")), "/")...)
	switch last := segments[len(segments)-1]; {
	case isFolder || last == anyDepth:
		segments = append(segments, "*", anyDepth)
	case last != "*":
		// A name may be a folder's, but "docs/*" stops at the folder's own files.
		segments = append(segments, anyDepth)
	}
	return pattern{segments: segments, literal: longestLiteral(body)}, true
}

// escapeBrackets keeps "app/[id]/" a plain name: GitHub has no character ranges.
func escapeBrackets(text string) string {
	var escaped strings.Builder
	afterBackslash := false
	for _, char := range text {
		if char == '[' && !afterBackslash {
			escaped.WriteByte('\\')
		}
		afterBackslash = char == '\\' && !afterBackslash
		escaped.WriteRune(char)
	}
	return escaped.String()
}

func longestLiteral(text string) string {
	longest := ""
	for run := range strings.FieldsFuncSeq(text, func(char rune) bool { return strings.ContainsRune(`*?\`, char) }) {
		// The slash beside a "**" that stands for nothing is not in the path.
		if run = strings.Trim(run, "/"); len(run) > len(longest) {
			longest = run
		}
	}
	return longest
}

// matches only ever goes back to the latest anyDepth, so its time is bounded
// by the number of segments times the number of names.
func (p *pattern) matches(names []string) bool {
	segment, name := 0, 0
	retrySegment, retryName := -1, 0
	for name < len(names) {
		switch {
		case segment < len(p.segments) && p.segments[segment] == anyDepth:
			segment++
			retrySegment, retryName = segment, name
		case segment < len(p.segments) && matchesName(p.segments[segment], names[name]):
			segment++
			name++
		case retrySegment >= 0:
			retryName++
			segment, name = retrySegment, retryName
		default:
			return false
		}
	}
	for segment < len(p.segments) && p.segments[segment] == anyDepth {
		segment++
	}
	return segment == len(p.segments)
}

func matchesName(segment, name string) bool {
	matched, err := path.Match(segment, name)
	return matched && err == nil
}
