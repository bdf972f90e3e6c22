package post

import (
	"pullgate/internal/diff"
	"pullgate/internal/finding"
	"pullgate/internal/plan"
)

// anchor returns where a comment on a finding can go, and whether that is exactly
// its lines. One bad anchor makes GitHub refuse a whole review, so a range that
// leaves its hunk is narrowed to one line, an added one if it has any.
func anchor(each finding.Finding, file diff.File) (inline plan.Inline, exact bool) {
	first, last := each.Line, each.LastLine()
	switch {
	case each.Removed:
		return plan.Inline{}, false
	case file.Anchorable(first, last) && first == last:
		return plan.Inline{Path: file.Path, Line: last}, true
	case file.Anchorable(first, last):
		return plan.Inline{Path: file.Path, StartLine: first, Line: last}, true
	}
	for _, hunk := range file.Hunks {
		for _, line := range hunk.Lines {
			switch {
			case line.Op == diff.Remove || line.New < first || line.New > last:
			case line.Op == diff.Add:
				return plan.Inline{Path: file.Path, Line: line.New}, false
			case inline.Line == 0:
				inline = plan.Inline{Path: file.Path, Line: line.New}
			}
		}
	}
	return inline, false
}
