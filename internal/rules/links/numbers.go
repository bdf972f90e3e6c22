package links

import (
	"regexp"
	"strconv"
	"sync"

	"pullgate/internal/pr"
	"pullgate/internal/rules/markdown"
)

// closingNumber matches a closing keyword and a number with no #. It leaves out a version, a date, a percentage and a count, as in "fix 3 bugs".
var closingNumber = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)\b(?:fix(?:e[sd])?|close[sd]?|resolve[sd]?):?\s+([1-9]\d{0,8})(?:$|[,;)]|\s+(?:\PL|(?:and|by|in|for|with|too)\b)|\.(?:\s|$))`)
})

// ClosingNumbers returns the issues that a description names as in "Fixes 4". No forge takes that for a link.
func ClosingNumbers(pull *pr.Snapshot) (issues []pr.IssueRef) {
	for _, line := range markdown.ProseLines(pull.Body) {
		for _, match := range closingNumber().FindAllStringSubmatch(line, -1) {
			if number, _ := strconv.Atoi(match[1]); number != pull.Number && len(issues) < maxLinked {
				issues = append(issues, pr.IssueRef{Repo: pull.Repo, Number: number})
			}
		}
	}
	return issues
}
