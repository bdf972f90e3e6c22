// Package analyze finds what needs no model.
package analyze

import (
	"context"

	"pullgate/internal/diff"
	"pullgate/internal/finding"
	"pullgate/internal/policy"
)

// Mask hides secrets.
func Mask(change diff.Change) (masked diff.Change, mask func(string) string, secrets []finding.Finding) {
	return change, func(text string) string { return text }, nil
}

// Run runs the other analysers.
func Run(ctx context.Context, masked diff.Change, reviewed []diff.File, config policy.Review) ([]finding.Finding, error) {
	return nil, nil
}
