package ci

import (
	"slices"

	"pullgate/internal/pr"
)

// NeverReported returns the checks that some of the pull requests require, and
// that have reported on none of their heads.
func NeverReported(pulls []*pr.Snapshot) []string {
	required := map[pr.RequiredCheck]pr.Dialect{}
	var reported []pr.Check
	for _, pull := range pulls {
		rules, _ := pull.Rules()
		for _, check := range rules.Checks {
			required[check] = pull.Dialect
		}
		checks, _ := pull.Checks.Get()
		reported = append(reported, checks...)
	}
	var names []string
	for wanted, dialect := range required {
		if !slices.ContainsFunc(reported, func(check pr.Check) bool { return satisfies(dialect, check, wanted) }) {
			names = append(names, wanted.Name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
