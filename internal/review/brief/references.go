package brief

import (
	"context"
	"maps"
	"path"
	"slices"
	"strings"
	"unicode"

	"pullgate/internal/diff"
	"pullgate/internal/pr"
	"pullgate/internal/rules/filekind"
)

const (
	// mostWords bounds the search, so that its cost does not grow with the change.
	mostWords = 100
	// mostWordsOfFile keeps one file from taking them all.
	mostWordsOfFile = 25
	mostMatches     = 10_000
)

// references holds the uses, docs and tests of the changed files in the rest of the repository.
type references struct {
	// words holds, by changed path, the names that were searched for.
	words map[string][]string
	// code and docs hold the lines that name a word and that no view shows.
	code, docs map[string][]diff.Match
	// tests holds the paths of tests by their subject.
	tests map[string][]string
}

// references searches the tree once, for all files.
func (b *builder) references(ctx context.Context, views []*view, paths []string) (*references, error) {
	s := &references{words: map[string][]string{}, code: map[string][]diff.Match{}, docs: map[string][]diff.Match{}, tests: map[string][]string{}}
	for _, each := range paths {
		if filekind.IsTest(each) && b.shown[each] == nil && !b.ignored(each) {
			s.tests[baseName(each)] = append(s.tests[baseName(each)], each)
		}
	}
	wanted, families := s.chooseWords(views)
	if len(wanted) == 0 {
		return s, nil
	}
	docs := b.config.Review.Documentation.Enabled
	matches, err := b.change.Head.Search(ctx, diff.Query{
		Words: slices.Sorted(maps.Keys(wanted)),
		In: func(file string) bool {
			return (families[language(file)] || docs && isCurrentDoc(file)) && !b.ignored(file)
		},
		Limit: mostMatches,
	})
	s.file(matches, wanted, b.shown)
	return s, b.allowPartial(err)
}

// chooseWords picks the names to search for, from the riskiest files first.
func (s *references) chooseWords(views []*view) (wanted, families map[string]bool) {
	wanted, families = map[string]bool{}, map[string]bool{}
	for _, view := range views {
		file := view.file
		if len(wanted) >= mostWords || filekind.IsTest(file.Path) || filekind.IsDoc(file.Path) {
			continue
		}
		var words []string
		// Whatever uses a new file is itself part of the change.
		if filekind.IsSource(file.Path) && file.Change != pr.Added {
			words, families[language(file.Path)] = view.symbols(), true
		}
		words = firstDistinct(append([]string{file.Path, file.OldPath}, words...), mostWordsOfFile)
		s.words[file.Path] = words
		for _, word := range words {
			wanted[word] = true
		}
	}
	return wanted, families
}

// file sorts matches by the words in them.
func (s *references) file(matches []diff.Match, wanted map[string]bool, shown map[string]*view) {
	visible := map[string]map[int]bool{}
	for _, match := range matches {
		if view := shown[match.Path]; view != nil && visible[match.Path] == nil {
			visible[match.Path] = view.visibleLines()
		}
		if visible[match.Path][match.Line] || len(match.Text) > rowSize {
			continue
		}
		words, into := strings.FieldsFunc(match.Text, func(r rune) bool { return !inName(r) }), s.code
		if filekind.IsDoc(match.Path) {
			words, into = append(words, pathsIn(match.Text)...), s.docs
		}
		for _, word := range firstDistinct(slices.DeleteFunc(words, func(word string) bool { return !wanted[word] }), mostWords) {
			into[word] = append(into[word], match)
		}
	}
}

func inName(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }

// pathsIn returns the words of a line as they would be if they were paths from the root.
func pathsIn(line string) []string {
	words := strings.FieldsFunc(line, func(r rune) bool { return !inName(r) && !strings.ContainsRune("./-@", r) })
	for i, word := range words {
		words[i] = strings.TrimPrefix(path.Clean("/"+strings.TrimRight(word, ".")), "/")
	}
	return words
}

// isCurrentDoc reports whether a file documents the present. Changelogs and the like describe
// the past, so no change makes them false.
func isCurrentDoc(file string) bool {
	lower := strings.ToLower(file)
	return filekind.IsDoc(file) && !filekind.IsTest(file) && !slices.ContainsFunc(
		[]string{"changelog", "changes", "history", "release", "news", "license", "notice"},
		func(word string) bool { return strings.HasPrefix(lower, word) || strings.Contains(lower, "/"+word) })
}

// ignored reports whether a file is kept even from being context. Docs are always context.
func (b *builder) ignored(file string) bool { return Ignored(file, b.config, true) }

// firstDistinct returns the first words that are neither empty nor repeats.
func firstDistinct(words []string, most int) []string {
	var distinct []string
	for _, word := range words {
		if len(distinct) < most && word != "" && !slices.Contains(distinct, word) {
			distinct = append(distinct, word)
		}
	}
	return distinct
}
