package bots

import (
	"slices"

	"pullgate/internal/policy"
	"pullgate/internal/pr"
)

// Excused reports whether a failed check is red only because its bot did not
// review. A workflow is never excused: the pull request can give one any name.
func Excused(check pr.Check, reports []Report, known map[string]policy.Bot) bool {
	name, ok := OwnerOf(check, known)
	return ok && !check.App.IsActions() && slices.ContainsFunc(reports, func(report Report) bool { return report.Name == name && report.Idle != "" })
}
