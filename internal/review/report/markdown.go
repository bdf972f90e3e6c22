package report

import (
	"pullgate/internal/policy"
	"pullgate/internal/review"
)

// Markdown returns the whole report.
func Markdown(result *review.Result, config policy.Review) string { return "" }
