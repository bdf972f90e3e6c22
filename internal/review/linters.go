package review

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"pullgate/internal/diff"
	"pullgate/internal/finding"
	"pullgate/internal/render"
	"pullgate/internal/review/linter"
)

// lint returns the linters' results that lie on added lines, as findings.
func (r *run) lint(ctx context.Context) []finding.Finding {
	for _, tool := range r.Linters.Unfinished {
		r.gap("The run of %s failed, by its own report, so its results may be partial.", tool)
	}
	byPath := map[string][]linter.Result{}
	var names []string
	for _, each := range r.Linters.Results {
		if byPath[each.Path] == nil {
			names = append(names, each.Path)
		}
		byPath[each.Path] = append(byPath[each.Path], each)
	}
	if len(names) == 0 {
		return nil
	}
	tree, _ := r.change.Head.Paths(ctx) // A partial list only makes namesakes harder to tell apart.
	var found []finding.Finding
	for _, name := range names {
		if file, ok := r.change.FileNamed(name); ok && !isNamesake(name, file.Path, tree) && r.isScanned(file.Path) {
			found = append(found, r.placeResults(file, byPath[name])...)
		}
	}
	return found
}

// isNamesake reports whether a name fits another file of the sorted tree better than the changed one.
func isNamesake(name, changed string, tree []string) bool {
	for rest := path.Clean(strings.ReplaceAll(name, `\`, "/")); rest != "" && rest != changed; _, rest, _ = strings.Cut(rest, "/") {
		if _, exists := slices.BinarySearch(tree, rest); exists {
			return true
		}
	}
	return false
}

// placeResults puts each result on the first added line in its range, and drops those that have none.
func (r *run) placeResults(file diff.File, results []linter.Result) (found []finding.Finding) {
	const longestMessage = 2000
	lines := file.Without(diff.Remove)
	index := finding.NewFileLines(file.Path, lines)
	for _, each := range results {
		at, _ := slices.BinarySearchFunc(lines, each.Line, func(line diff.Line, number int) int { return line.New - number })
		for at < len(lines) && lines[at].New <= each.EndLine && lines[at].Op != diff.Add {
			at++
		}
		if at == len(lines) || lines[at].New > each.EndLine {
			continue
		}
		result := finding.Finding{
			Source: each.Tool, Rule: each.Rule, Severity: finding.Minor, Lens: finding.Correctness,
			Claim:   render.Shorten(r.mask(each.Message), longestMessage),
			Failure: fmt.Sprintf("%s reports it under the rule %s.", each.Tool, each.Rule),
			Fix:     cmp.Or(r.mask(each.Help), "Change the code, or suppress the rule here with a reason."),
		}
		if each.IsError {
			result.Severity = finding.High
		}
		if each.IsSecurity {
			result.Lens = finding.Security
		}
		found = append(found, index.Place(at, result))
	}
	return found
}

// clearedByLinters returns the ids of the open findings of the linters that ran to
// their end. Those that a linter reports again stay open, and the others are fixed.
func (r *run) clearedByLinters() (ids []string) {
	for _, earlier := range r.open {
		if earlier.Rule != "" && slices.Contains(r.Linters.Tools, earlier.Source) && !slices.Contains(r.Linters.Unfinished, earlier.Source) {
			ids = append(ids, earlier.ID)
		}
	}
	return ids
}
