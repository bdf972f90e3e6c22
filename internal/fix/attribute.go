package fix

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"pullgate/internal/diff"
	"pullgate/internal/finding"
	"pullgate/internal/rules/codetext"
	"pullgate/internal/rules/filekind"
)

// reach is how many lines from a finding a change may be, and still be taken for its repair.
const reach = 5

// An attribution is the part of a change that belongs to one finding.
type attribution struct {
	// changed says that some of the change may be its repair.
	changed bool
	// own holds, by path, the pieces that can be no other finding's. Only they can prove it.
	own map[string][]diff.Hunk
}

// attribute assigns each piece of a change to the finding that it repairs, so that one
// finding's test is not taken as proof of another. A piece goes to the nearest finding within
// reach. Other pieces, such as imports and helpers, do not count as a change to any further
// finding.
func attribute(files []diff.File, items []*Item) map[*Item]attribution {
	attributions := map[*Item]attribution{}
	give := func(owners []*Item, path string, pieces []diff.Hunk) {
		for _, item := range owners {
			part := attributions[item]
			if !part.changed {
				part = attribution{changed: true, own: map[string][]diff.Hunk{}}
			}
			if len(owners) == 1 && len(pieces) > 0 {
				part.own[path] = pieces
			}
			attributions[item] = part
		}
	}
	var unnamed, remote []diff.File
	for _, file := range files {
		naming := filter(items, func(item *Item) bool { return names(item, file) })
		near := byNearness(piecesOf(file), naming)
		switch {
		case len(naming) == 0:
			unnamed = append(unnamed, file)
		case len(near) == 0:
			remote = append(remote, file)
		case len(naming) == 1:
			give(naming, file.Path, piecesOf(file))
		default:
			for item, pieces := range near {
				give([]*Item{item}, file.Path, pieces)
			}
		}
	}
	// A change far from its file's findings may be there for another file's.
	ambiguous := len(attributions)+len(remote) > 1
	for _, file := range remote {
		if naming := filter(items, func(item *Item) bool { return names(item, file) }); ambiguous {
			give(naming, file.Path, nil)
		} else {
			give(naming, file.Path, piecesOf(file))
		}
	}
	served := len(attributions) > 0
	for _, file := range unnamed {
		switch {
		case filekind.IsTest(file.Path):
			give(filter(items, func(item *Item) bool {
				return item.Finding.Lens == finding.Tests && (len(items) == 1 || namedFor(file.Path, item.Finding.Path))
			}), file.Path, nil)
		case filekind.IsDoc(file.Path):
		case len(items) == 1 || !served:
			give(items, file.Path, piecesOf(file))
		}
	}
	return attributions
}

func names(item *Item, file diff.File) bool {
	return item.Finding.Path == file.Path || item.Finding.Path == cmp.Or(file.OldPath, file.Path)
}

func filter(items []*Item, keep func(*Item) bool) []*Item {
	return slices.DeleteFunc(slices.Clone(items), func(item *Item) bool { return !keep(item) })
}

// byNearness has an entry for each finding with a piece within reach, which
// holds the pieces that are nearer to it than to any other.
func byNearness(pieces []diff.Hunk, items []*Item) map[*Item][]diff.Hunk {
	near := map[*Item][]diff.Hunk{}
	for _, whole := range pieces {
		parts := []diff.Hunk{whole}
		if len(nearest(whole, items)) > 1 {
			parts = lineByLine(whole)
		}
		for _, part := range parts {
			owners := nearest(part, items)
			for _, item := range owners {
				own := near[item]
				if len(owners) == 1 {
					own = append(own, part)
				}
				near[item] = own
			}
		}
	}
	return near
}

func nearest(piece diff.Hunk, items []*Item) []*Item {
	least := reach
	for _, item := range items {
		least = min(least, distance(piece, item.Finding))
	}
	return filter(items, func(item *Item) bool { return distance(piece, item.Finding) == least })
}

// distance is how many lines lie between a piece and a finding.
func distance(piece diff.Hunk, found finding.Finding) int {
	first, last := piece.OldStart, piece.OldStart+len(textOf(piece, diff.Remove))-1
	gap := max(found.Line-last, first-found.LastLine(), 0)
	if last < first && gap > 0 {
		// New code at the margin is an import or a helper, wherever it was put.
		added := textOf(piece, diff.Add)
		if at := slices.IndexFunc(added, func(line string) bool { return strings.TrimSpace(line) != "" }); at < 0 || codetext.Indent(added[at]) == 0 {
			return math.MaxInt
		}
	}
	return gap
}
