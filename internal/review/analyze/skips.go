package analyze

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"

	"pullgate/internal/diff"
	"pullgate/internal/finding"
	"pullgate/internal/rules/testcode"
)

// skippedTests reports the added lines that switch off tests.
func skippedTests(ctx context.Context, change diff.Change, reviewed []diff.File) []finding.Finding {
	var found []finding.Finding
	earlier := earlierSkipsOf(change.Files)
	growing := testFilesThatGrow(change.Files)
	titles := sync.OnceValue(func() map[string]string { return addedTitles(growing) })
	for _, file := range reviewed {
		if ctx.Err() != nil {
			break
		}
		if !testcode.HoldsTests(file.Path) || !mayAddSkip(file) {
			continue
		}
		tests := newTestFile(file, linesAfter(ctx, change, file))
		page := finding.NewFileLines(file.Path, tests.lines)
		addsTestsElsewhere := slices.ContainsFunc(growing, func(other diff.File) bool { return other.Path != file.Path })
		for _, skip := range tests.outermostSkips() {
			index := skip.Line - 1
			if line := tests.lines[index]; line.Op != diff.Add || earlier.consume(file.Path, line) {
				continue
			}
			result := describeSkip(skip)
			switch reason := tests.reason(index); {
			case skip.Focus:
			case addsTestsElsewhere && containsAny(strings.ToLower(reason), "migrated to", "moved to", "ported to", "replaced by", "superseded by"):
				continue
			case tests.declaresTest(index) && cmp.Or(titles()[titleOf(tests.code(index))], file.Path) != file.Path:
				continue // The change adds the same test to another file.
			case reason != "" && tests.isNewTest(index, earlier.removedLines):
				result.Severity, result.Claim = finding.Minor, "This new test is skipped from the start."
			}
			found = append(found, page.Place(index, result))
		}
	}
	return found
}

// mayAddSkip saves reading most files. A chained call can be judged only with the line before it.
func mayAddSkip(file diff.File) bool {
	return slices.ContainsFunc(file.Added(), func(line diff.Line) bool {
		return testcode.SkipsTest(file.Path, line.Text) || containsAny(line.Text, ".skip", ".fixme", ".only")
	})
}

// testFilesThatGrow returns the test files that gain more than a few lines, so perhaps a test.
func testFilesThatGrow(files []diff.File) (growing []diff.File) {
	const few = 4
	for _, file := range files {
		if testcode.HoldsTests(file.Path) && len(file.Added()) > len(file.Removed())+few {
			growing = append(growing, file)
		}
	}
	return growing
}

// addedTitles maps the titles of added tests that run, as in test("title", ...), to their files.
func addedTitles(files []diff.File) map[string]string {
	titles := map[string]string{}
	for _, file := range files {
		for _, line := range file.Added() {
			code := strings.TrimSpace(line.Text)
			if title := titleOf(code); title != "" && (strings.HasPrefix(code, "it(") || strings.HasPrefix(code, "test(")) {
				titles[title] = file.Path
			}
		}
	}
	return titles
}

// titleOf returns the first string in a line, if it is long enough to identify a test.
func titleOf(code string) string {
	const shortest = 20
	start := strings.IndexAny(code, quotes)
	if start < 0 {
		return ""
	}
	if title, _, _ := strings.Cut(code[start+1:], code[start:start+1]); len(title) >= shortest {
		return title
	}
	return ""
}

func describeSkip(skip testcode.Skip) finding.Finding {
	found := finding.Finding{
		Source: finding.SkippedTests, Severity: finding.High, Lens: finding.Tests,
		Claim:   "This line skips a test.",
		Failure: "What the test covers can break while the suite stays green.",
		Fix:     "Make the test pass and remove the skip, or delete the test if its behaviour is gone.",
	}
	if skip.Focus {
		found.Claim = "A focus was left on, so the tests beside this one do not run."
		found.Failure = "What the other tests cover can break while the suite stays green."
		found.Fix = "Remove the focus."
	}
	return found
}

// earlierSkips counts the skips that a change removes. Each cancels one added skip.
type earlierSkips struct {
	// edited counts removed skips by the added lines that replace them. Lines of one block share a count.
	edited map[position]*int
	// moved counts removed skips by [skipKey].
	moved map[string]int
	// removedLines holds every removed line of a test file, as [withoutSkip] returns it.
	removedLines map[string]bool
}

type position struct {
	path string
	line int
}

func earlierSkipsOf(files []diff.File) earlierSkips {
	earlier := earlierSkips{edited: map[position]*int{}, moved: map[string]int{}, removedLines: map[string]bool{}}
	for _, file := range files {
		if !testcode.HoldsTests(file.Path) {
			continue
		}
		for _, line := range file.Removed() {
			earlier.removedLines[withoutSkip(line.Text)] = true
		}
		for _, hunk := range file.Hunks {
			earlier.add(file.Path, hunk)
		}
	}
	return earlier
}

func (e earlierSkips) add(path string, hunk diff.Hunk) {
	before := diff.File{Hunks: []diff.Hunk{hunk}}.Without(diff.Add)
	skips := map[int]bool{}
	for _, skip := range testcode.Skips(path, joined(before)) {
		skips[before[skip.Line-1].Old] = true
	}
	count := new(int)
	for i, line := range hunk.Lines {
		switch {
		case line.Op == diff.Context:
			count = new(int)
		case line.Op == diff.Add:
			e.edited[position{path, line.New}] = count
		case skips[line.Old]:
			*count++
			// An annotation that moves without its test now skips another test, so that is no move.
			alone := (i == 0 || hunk.Lines[i-1].Op != diff.Remove) && (i+1 == len(hunk.Lines) || hunk.Lines[i+1].Op != diff.Remove)
			if !alone || strings.ContainsAny(line.Text, "{,") {
				e.moved[skipKey(line.Text)]++
			}
		}
	}
}

// skipKey identifies a skip by its title or reason if it has one, so that reformatting does not make it new.
func skipKey(line string) string {
	if title := titleOf(line); title != "" && !strings.Contains(line, ".only") {
		return title
	}
	return strings.TrimSpace(line)
}

// consume reports whether an added skip only moves or edits a removed one. Each removed skip matches
// at most once.
func (e earlierSkips) consume(path string, line diff.Line) bool {
	text, count := skipKey(line.Text), e.edited[position{path, line.New}]
	edited := count != nil && *count > 0
	if edited {
		*count--
	}
	if e.moved[text] > 0 {
		e.moved[text]--
		return true
	}
	return edited
}
