package ci

import (
	"slices"

	"pullgate/internal/pr"
)

// RequiredBy names the checks that some of the pull requests require, and
// those of them that have reported on none of their heads.
func RequiredBy(pulls []*pr.Snapshot) (all, neverReported []string) {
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
	for wanted, dialect := range required {
		all = append(all, wanted.Name)
		if !slices.ContainsFunc(reported, func(check pr.Check) bool { return satisfies(dialect, check, wanted) }) {
			neverReported = append(neverReported, wanted.Name)
		}
	}
	slices.Sort(all)
	slices.Sort(neverReported)
	return slices.Compact(all), slices.Compact(neverReported)
}
