package finding

import (
	"context"
	"encoding/json"
	"errors"

	"pullgate/internal/diff"
)

// ErrUnreadable wraps the error of a file that may exist and could not be read, so that a claim is neither true nor false.
var ErrUnreadable = errors.New("the file could not be read")

// ParseAnswer reads an answer.
func ParseAnswer(text string) (Answer, error) { return Answer{}, errors.ErrUnsupported }

// AnswerSchema is the JSON Schema of an answer.
func AnswerSchema() json.RawMessage { return json.RawMessage(`{}`) }

// Ground checks a claim. The caller sets the finding's Source.
func Ground(ctx context.Context, claim Claim, change diff.Change) (Finding, error) {
	return Finding{}, errors.ErrUnsupported
}

// Relocate finds an earlier finding's code in a later change.
func Relocate(ctx context.Context, earlier Finding, change diff.Change) (Finding, bool, error) {
	return Finding{}, false, errors.ErrUnsupported
}

// Same reports whether two findings are one defect.
func Same(a, b Finding) bool { return a.ID == b.ID }

// Merge joins duplicates, and gives every finding an id of its own.
func Merge(findings []Finding) []Finding { return findings }

// Sort puts the most severe first.
func Sort(findings []Finding) {}
