package analyze

import (
	"strings"

	"pullgate/internal/diff"
	"pullgate/internal/rules/codetext"
	"pullgate/internal/rules/testcode"
)

// A testFile answers questions about the lines around a skip. Indexes count from 0.
type testFile struct {
	path  string
	lines []diff.Line
	// uncommented has each line with its comments blanked.
	uncommented []string
	// replacing holds the numbers of the added lines that take the place of removed ones.
	replacing map[int]bool
}

func newTestFile(file diff.File, lines []diff.Line) testFile {
	tests := testFile{path: file.Path, lines: lines, replacing: map[int]bool{}}
	tests.uncommented = strings.Split(codetext.Of(file.Path, joined(lines)).Uncommented, "\n")
	for _, hunk := range file.Hunks {
		removed := false
		for _, line := range hunk.Lines {
			removed = line.Op == diff.Remove || removed && line.Op == diff.Add
			tests.replacing[line.New] = removed
		}
	}
	return tests
}

func (f testFile) code(index int) string { return strings.TrimSpace(f.uncommented[index]) }

func (f testFile) indent(index int) int { return codetext.Indent(f.uncommented[index]) }

// outermostSkips omits the skips inside a suite that is skipped itself.
func (f testFile) outermostSkips() (skips []testcode.Skip) {
	suiteEnd := 0
	for _, skip := range testcode.Skips(f.path, joined(f.lines)) {
		index := skip.Line - 1
		if index < suiteEnd {
			continue
		}
		skips = append(skips, skip)
		if !skip.Focus {
			for suiteEnd = index + 1; suiteEnd < len(f.lines) && (f.code(suiteEnd) == "" || f.indent(suiteEnd) > f.indent(index)); {
				suiteEnd++
			}
		}
	}
	return skips
}

// declaresTest reports whether a skip is also its test's declaration, as it.skip("title", ...) is.
func (f testFile) declaresTest(index int) bool {
	call, _, _ := strings.Cut(f.code(index), "(")
	return !f.isAnnotation(index) && !containsAny(call, "Skip", "Incomplete", "Ignore", "SKIP", "pytest", "self.", "this.") &&
		!strings.HasPrefix(call, "skip") && !strings.HasPrefix(call, "pending")
}

func (f testFile) isAnnotation(index int) bool {
	return f.code(index) != "" && strings.ContainsAny(f.code(index)[:1], "@[#")
}

// reason returns why a test is skipped: the skip's message, and the comments on and above its line.
func (f testFile) reason(index int) string {
	var reason strings.Builder
	message := f.code(index)
	if strings.HasSuffix(message, "(") && index+1 < len(f.lines) {
		message = f.code(index + 1)
	}
	if !f.declaresTest(index) && strings.ContainsAny(message, quotes) {
		reason.WriteString(message)
	}
	for at := index; at >= 0 && (at == index || f.code(at) == ""); at-- {
		comment := strings.TrimSpace(f.lines[at].Text[len(strings.TrimRight(f.uncommented[at], " \t\r")):])
		if comment == "" && at < index {
			break
		}
		if !containsAny(comment, "-disable", "nolint", "noqa", "-ignore") {
			reason.WriteString(comment)
		}
	}
	return reason.String()
}

// isNewTest reports whether the skipped test did not exist before. A test that
// was edited or moved still counts as an old one.
func (f testFile) isNewTest(index int, removedLines map[string]bool) bool {
	at := f.declaration(index)
	return at >= 0 && f.lines[at].Op == diff.Add && !f.replacing[f.lines[at].New] && !removedLines[withoutSkip(f.lines[at].Text)]
}

// declaration returns the line that declares a skip's test, or -1.
func (f testFile) declaration(index int) int {
	switch {
	case f.declaresTest(index):
		return index
	case f.isAnnotation(index):
		for at := index + 1; at < len(f.lines); at++ {
			if code := f.code(at); code != "" && code[0] != ')' && !f.isAnnotation(at) && f.indent(at) <= f.indent(index) {
				return at
			}
		}
	default:
		for at := index - 1; at >= 0; at-- {
			if code := f.code(at); code != "" && code != "{" && code[0] != ')' && f.indent(at) < f.indent(index) {
				return at
			}
		}
	}
	return -1
}

// withoutSkip returns a declaration as it would be written if the test ran.
func withoutSkip(line string) string {
	line = strings.TrimPrefix(strings.TrimSpace(line), "x")
	return strings.Replace(strings.Replace(line, ".skip", "", 1), ".fixme", "", 1)
}
