package brief

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"pullgate/internal/diff"
)

// Declarations are told by their shape, in any language. A wrong guess costs a
// little context and no more. The first group of each pattern is the name.
var declarations = sync.OnceValue(func() []*regexp.Regexp {
	return []*regexp.Regexp{
		// func (c *Cart) Total, pub async fn total, def self.total, export default class Cart
		regexp.MustCompile(`^\s*(?:(?:export|default|declare|pub(?:\(\w+\))?|public|private|protected|internal|static|final|abstract|sealed|partial|` +
			`async|unsafe|const|override|open|data|suspend|local)\s+)*` +
			`(?:func|function\*?|defp?|fn|fun|class|struct|interface|enum(?: class)?|trait|type|record)\s+(?:\([^)]*\)\s*)?(?:\w+[.:])?(\w+)(?:\s*[^\s\w*]|\s*$|\s+(?:struct|interface|extends|implements|func|do|string|int)\b)`),
		// export const total =, var Total int, #define TOTAL
		regexp.MustCompile(`^(?:(?:export|pub)\s+)?(?:const|let|var|val|static|#define)\s+(\w+)(?:\s*[=:(]|\s+\w+\s*(?:=|$))`),
		// static int Cart::total(, public List<Item> total(
		regexp.MustCompile(`^\s*(?:[\w:.]+(?:<[^(=]*>)?[\[\]?]*[\s*&]+)+(?:\w+::)*(\w+)\s*(?:<[^(]*>)?\([^;]*$`),
		// total(items: Item[]): number {
		regexp.MustCompile(`^\s*(\w+)\([^()"'` + "`" + `]*\)(?::[^=;]+)?\s*\{\s*$`),
	}
})

// declared returns the name that a line declares, if any.
func declared(line string) string {
	if first, _, _ := strings.Cut(strings.TrimSpace(line), " "); len(line) > contextLineSize || isComment(line) || opensStatement(first) {
		return ""
	}
	for _, pattern := range declarations() {
		if match := pattern.FindStringSubmatch(line); match != nil && !opensStatement(match[1]) && match[1] != "func" && match[1] != "function" {
			return match[1]
		}
	}
	return ""
}

func opensStatement(word string) bool {
	return slices.Contains([]string{
		"if", "else", "elif", "for", "foreach", "while", "switch", "match", "case", "catch", "except", "with", "using", "lock", "synchronized",
		"return", "yield", "await", "throw", "raise", "new", "go", "defer", "assert", "not", "and", "or", "import", "from",
	}, word)
}

func isComment(line string) bool {
	line = strings.TrimSpace(line)
	return line == "*" || slices.ContainsFunc([]string{"//", "/*", "* ", "*/", "# ", "-- "}, func(mark string) bool { return strings.HasPrefix(line, mark) })
}

// isDistinctive reports whether a name is rare enough to be worth a search.
func isDistinctive(name string) bool {
	return len(name) > 2 && !strings.HasPrefix(name, "__") && !slices.Contains([]string{
		"main", "init", "new", "get", "set", "run", "constructor", "render", "default", "string", "tostring", "error", "equals", "hashcode",
	}, strings.ToLower(name))
}

// symbols returns the names whose meaning the change may alter: those declared
// on a changed line, and the innermost declaration around each.
func (v *view) symbols() []string {
	var names []string
	var open []block
	for _, row := range v.rows {
		code := strings.TrimLeft(row.Text, " \t")
		// Such lines say nothing of depth: they continue a declaration, or stand outside the code.
		if strings.TrimSpace(code) == "" || strings.ContainsAny(code[:1], "{)") || isComment(code) ||
			strings.HasPrefix(code, "#") && !strings.HasPrefix(code, "#define") {
			continue
		}
		indent := len(row.Text) - len(code)
		for len(open) > 0 && open[len(open)-1].indent >= indent {
			open = open[:len(open)-1]
		}
		open = append(open, block{indent: indent, line: row.Text})
		if row.Op != diff.Context {
			names = append(names, innermost(open))
		}
	}
	if !v.complete {
		for _, hunk := range v.file.Hunks {
			names = append(names, declared(hunk.Section))
		}
	}
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool { return !isDistinctive(name) })
}

// A block is a line and those that are indented under it.
type block struct {
	indent int
	line   string
	// name is the declaration that the block is, or lies in, once it is known.
	name  string
	known bool
}

// innermost names the nearest declaration among nested blocks. It reads no line twice.
func innermost(open []block) string {
	if len(open) == 0 {
		return ""
	}
	last := &open[len(open)-1]
	if !last.known {
		if last.name, last.known = declared(last.line), true; last.name == "" {
			last.name = innermost(open[:len(open)-1])
		}
	}
	return last.name
}
