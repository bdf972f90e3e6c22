package report

import (
	"cmp"
	"slices"
	"strings"

	"pullgate/internal/finding"
	"pullgate/internal/render"
	"pullgate/internal/review"
)

// Location says where a finding is. That of a missing test may be in no file.
func Location(each finding.Finding) string {
	return cmp.Or(render.Place(each.Path, each.Line), "(whole change)")
}

// byReason says each reason once, with its files.
func byReason(omissions []review.Omission) []string {
	var reasons []string
	paths := map[string][]string{}
	for _, each := range omissions {
		if paths[each.Reason] == nil {
			reasons = append(reasons, each.Reason)
		}
		paths[each.Reason] = append(paths[each.Reason], each.Path)
	}
	for i, reason := range reasons {
		reasons[i] = render.List(paths[reason], maxListed) + ": " + reason
	}
	return reasons
}

// unread lists the files that were not read, and their reasons unless one gap has said it all.
func unread(result *review.Result) []string {
	lines := byReason(result.Unread)
	if len(lines) == 1 && inGaps(result, maxListed, result.Unread[0].Reason) {
		lines[0] = strings.TrimSuffix(lines[0], ": "+result.Unread[0].Reason)
	}
	return lines
}

// droppedNotInGaps returns the dropped claims that the first so many gaps do not show.
func droppedNotInGaps(result *review.Result, gaps int) []finding.Dropped {
	return slices.DeleteFunc(slices.Clone(result.Dropped), func(each finding.Dropped) bool {
		return inGaps(result, gaps, each.Path+" could not be grounded ("+each.Reason+"): "+each.Claim)
	})
}

func inGaps(result *review.Result, first int, text string) bool {
	return slices.ContainsFunc(result.Gaps[:min(len(result.Gaps), first)], func(gap string) bool { return strings.Contains(gap, text) })
}

// notes returns the result's notes, except one that repeats the verdict's advice.
func notes(result *review.Result) []string {
	advised := advice(result)
	return slices.DeleteFunc(slices.Clone(result.Notes), func(note string) bool { return note == advised })
}

// rationale returns a suggestion's reason, or asks the author for one.
func rationale(each finding.Suggestion) string {
	if each.Rationale == finding.NotStated {
		return finding.NotStated + ". TODO(author): give the reason."
	}
	return each.Rationale
}
