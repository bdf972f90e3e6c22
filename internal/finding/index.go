package finding

import "slices"

// An Index finds the repeats of a finding in a list without comparing it with all of them.
type Index struct {
	findings []Finding
	// byID and byPath hold positions in the list. Those of a path are in order of line.
	byID, byPath map[string][]int
}

// NewIndex indexes a list. The findings' ids, paths and lines must not change afterwards.
func NewIndex(findings []Finding) Index {
	index := Index{findings: findings, byID: map[string][]int{}, byPath: map[string][]int{}}
	for i, each := range findings {
		index.byID[each.ID], index.byPath[each.Path] = append(index.byID[each.ID], i), append(index.byPath[each.Path], i)
	}
	for _, positions := range index.byPath {
		slices.SortStableFunc(positions, func(a, b int) int { return findings[a].Line - findings[b].Line })
	}
	return index
}

// Find returns the position of a listed finding for which matches(listed, found) is
// true, or -1. It tries those with the same id, and then the nearest in the same file.
func (x Index) Find(found Finding, matches func(listed, found Finding) bool) int {
	const eitherSide = 20
	inFile := x.byPath[found.Path]
	next, _ := slices.BinarySearchFunc(inFile, found.Line, func(position, line int) int { return x.findings[position].Line - line })
	for _, candidates := range [][]int{x.byID[found.ID], inFile[max(next-eitherSide, 0):min(next+eitherSide, len(inFile))]} {
		for _, position := range candidates {
			if matches(x.findings[position], found) {
				return position
			}
		}
	}
	return -1
}
