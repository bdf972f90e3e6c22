// Package testcode recognises the code that switches tests off.
//
// Only a skip that always happens counts: one that depends on the platform or
// on a missing service is how tests are meant to be written.
package testcode

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"pullgate/internal/rules/codetext"
	"pullgate/internal/rules/filekind"
)

// A Skip is a line that switches tests off.
type Skip struct {
	// Line counts from 1.
	Line int
	// Focus says that it runs some tests alone, and so skips all the others.
	Focus bool
}

// SkipsTest reports whether a line, taken alone, skips or focuses a test.
// [Skips] also sees the conditions and comments that enclose it.
func SkipsTest(path, line string) bool { return len(Skips(path, line)) > 0 }

// Skips finds the lines of a file's text that skip or focus tests.
func Skips(file, text string) []Skip {
	if !HoldsTests(file) {
		return nil
	}
	forms := formsOf(file)
	if forms == nil {
		return nil
	}
	var skips []Skip
	var enclosing []string
	lines := strings.Split(codetext.Of(file, text).Code, "\n")
	for i, line := range lines {
		statement := strings.TrimSpace(line)
		if statement == "" || continuesHeader(statement) {
			continue
		}
		for len(enclosing) > 0 && codetext.Indent(enclosing[len(enclosing)-1]) >= codetext.Indent(line) {
			enclosing = enclosing[:len(enclosing)-1]
		}
		// Formatters put a chained call, and a long call's arguments, on the next line.
		if statement[0] == '.' && len(enclosing) > 0 {
			statement = strings.TrimSpace(enclosing[len(enclosing)-1]) + statement
		}
		if strings.HasSuffix(statement, "(") && i+1 < len(lines) {
			statement += strings.TrimSpace(lines[i+1])
		}
		if focus, found := forms.match(statement); found && forms.always(statement, enclosing) {
			skips = append(skips, Skip{Line: i + 1, Focus: focus})
		}
		enclosing = append(enclosing, line)
	}
	return skips
}

// continuesHeader reports whether a line only ends something that began on an
// earlier line, such as a long condition. The earlier line still encloses what follows.
func continuesHeader(statement string) bool {
	opensBlock := strings.HasSuffix(statement, "{") || strings.HasSuffix(statement, ":")
	return statement == "{" || statement[0] == ')' ||
		strings.ContainsAny(statement[:1], "}]`") && opensBlock && !branch().MatchString(statement)
}

// HoldsTests reports whether a file can hold tests that are run, as a fixture cannot.
func HoldsTests(file string) bool {
	isData := slices.ContainsFunc(strings.Split(file, "/"), func(folder string) bool {
		return folder == "testdata" || strings.Trim(folder, "_") == "fixtures"
	})
	return !isData && (filekind.IsTest(file) || path.Ext(file) == ".rs")
}

// forms are a language's ways to skip and to focus, as they look with strings blanked.
type forms struct {
	skip, focus *regexp.Regexp
	// helper opens a function that is no test. A skip there happens when its callers say.
	helper func(header string) bool
}

func (f *forms) match(statement string) (focus, found bool) {
	if f.focus != nil && f.focus.MatchString(statement) {
		return true, true
	}
	return false, f.skip.MatchString(statement)
}

func (f *forms) always(statement string, enclosing []string) bool {
	if condition().MatchString(statement) || slices.ContainsFunc(enclosing, branch().MatchString) {
		return false
	}
	return f.helper == nil || len(enclosing) == 0 || !f.helper(strings.TrimSpace(enclosing[len(enclosing)-1]))
}

var (
	condition = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\b(if|unless|else|catch)\b`) })
	branch    = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^[\s}]*(if|elif|elsif|else|unless|switch|select|case|default|when|match|except|catch|rescue|guard)\b`)
	})
)

func formsOf(file string) *forms {
	switch path.Ext(file) {
	case ".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts":
		return javascript()
	case ".go":
		return golang()
	case ".py":
		return python()
	case ".rb":
		return ruby()
	case ".java", ".kt", ".groovy", ".scala":
		return jvm()
	case ".cs", ".fs":
		return dotnet()
	case ".rs":
		return rust()
	case ".php":
		return php()
	case ".c", ".cc", ".cpp", ".cxx":
		return googleTest()
	case ".ex", ".exs":
		return elixir()
	case ".swift":
		return swift()
	}
	return nil
}

