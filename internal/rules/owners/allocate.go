package owners

import (
	"slices"
	"strings"
)

// An Allocation is an owner's share of a change.
type Allocation struct {
	// Owner is as it is written, such as "@acme/web".
	Owner string
	Files int
}

// Allocate counts each path for every one of its owners. The owner with the
// most files comes first, and ties keep the order in which they were met.
func (f *File) Allocate(paths []string) []Allocation {
	var shares []Allocation
	positions := map[string]int{}
	lastPath := map[string]int{}
	for index, path := range paths {
		names, _ := f.Match(path)
		for _, name := range names {
			// GitHub ignores letter case, and a line may name an owner twice.
			key := strings.ToLower(name)
			if _, known := positions[key]; !known {
				positions[key] = len(shares)
				shares = append(shares, Allocation{Owner: name})
			} else if lastPath[key] == index {
				continue
			}
			lastPath[key] = index
			shares[positions[key]].Files++
		}
	}
	slices.SortStableFunc(shares, func(left, right Allocation) int { return right.Files - left.Files })
	return shares
}
