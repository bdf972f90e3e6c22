package analyze

import (
	"fmt"
	"slices"
	"strings"

	"pullgate/internal/diff"
	"pullgate/internal/finding"
	"pullgate/internal/policy"
	"pullgate/internal/rules/filekind"
)

// A leak is a secret on an added line.
type leak struct {
	line int
	rule string
}

// leaksIn returns the secrets that deserve a finding, at most one a line. text is the lines joined.
func leaksIn(file, text string, lines []diff.Line, found []secret) []leak {
	var leaks []leak
	starts := startsOf(text)
	for _, each := range found {
		index := starts.indexAt(each.start)
		if each.maskOnly || lines[index].Op != diff.Add || isHarmless(file, text[each.start:each.end], each) {
			continue
		}
		// A key starts at its BEGIN line.
		if each.rule == privateKeyRule && index > 0 && lines[index-1].Op == diff.Add && strings.Contains(lines[index-1].Text, "-----BEGIN") {
			index--
		}
		if len(leaks) == 0 || leaks[len(leaks)-1].line != lines[index].New {
			leaks = append(leaks, leak{lines[index].New, each.rule})
		}
	}
	return leaks
}

// isHarmless spots the credentials that tests and examples make up. A
// provider's token that looks real is a leak wherever it is.
func isHarmless(file, value string, found secret) bool {
	isExample := filekind.IsTest(file) || slices.ContainsFunc(strings.FieldsFunc(strings.ToLower(file), func(r rune) bool { return r == '/' || r == '.' }),
		func(part string) bool {
			return slices.Contains([]string{"examples", "sample", "samples", "mocks", "fixture"}, part)
		}) ||
		strings.HasSuffix(file, ".example") || strings.HasSuffix(file, ".template") || strings.HasPrefix(file, "example/") || strings.Contains(file, ".example.")
	switch {
	case found.selfIdentifying:
		return (isExample || filekind.IsDoc(file)) && looksFake(value)
	case found.rule == privateKeyRule:
		return isExample
	}
	return isExample || filekind.IsDoc(file) || looksFake(value) || filekind.Of(file, policy.Files{}).Mechanical()
}

// report turns the leaks of a masked file into findings.
func report(file diff.File, leaks []leak) []finding.Finding {
	if len(leaks) == 0 {
		return nil
	}
	var found []finding.Finding
	lines := file.Without(diff.Remove)
	page := finding.NewFileLines(file.Path, lines)
	indexOf := map[int]int{}
	for index, line := range lines {
		indexOf[line.New] = index
	}
	for _, each := range leaks {
		found = append(found, page.Place(indexOf[each.line], finding.Finding{
			Source: finding.Secrets, Severity: finding.Critical, Lens: finding.Security,
			Claim:   fmt.Sprintf("This line adds a secret (%s).", each.rule),
			Failure: "Anyone who can read the repository or its history can use it, even after a later commit deletes it.",
			Fix:     "Revoke it, and read the new one from the environment or a secret store.",
		}))
	}
	return found
}
