package fix

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// assertion matches the start of an assertion, or of a test, in the common frameworks.
var assertion = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)\b(?:\w*assert\w*|expect\w*|require\.\w+|should\w*|verify\w*|refute\w*|raises|toThrow\w*)\b` +
		`|\bt\.(?:Error|Fatal|Fail|is|true|false|deepEqual|equal|throws)\w*\(` +
		`|\b(?:func|def|fn) +test\w*|\b(?:it|test)\(|#\[test\]|@Test\b|\b(?:check|(?-i:REQUIRE))\w*\(` +
		`|(?m:^[ \t]*(?:\[\[?|test|cmp) +[-"$!\w])|\|\| *(?:\{|exit\b|fail\b)`)
})

var comment = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)(?s:(?:^|\s)/\*.*?\*/)|(?s:""".*?""")|(?:^|\s)(?://|#[^\[]|-- ).*$`)
})

// assertionsIn lists a test file's live assertions and tests, without their
// white space. Each runs to the end of the line on which its brackets close, so
// that a change to an expected value shows even lines below.
func assertionsIn(text string) []string {
	text = comment().ReplaceAllString(text, "")
	var found []string
	for _, match := range assertion().FindAllStringIndex(text, -1) {
		rest := text[match[0]:]
		line, _, _ := strings.Cut(rest, "\n")
		opensTest := !strings.HasPrefix(strings.TrimSpace(line), "test ") && strings.Contains(strings.ToLower(text[match[0]:match[1]]), "test") || strings.HasPrefix(line, "it(")
		switch {
		case isImport(text[strings.LastIndexByte(text[:match[0]], '\n')+1:match[0]] + line):
		case opensTest:
			// What is inside a test may grow, and its assertions count by themselves.
			found = append(found, "test")
		default:
			found = append(found, strings.Join(strings.Fields(statement(rest)), ""))
		}
	}
	return found
}

func isImport(line string) bool {
	words := strings.Fields(line)
	return strings.Contains(line, "= require(") || len(words) > 0 && slices.Contains([]string{"import", "from", "use", "using"}, words[0]) || len(words) == 1 && words[0][0] == '"' && strings.HasSuffix(words[0], `"`)
}

// statement returns text up to a semicolon, an outer closing bracket or a line's end that is outside its brackets.
func statement(text string) string {
	const longest = 2000
	depth := 0
	for i, char := range text[:min(len(text), longest)] {
		switch {
		case strings.ContainsRune("([{", char):
			depth++
		case strings.ContainsRune(")]}", char):
			depth--
		}
		if depth < 0 || depth == 0 && (char == '\n' || char == ';') {
			return text[:i]
		}
	}
	return text[:min(len(text), longest)]
}
