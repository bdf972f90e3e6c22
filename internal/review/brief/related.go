package brief

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode"

	"pullgate/internal/diff"
	"pullgate/internal/rules/filekind"
)

const (
	mostCallers = 3 // of one name
	mostDocs    = 3 // lines that name one word
	// commonName is the number of uses beyond which most are likely to be of a namesake.
	commonName = 60
	// mostReads bounds the files that are read for one bundle's callers.
	mostReads = 16
	testSize  = 4_000
)

// related returns the callers, docs and tests of a bundle's files, in at most about size bytes.
func (b *builder) related(ctx context.Context, s *references, paths []string, size int) string {
	var callers, docs [][]diff.Match
	for _, file := range paths {
		for _, word := range s.words[file] {
			callers, docs = append(callers, s.callers(file, word)), append(docs, s.mentions(word))
		}
		// The other parts of a split file do not repeat its context.
		delete(s.words, file)
	}
	text := section("Docs that name what changed", docLines(roundRobin(docs), size/5))
	text += section("Uses of what changed", b.callSites(ctx, roundRobin(callers), size/2))
	text += section("Existing tests, which the change leaves as they are", b.tests(ctx, s, paths, size-len(text)))
	return text
}

func section(title, body string) string {
	if body == "" {
		return ""
	}
	return "## Context: " + title + "\n\n" + body + "\n"
}

// callers picks the lines most likely to use a name of a file: the nearest, from several files.
func (s *references) callers(file, name string) []diff.Match {
	local := len(s.code[name]) > commonName || language(file) == ".go" && !unicode.IsUpper(rune(name[0]))
	uses := slices.DeleteFunc(slices.Clone(s.code[name]), func(use diff.Match) bool {
		return language(use.Path) != language(file) || local && path.Dir(use.Path) != path.Dir(file) || !isUse(use.Text, name)
	})
	slices.SortStableFunc(uses, func(a, b diff.Match) int { return proximity(file, b.Path) - proximity(file, a.Path) })
	var first, further []diff.Match
	for i, use := range uses {
		if i == 0 || uses[i-1].Path != use.Path {
			first = append(first, use)
		} else {
			further = append(further, use)
		}
	}
	return append(first, further...)[:min(len(uses), mostCallers)]
}

func isUse(line, name string) bool {
	code := strings.TrimSpace(line)
	first, _, _ := strings.Cut(code, " ")
	return !isComment(code) && strings.TrimSuffix(code, ",") != name && declared(line) != name &&
		!slices.Contains([]string{"import", "from", "use", "using", "#include"}, first)
}

// proximity is greater the more folders two files share, and least when the other file is a
// test.
func proximity(file, other string) int {
	shared := 0
	for i := 0; i < min(len(file), len(other)) && file[i] == other[i]; i++ {
		if file[i] == '/' {
			shared++
		}
	}
	if filekind.IsTest(other) {
		return shared - len(file)
	}
	return shared
}

// mentions picks the lines of docs that mean a name as code, and not as a word of their prose.
func (s *references) mentions(word string) []diff.Match {
	distinctive := strings.ContainsAny(word, "_./") || strings.ContainsFunc(word[1:], unicode.IsUpper)
	lines := slices.DeleteFunc(slices.Clone(s.docs[word]), func(line diff.Match) bool {
		return !distinctive && !strings.Contains(line.Text, "`"+word+"`") && !strings.Contains(line.Text, word+"(")
	})
	return lines[:min(len(lines), mostDocs)]
}

// roundRobin takes the first of every list, then the second, so that a short budget reaches them all.
func roundRobin(lists [][]diff.Match) []diff.Match {
	var matches []diff.Match
	seen := map[diff.Match]bool{}
	for turn := range max(mostCallers, mostDocs) {
		for _, list := range lists {
			if turn < len(list) && !seen[list[turn]] {
				matches, seen[list[turn]] = append(matches, list[turn]), true
			}
		}
	}
	return matches
}

func docLines(matches []diff.Match, size int) string {
	var text strings.Builder
	for _, match := range matches {
		if line := fmt.Sprintf("%s:%d: %s\n", match.Path, match.Line, Clip(match.Text, contextLineSize)); text.Len()+len(line) <= size {
			text.WriteString(line)
		}
	}
	if text.Len() == 0 {
		return ""
	}
	return Fence("docs", text.String())
}

// callSites shows each use with the lines that prepare its arguments and handle its result.
func (b *builder) callSites(ctx context.Context, uses []diff.Match, size int) string {
	const before, after, siteSize = 2, 4, 400
	uses = uses[:max(0, min(len(uses), size/siteSize))]
	slices.SortFunc(uses, func(a, b diff.Match) int { return cmp.Or(strings.Compare(a.Path, b.Path), a.Line-b.Line) })
	var sites strings.Builder
	var text string
	reads, shownTo := 0, 0
	for i, use := range uses {
		if i == 0 || uses[i-1].Path != use.Path {
			if text, shownTo, reads = "", 0, reads+1; reads <= mostReads {
				text, _ = b.change.Head.Read(ctx, use.Path) // Without it the matching line will do.
			}
		}
		if use.Line <= shownTo {
			continue
		}
		site := Excerpt(text, max(shownTo+1, use.Line-before), use.Line+after)
		if site == "" || sites.Len()+len(site) > size {
			site = fmt.Sprintf("%d  %s\n", use.Line, Clip(use.Text, contextLineSize))
		} else {
			shownTo = use.Line + after
		}
		sites.WriteString(use.Path + "\n" + site)
	}
	if sites.Len() == 0 {
		return ""
	}
	return Fence("code", sites.String())
}

// tests shows the nearest test of each file: whole if it is short, and else the names of its cases.
func (b *builder) tests(ctx context.Context, s *references, paths []string, size int) string {
	var text strings.Builder
	for _, file := range paths {
		candidates := s.tests[baseName(file)]
		if len(candidates) == 0 || !filekind.IsSource(file) || text.Len() >= size {
			continue
		}
		test := slices.MaxFunc(candidates, func(a, b string) int { return folderSimilarity(file, a) - folderSimilarity(file, b) })
		if b.quoted[test] {
			continue
		}
		content, err := b.change.Head.Read(ctx, test)
		if err != nil {
			continue
		}
		b.quoted[test] = true
		room := min(testSize, size-text.Len())
		if len(content) <= room {
			text.WriteString(Fence(test, Excerpt(content, 1, strings.Count(content, "\n")+1)))
		} else {
			text.WriteString(Fence("an outline of "+test, Clip(outline(content), room/2)))
		}
	}
	return text.String()
}

// folderSimilarity counts the folder names that a test's path shares with a file's, wherever they stand.
func folderSimilarity(file, test string) int {
	folders, count := strings.Split(path.Dir(file), "/"), 0
	for folder := range strings.SplitSeq(path.Dir(test), "/") {
		if slices.Contains(folders, folder) {
			count += 2
		} else {
			count--
		}
	}
	return count
}

// outline keeps the lines of a test file that name its cases.
func outline(content string) string {
	var text strings.Builder
	for i, line := range strings.Split(content, "\n") {
		code := strings.TrimSpace(line)
		opener := code[:max(0, strings.IndexAny(code, "( "))]
		if slices.Contains([]string{"it", "test", "describe", "context", "t.Run", "TEST", "TEST_F", "TEST_P", "TEST_CASE"}, opener) || declared(line) != "" {
			fmt.Fprintf(&text, "%d  %s\n", i+1, Clip(code, contextLineSize))
		}
		if text.Len() > testSize {
			break
		}
	}
	return text.String()
}
