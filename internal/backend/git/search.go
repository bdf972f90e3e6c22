package git

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"
	"regexp/syntax"
	"slices"
	"strconv"
	"strings"

	"pullgate/internal/diff"
)

// Search implements [diff.Tree]. git only narrows the lines down, to those that
// hold a fixed text which every match needs. The query is decided here.
func (t *Tree) Search(ctx context.Context, query diff.Query) ([]diff.Match, error) {
	matches, err := lineMatcher(query)
	if err != nil {
		return nil, err
	}
	needles := query.Words
	if len(needles) == 0 {
		parsed, _ := syntax.Parse(query.Pattern, syntax.Perl) // It has just compiled.
		needles = required(parsed)
	}
	var found []diff.Match
	keep := func(line diff.Match) (more bool) {
		if _, regular := t.blobs[line.Path]; regular && (query.In == nil || query.In(line.Path)) && matches(line.Text) {
			found = append(found, line)
		}
		return query.Limit == 0 || len(found) < query.Limit
	}
	if err = t.grep(ctx, needles, keep); errors.Is(err, errNoPCRE) {
		err = t.grep(ctx, nil, keep)
	}
	return found, err
}

// lineMatcher looks plain words up in a set, as an expression slows with each word.
func lineMatcher(query diff.Query) (func(line string) bool, error) {
	isBreak := func(char rune) bool {
		return char != '_' && (char < '0' || char > '9') && (char|0x20 < 'a' || char|0x20 > 'z')
	}
	plain, rest := map[string]bool{}, diff.Query{Pattern: query.Pattern}
	for _, word := range query.Words {
		if word == "" || strings.ContainsFunc(word, isBreak) {
			rest.Words = append(rest.Words, word)
		} else {
			plain[word] = true
		}
	}
	expression, err := rest.Regexp()
	if err != nil || len(query.Words) == 0 {
		return expression.MatchString, err
	}
	return func(line string) bool {
		for word := range strings.FieldsFuncSeq(line, isBreak) {
			if plain[word] {
				return true
			}
		}
		return slices.ContainsFunc(rest.Words, func(word string) bool { return strings.Contains(line, word) }) && expression.MatchString(line)
	}, nil
}

// required returns texts of which every match holds one, or nil if there are none.
func required(pattern *syntax.Regexp) (needles []string) {
	switch {
	case pattern.Op == syntax.OpLiteral && pattern.Flags&syntax.FoldCase == 0:
		return []string{string(pattern.Rune)}
	case pattern.Op == syntax.OpCapture, pattern.Op == syntax.OpPlus:
		return required(pattern.Sub[0])
	case pattern.Op == syntax.OpConcat:
		for _, part := range pattern.Sub {
			if own := required(part); own != nil && (needles == nil || len(own[0]) > len(needles[0])) {
				needles = own
			}
		}
	case pattern.Op == syntax.OpAlternate:
		for _, part := range pattern.Sub {
			own := required(part)
			if own == nil {
				return nil
			}
			needles = append(needles, own...)
		}
	}
	return needles
}

// errNoPCRE is a git built without Perl's expressions, or one that finds the expression too large.
var errNoPCRE = errors.New("git cannot compile the search")

// grep passes on the lines that hold any of the needles; with none, all lines.
func (t *Tree) grep(ctx context.Context, needles []string, visit func(diff.Match) (more bool)) error {
	// One expression reads each file once, where git's fixed strings read it once each.
	flavour, expression := "--perl-regexp", anyOf(slices.Compact(slices.Sorted(slices.Values(needles))))
	if len(needles) == 0 || strings.ContainsAny(expression, "\x00\r\n") {
		flavour, expression = "--basic-regexp", "^"
	}
	running, stop := context.WithCancel(ctx)
	defer stop()
	process := command(running, t.repo.dir, t.repo.env(), "grep", "-I", "-n", "-z", flavour, "-f", "-", t.id, "--")
	var stderr strings.Builder
	process.Stdin, process.Stderr = strings.NewReader(expression+"\n"), &stderr
	output, err := process.StdoutPipe()
	if err != nil {
		return err
	}
	if err := process.Start(); err != nil {
		return err
	}
	seen, satisfied := t.scan(output, visit)
	if satisfied {
		stop()
	}
	err = process.Wait()
	switch status := process.ProcessState.ExitCode(); {
	case satisfied || ctx.Err() != nil:
		return context.Cause(ctx)
	case status == 128 && !seen && flavour == "--perl-regexp":
		return errNoPCRE
	case stderr.Len() > 0 || status != 0 && status != 1:
		// git goes on past a blob that it lacks, and may still exit as if it had read all.
		first, _, _ := strings.Cut(stderr.String(), "\n")
		return fmt.Errorf("%w (git grep: %s)", diff.ErrPartialTree, cmp.Or(first, fmt.Sprint(err)))
	}
	return nil
}

// scan reads git's lines until they end or visit is satisfied.
func (t *Tree) scan(output io.Reader, visit func(diff.Match) bool) (seen, satisfied bool) {
	reader := bufio.NewReaderSize(output, 64<<10)
	for ; ; seen = true {
		name, _ := reader.ReadString(0)
		number, _ := reader.ReadString(0)
		text, err := reader.ReadString('\n')
		if err != nil {
			return seen, false
		}
		line, _ := strconv.Atoi(number[:len(number)-1])
		if !visit(diff.Match{Path: name[len(t.id)+1 : len(name)-1], Line: line, Text: text[:len(text)-1]}) {
			return true, true
		}
	}
}

// anyOf writes sorted, distinct texts as an expression shaped like a trie, so
// that the time to try it hardly grows with their number.
func anyOf(texts []string) string {
	var branches []string
	for len(texts) > 0 {
		if texts[0] == "" {
			return "" // It starts all the others.
		}
		first := texts[0][:1]
		var tails []string
		for ; len(texts) > 0 && strings.HasPrefix(texts[0], first); texts = texts[1:] {
			tails = append(tails, texts[0][1:])
		}
		branches = append(branches, regexp.QuoteMeta(first)+anyOf(tails))
	}
	if len(branches) == 1 {
		return branches[0]
	}
	return "(?:" + strings.Join(branches, "|") + ")"
}
