package fix

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"

	"pullgate/internal/diff"
	"pullgate/internal/pr"
	"pullgate/internal/rules/codetext"
	"pullgate/internal/rules/filekind"
	"pullgate/internal/rules/testcode"
)

// skipPattern matches conditional skips and similar markers. A review allows them, but a repair may not add them.
var skipPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)\b(?:t|tb|it|test|describe|suite|this|pytest|mark|unittest)\.(?:skip\w*|todo|xfail|expectedFailure|failing)\b` +
		`|\b(?:skip|todo)\s*:\s*(?:true|['"])|//go:build .*\bignore\b`)
})

var earlyExit = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)^\s*(?:return|return 0|exit|exit 0|\w+\.exit\(0?\));?\s*$`)
})

var token = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\w+|\S`) })

// weakens says how a change takes away from a test, or returns "". What is there
// may be reworded only if the file is named, by a finding or by the operator.
func weakens(file diff.File, before, after string, named bool) string {
	old := cmp.Or(file.OldPath, file.Path)
	isTest := filekind.IsTest(old)
	if !isTest && !filekind.AddsInlineTest(old, strings.Split(before, "\n")) {
		return ""
	}
	count := func(text string) int {
		return len(testcode.Skips(file.Path, text)) + len(skipPattern().FindAllStringIndex(text, -1))
	}
	had, has := assertionsIn(before), assertionsIn(after)
	switch {
	case isTest && (file.Change == pr.Deleted || !filekind.IsTest(file.Path)):
		return "it deleted the test " + old
	case count(after) > count(before), isTest && addsEarlyExit(file, after):
		return "it skipped a test in " + file.Path
	case len(has) < len(had), !named && !containsAll(has, had):
		return "it took assertions out of " + file.Path
	case isTest && !named && file.Change != pr.Added && rewrites(file):
		return "it rewrote part of the test " + file.Path + ", to which it may only add (--allow-path would let it)"
	}
	return ""
}

// addsEarlyExit reports whether a return or an exit was put in front of code that was there, or at the end of a script, whose status it hides.
func addsEarlyExit(file diff.File, after string) bool {
	lines := strings.Split(after, "\n")
	for _, piece := range piecesOf(file) {
		added := textOf(piece, diff.Add)
		rest := lines[min(piece.NewStart-1+len(added), len(lines)):]
		next := slices.IndexFunc(rest, func(line string) bool { return strings.TrimSpace(line) != "" })
		margin := 0
		if next >= 0 {
			margin = codetext.Indent(rest[next])
		}
		if file.Change != pr.Added && slices.ContainsFunc(added, func(line string) bool { return earlyExit().MatchString(line) && codetext.Indent(line) <= margin }) {
			return true
		}
	}
	return false
}

// rewrites reports whether a test lost anything but imports and comments. Its
// cases, inputs and expected output matter as much as its assertions.
func rewrites(file diff.File) bool {
	moved := map[string]bool{}
	for _, line := range file.Added() {
		moved[strings.TrimSpace(line.Text)] = true
	}
	return file.Binary || file.Unread || file.ModeChanged || slices.ContainsFunc(piecesOf(file), func(piece diff.Hunk) bool {
		lost := slices.DeleteFunc(textOf(piece, diff.Remove), func(line string) bool {
			return moved[strings.TrimSpace(line)] || testcode.HoldsTests(file.Path) && isImport(line)
		})
		wanted := tokensOf(lost)
		for _, each := range tokensOf(textOf(piece, diff.Add)) {
			if len(wanted) > 0 && wanted[0] == each {
				wanted = wanted[1:]
			}
		}
		return len(wanted) > 0
	})
}

func tokensOf(lines []string) []string {
	return token().FindAllString(comment().ReplaceAllString(strings.Join(lines, "\n"), ""), -1)
}

// containsAll reports whether every item is there as often as it was.
func containsAll(has, had []string) bool {
	counts := map[string]int{}
	for _, item := range has {
		counts[item]++
	}
	for _, item := range had {
		if counts[item]--; counts[item] < 0 {
			return false
		}
	}
	return true
}
