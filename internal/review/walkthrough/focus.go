package walkthrough

import (
	"fmt"
	"slices"

	"pullgate/internal/finding"
	"pullgate/internal/pr"
	"pullgate/internal/rules/filekind"
)

func describeRisk(risk filekind.Risk) (name, why string) {
	switch risk {
	case filekind.Migration:
		return "migration", "A migration is hard to undo. Check what it locks, and whether the old code still runs after it."
	case filekind.Auth:
		return "auth", "By its name, it decides who may do what. Check the paths that should be refused."
	case filekind.Workflow:
		return "CI workflow", "A workflow runs with the repository's secrets. Check its triggers and permissions."
	case filekind.State:
		return "data or money", "By its name, it changes stored data or moves money. Check a retry, and a failure halfway."
	}
	return "", ""
}

// focus returns the model's choice of files to look at hardest. Without one, it picks the
// largest file of each risk, a deleted test, and the largest change to existing code.
func focus(files fileList, proposed []finding.Focus) []finding.Focus {
	if len(proposed) > 0 {
		return proposed
	}
	chosen := []finding.Focus{}
	choose := func(candidates fileList, why func(file) string) {
		if len(candidates) == 0 || len(chosen) == maxFocus {
			return
		}
		largest := slices.MaxFunc(candidates, func(a, b file) int { return a.Added + a.Removed - b.Added - b.Removed })
		if !slices.ContainsFunc(chosen, func(other finding.Focus) bool { return other.Path == largest.path }) {
			chosen = append(chosen, finding.Focus{Path: largest.path, Why: why(largest)})
		}
	}
	for risk := filekind.Migration; risk > filekind.Ordinary; risk-- {
		_, why := describeRisk(risk)
		choose(files.where(func(each file) bool { return each.risk == risk }), func(file) string { return why })
	}
	choose(files.where(func(each file) bool { return each.change == pr.Deleted && filekind.IsTest(each.path) }), func(file) string {
		return "This test is deleted. Check that what it covered is gone or tested elsewhere."
	})
	code := files.where(func(each file) bool {
		return filekind.IsSource(each.path) && !filekind.IsTest(each.path) && each.Added > 0
	})
	choose(code.where(func(each file) bool { return each.change != pr.Added }), func(each file) string {
		return fmt.Sprintf("It is the largest change to existing code (%s).", each.Size)
	})
	choose(code.where(func(each file) bool { return each.change == pr.Added }), func(each file) string {
		return fmt.Sprintf("It is the largest new source file (%d lines).", each.Added)
	})
	return chosen
}
