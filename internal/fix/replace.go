package fix

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"pullgate/internal/finding"
)

// HasReplacement reports whether a finding brings its own repair.
func (i *Item) HasReplacement() bool {
	return i.Finding.Replacement != nil && !i.Finding.Removed && i.Finding.Line > 0
}

// applyReplacements is a [Repairer] that puts each finding's replacement in place of its
// lines. Of two findings whose lines overlap, only the later one in the file is applied.
func (r *run) applyReplacements(ctx context.Context, task Task) (map[string]string, error) {
	byPath := map[string][]finding.Finding{}
	for _, found := range task.Findings {
		byPath[found.Path] = append(byPath[found.Path], found)
	}
	for path, findings := range byPath {
		text, err := r.Workspace.Read(ctx, task.tree, path)
		if err != nil {
			return nil, err
		} else if strings.ContainsRune(text, 0) {
			continue // Its lines were numbered after decoding, so they are not these bytes' lines.
		}
		if err := r.Workspace.Write(path, replaceLines(text, findings)); err != nil {
			return nil, err
		}
	}
	return nil, nil
}

// replaceLines works from the end of the text, so that earlier line numbers stay valid. It keeps the file's line ends.
func replaceLines(text string, findings []finding.Finding) string {
	lines := strings.Split(text, "\n")
	limit := len(lines)
	for _, found := range slices.SortedFunc(slices.Values(findings), func(a, b finding.Finding) int { return cmp.Compare(b.Line, a.Line) }) {
		if found.LastLine() > limit {
			continue
		}
		code := *found.Replacement
		if strings.Contains(text, "\r\n") {
			code = strings.ReplaceAll(code, "\n", "\r\n")
		}
		if strings.HasSuffix(lines[found.LastLine()-1], "\r") {
			code += "\r"
		}
		lines, limit = slices.Replace(lines, found.Line-1, found.LastLine(), code), found.Line-1
	}
	return strings.Join(lines, "\n")
}
