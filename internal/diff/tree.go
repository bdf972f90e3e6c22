package diff

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// A Tree is a repository's regular files at one moment, read-only. Links are no
// part of it, so no path leads outside. It is safe for concurrent use.
type Tree interface {
	// Paths lists the files, sorted. With [ErrPartialTree] it lists only some.
	Paths(ctx context.Context) ([]string, error)
	// Read returns a file. The error for any other path is [fs.ErrNotExist].
	Read(ctx context.Context, path string) (string, error)
	// Search returns the matching lines of text files, by path and line. With
	// [ErrPartialTree] it has searched only some.
	Search(ctx context.Context, query Query) ([]Match, error)
}

// ErrPartialTree comes from a tree that knows only some of its files, as one read through an API does.
var ErrPartialTree = errors.New("only part of the repository is at hand")

// MaxFileSize is the size in bytes of the largest file that a tree reads.
const MaxFileSize = 16 << 20

// ErrTooLarge is a file above [MaxFileSize]. It is an [ErrPartialTree].
var ErrTooLarge = fmt.Errorf("it is larger than 16 MiB, so %w", ErrPartialTree)

// A Query is a search. Exactly one of Words and Pattern is set.
type Query struct {
	// Words match whole and as they are written; a line needs any one of them.
	Words []string
	// Pattern is a regular expression in Go's syntax.
	Pattern string
	// In keeps the files for which it is true; nil keeps all.
	In func(path string) bool
	// Limit is the most matches to return; 0 is any number.
	Limit int
}

// Regexp returns the expression that a matching line matches.
func (q Query) Regexp() (*regexp.Regexp, error) {
	if len(q.Words) == 0 {
		return regexp.Compile(q.Pattern)
	}
	quoted := make([]string, len(q.Words))
	for i, word := range q.Words {
		quoted[i] = regexp.QuoteMeta(word)
	}
	return regexp.Compile(`(?:^|\W)(?:` + strings.Join(quoted, "|") + `)(?:\W|$)`)
}

// A Match is a line that a search found.
type Match struct {
	Path string
	Line int
	Text string
}

// A MemoryTree is a [Tree] of texts by path.
type MemoryTree map[string]string

// Paths implements [Tree].
func (t MemoryTree) Paths(context.Context) ([]string, error) { return slices.Sorted(maps.Keys(t)), nil }

// Read implements [Tree].
func (t MemoryTree) Read(_ context.Context, path string) (string, error) {
	text, ok := t[path]
	if !ok {
		return "", &fs.PathError{Op: "read", Path: path, Err: fs.ErrNotExist}
	}
	return text, nil
}

// Search implements [Tree].
func (t MemoryTree) Search(ctx context.Context, query Query) ([]Match, error) {
	pattern, err := query.Regexp()
	if err != nil {
		return nil, err
	}
	var matches []Match
	for _, path := range slices.Sorted(maps.Keys(t)) {
		if err := context.Cause(ctx); err != nil {
			return matches, err
		}
		if query.In != nil && !query.In(path) || strings.ContainsRune(t[path], 0) {
			continue
		}
		for i, line := range strings.Split(t[path], "\n") {
			if !pattern.MatchString(line) {
				continue
			}
			if matches = append(matches, Match{Path: path, Line: i + 1, Text: line}); len(matches) == query.Limit {
				return matches, nil
			}
		}
	}
	return matches, nil
}
