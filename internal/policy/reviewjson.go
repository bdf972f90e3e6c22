package policy

import (
	"slices"
	"strings"

	"github.com/tailscale/hujson"
)

// readReviewSettings reads JSON with comments and trailing commas, whose keys
// are the review section's: two at the top, and the others under "review".
func readReviewSettings(source, text string) (*node, error) {
	if strings.TrimSpace(text) == "" {
		return &node{}, nil
	}
	// This blanks out what JSON lacks, which keeps the line numbers.
	standard, err := hujson.Standardize([]byte(text + "\n"))
	if err != nil {
		return nil, Origin{Source: source}.errorf("not valid JSON: %s", strings.TrimPrefix(err.Error(), "hujson: "))
	}
	root, err := parseYAML(source, strings.ReplaceAll(string(standard), "\t", " "))
	if err != nil {
		return nil, err
	}
	inner := root.find("review")
	if inner.kind == mapping || inner.kind == empty {
		root.entries = slices.DeleteFunc(root.entries, func(each entry) bool { return fold(each.key) == "review" })
		root.entries = append(root.entries, inner.entries...)
	}
	dropRemarks(root)
	return root.under("review"), nil
}

// dropRemarks removes keys such as "$comment" and "$schema".
func dropRemarks(value *node) {
	value.entries = slices.DeleteFunc(value.entries, func(each entry) bool { return strings.HasPrefix(each.key, "$") || strings.HasPrefix(each.key, "//") })
	for _, each := range value.entries {
		dropRemarks(each.value)
	}
}