func lazily(skip, focus string, helper func(string) bool) func() *forms {
	return sync.OnceValue(func() *forms {
		compiled := &forms{skip: regexp.MustCompile(skip), helper: helper}
		if focus != "" {
			compiled.focus = regexp.MustCompile(focus)
		}
		return compiled
	})
}

const (
	start  = `(?:^|[{;]\s*)(?:await\s+)?`
	suites = start + `(?:it|test|describe|context|suite|specify|QUnit)(?:\.(?:describe|concurrent|serial|parallel|sequential))*`
	// titled is a call whose first argument is a title; a condition there makes the skip conditional.
	titled = `(?:\.each\b|\(\s*(?:['"` + "`" + `]|[A-Z]\w*(?:\.name)?\s*,\s*(?:\(|function)|$))`
	// ginkgo names the containers and tests that take the prefixes X, P and F.
	ginkgo = `(?:It|Describe|Context|When|Specify|Entry|DescribeTable)\(`
)

var (
	javascript = lazily(
		suites+`\.(?:skip|fixme)(?:`+titled+`|\(\s*(?:\)|true\b))|`+start+`x(?:it|test|describe|context)`+titled+`|^this\.skip\(\)`,
		suites+`\.only(?:\.each\b|\()|`+start+`f(?:it|describe)`+titled, nil)
	golang = lazily(
		start+`(?:[tbf]|tb|\w+\.T\(\))\.Skip(?:f|Now)?\(|^(?:ginkgo\.)?(?:var _ = )?[XP]`+ginkgo,
		`^(?:var _ = )?(?:ginkgo\.)?F`+ginkgo,
		func(header string) bool {
			return strings.HasPrefix(header, "func ") &&
				!slices.ContainsFunc([]string{" Test", " Benchmark", " Fuzz"}, func(name string) bool { return strings.Contains(header, name) })
		})
	python = lazily(
		`^(?:@|pytestmark\s*=\s*\[?)(?:(?:pytest\.)?mark\.|unittest\.)?skip(?:\(|\]|$|if\(True\b|If\(True\b)|^(?:pytest\.skip|self\.skipTest)\(|^raise (?:unittest\.)?SkipTest\b`, "",
		func(header string) bool {
			return strings.HasPrefix(header, "def ") && !strings.HasPrefix(header, "def test") && !strings.HasPrefix(header, "def setUp")
		})
	ruby = lazily(
		`^(?:RSpec\.)?x(?:it|describe|context|specify|scenario|example|feature)\b\s*[("'{A-Z]|^(?:skip|pending)(?:$|[ (]\s*["'])|`+
			`^(?:RSpec\.)?(?:it|describe|context|scenario)\b.*,\s*(?::skip\b|skip: (?:true|["']))`,
		`^(?:RSpec\.)?f(?:it|describe|context)\b\s*(?:\(?["']|[{A-Z])|^(?:RSpec\.)?(?:it|describe|context|scenario)\b.*,\s*(?::focus\b|focus: true)`, nil)
	jvm    = lazily(`^(?:@\w+\s+)*@(?:org\.[\w.]+\.)?(?:Disabled|Ignore)\b|^@Test\(.*\benabled\s*=\s*false\b`, `^@IgnoreRest\b`, nil)
	dotnet = lazily(`^\[<?(?:\w+,\s*)*Ignore\b|^\[<?(?:Fact|Theory)\(.*\bSkip\s*=\s*"\s*"\s*\)|^Assert\.Ignore\(`, "", nil)
	rust   = lazily(`^#\[ignore\b`, "", nil)
	php    = lazily(`^(?:\$this->|self::|static::)markTest(?:Skipped|Incomplete)\(|\)->skip\(\s*(?:\)|['"])`, `^\}?\)->only\(\)`, nil)
	// GoogleTest also skips a test whose name, or whose suite's, starts with DISABLED_.
	googleTest = lazily(`^(?:TYPED_)?TEST(?:_[FP])?\(.*\bDISABLED_|^GTEST_SKIP\(\)`, "", nil)
	elixir     = lazily(`^@(?:module|describe)?tag\s+(?::skip\b|skip: (?:true|"))`, "", nil)
	swift      = lazily(`^throw XCTSkip\(`, "", nil)
)
