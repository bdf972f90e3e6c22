package fix

import (
	"math"
	"slices"

	"pullgate/internal/diff"
	"pullgate/internal/finding"
	"pullgate/internal/rules/filekind"
)

// share says which part of a change is whose repair, so that one finding's
// test is not taken for another's proof. A hunk in a file that findings name
// goes to the nearest of them. Other files go to those left with nothing: tests
// to a finding about tests, and code to any.
func share(files []diff.File, items []*Item) map[*Item][]diff.File {
	shares := map[*Item][]diff.File{}
	var unnamed []diff.File
	for _, file := range files {
		naming := slices.DeleteFunc(slices.Clone(items), func(item *Item) bool { return item.Finding.Path != file.Path && item.Finding.Path != file.OldPath })
		if len(naming) == 0 {
			unnamed = append(unnamed, file)
		}
		for _, item := range naming {
			own := file
			own.Hunks = slices.DeleteFunc(slices.Clone(file.Hunks), func(hunk diff.Hunk) bool {
				return slices.ContainsFunc(naming, func(other *Item) bool { return distance(hunk, other.Finding) < distance(hunk, item.Finding) })
			})
			if len(own.Hunks) > 0 || len(file.Hunks) == 0 {
				shares[item] = []diff.File{own}
			}
		}
	}
	for _, item := range items {
		if shares[item] != nil {
			continue
		}
		for _, file := range unnamed {
			if filekind.IsTest(file.Path) == (item.Finding.Lens == finding.Tests) && !filekind.IsDoc(file.Path) {
				shares[item] = append(shares[item], file)
			}
		}
	}
	return shares
}

// distance is how many lines lie between a finding and the nearest line that a hunk changes.
func distance(hunk diff.Hunk, found finding.Finding) int {
	nearest, at := math.MaxInt, hunk.OldStart
	for _, line := range hunk.Lines {
		if line.Op != diff.Add {
			at = line.Old
		}
		if line.Op != diff.Context {
			nearest = min(nearest, max(found.Line-at, at-found.LastLine(), 0))
		}
	}
	return nearest
}
