package review_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"pullgate/internal/diff"
	"pullgate/internal/policy"
	"pullgate/internal/pr"
	"pullgate/internal/review"
)

// An indexedTree looks words up, so that the time of a search, which is the tree's own, is left out.
type indexedTree struct {
	diff.MemoryTree
	uses map[string][]diff.Match
}

func (t indexedTree) Search(_ context.Context, query diff.Query) ([]diff.Match, error) {
	var matches []diff.Match
	for path := range t.MemoryTree {
		query.In(path)
	}
	for _, word := range query.Words {
		matches = append(matches, t.uses[word]...)
	}
	return matches, nil
}

// largeChange changes lines, 50 in a file, of a repository of 5,000 files that call each other.
func largeChange(lines int) diff.Change {
	const files, functions = 5000, 25
	head := diff.MemoryTree{"AGENTS.md": "Money is cents.\n"}
	uses := map[string][]diff.Match{}
	change := diff.Change{Head: indexedTree{head, uses}, Base: head}
	for n := range files {
		var text strings.Builder
		file := diff.File{Path: fmt.Sprintf("src/area%d/module%d.ts", n/50, n), Change: pr.Modified}
		for i := range functions {
			callee := fmt.Sprintf("step%dof%d", i, (n+files/2)%files)
			body := "  return " + callee + "(order);"
			uses[callee] = []diff.Match{{Path: file.Path, Line: 4*i + 2, Text: body}}
			fmt.Fprintf(&text, "export function step%dof%d(order) {\n%s\n}\n\n", i, n, body)
			file.Hunks = append(file.Hunks, diff.Hunk{OldStart: 4*i + 2, NewStart: 4*i + 2, Lines: []diff.Line{
				{Op: diff.Remove, Text: "  return 0;", Old: 4*i + 2}, {Op: diff.Add, Text: body, New: 4*i + 2},
			}})
		}
		if head[file.Path] = text.String(); n < lines/(2*functions) {
			change.Files = append(change.Files, file)
		}
	}
	return change
}

// BenchmarkRun measures all but the model's work.
func BenchmarkRun(b *testing.B) {
	for _, lines := range []int{1_000, 10_000} {
		b.Run(fmt.Sprint(lines), func(b *testing.B) {
			change, config := largeChange(lines), policy.Default()
			b.ReportAllocs()
			for b.Loop() {
				result, err := review.Run(b.Context(), change, review.Options{Policy: config, Model: scripted(saying(noFindings), nil)})
				if err != nil || !result.Complete {
					b.Fatal(result, err)
				}
			}
		})
	}
}

// BenchmarkSecondReview shows that the time for each earlier finding does not grow with their number.
func BenchmarkSecondReview(b *testing.B) {
	for _, count := range []int{500, 1_000, 2_000, 4_000} {
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			var text strings.Builder
			for i := range count {
				fmt.Fprintf(&text, "test.skip('case %d', () => {});\n", i)
			}
			change, options := adding("src/a.test.ts", text.String()), review.Options{Policy: policy.Default(), ModelOff: true}
			first, err := review.Run(b.Context(), change, options)
			if err != nil || len(first.Findings) != count {
				b.Fatal(len(first.Findings), err)
			}
			options.Prior = after(first)
			for b.Loop() {
				if again, err := review.Run(b.Context(), change, options); err != nil || len(again.Findings) != count {
					b.Fatal(err)
				}
			}
		})
	}
}
