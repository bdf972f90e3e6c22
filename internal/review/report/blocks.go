package report

import (
	"fmt"
	"strings"

	"pullgate/internal/render"
	"pullgate/internal/review"
)

// Blocks returns the findings and suggestions for a program to read, one line a
// value. An incomplete review has a third block, so that it cannot pass for clean.
func Blocks(result *review.Result) string {
	var out strings.Builder
	entry := func(pairs ...string) {
		for i, lead := 0, "- "; i < len(pairs); i, lead = i+2, "  " {
			out.WriteString(lead + pairs[i] + ": " + render.Line(pairs[i+1]) + "\n")
		}
	}
	out.WriteString("### FINDINGS\n")
	for i, each := range result.Findings {
		entry("id", fmt.Sprintf("F%d", i+1), "severity", string(each.Severity), "file", Location(each),
			"claim", each.Claim, "failure", each.Failure, "fix", each.Fix)
	}
	out.WriteString("### END FINDINGS\n### DOCUMENTATION\n")
	for i, each := range result.Documentation {
		entry("id", fmt.Sprintf("D%d", i+1), "subject", each.Subject, "where", each.Where, "why", each.Why, "rationale", each.Rationale)
	}
	out.WriteString("### END DOCUMENTATION\n")
	if !result.Complete {
		out.WriteString("### INCOMPLETE\n")
		for _, gap := range result.Gaps {
			entry("gap", gap)
		}
		for _, file := range result.Unread {
			entry("unread", file.Path)
		}
		out.WriteString("### END INCOMPLETE\n")
	}
	return out.String()
}
