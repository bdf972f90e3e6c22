// Package review finds what is wrong with a change.
package review

import (
	"context"
	"encoding/json"
	"errors"

	"pullgate/internal/diff"
	"pullgate/internal/finding"
	"pullgate/internal/llm"
	"pullgate/internal/policy"
)

// Options say who judges a change, and by which rules.
type Options struct {
	Policy *policy.Policy
	// Docs lifts the policy's non-code globs.
	Docs  bool
	Prior Prior
	// Model is nil when there is none, and ModelOff says that this is deliberate.
	Model    llm.Model
	ModelOff bool
	// Answer is an agent's, and takes the model's place. Strict requires it to
	// name the diff and the files that it read.
	Answer *finding.Answer
	Strict bool
	// Phrases are the report's fixed phrases, to be translated.
	Phrases []string
	// Progress, if set, is told what is happening, one call at a time.
	Progress func(string)
}

// Prepared is all that an agent needs to review a change. Its JSON is a stable format.
type Prepared struct {
	Schema       int             `json:"schema"`
	DiffID       string          `json:"diff_id"`
	Head         string          `json:"head"`
	Instructions string          `json:"instructions"`
	AnswerSchema json.RawMessage `json:"answer_schema"`
	Shared       string          `json:"shared"`
	BundleCount  int             `json:"bundle_count"`
	Bundles      []Bundle        `json:"bundles"`
	Skipped      []Omission      `json:"skipped"`
}

// A Bundle is a group of related files, numbered from 1.
type Bundle struct {
	Number int      `json:"number"`
	Paths  []string `json:"paths"`
	Text   string   `json:"text"`
}

// Run reviews a change.
func Run(ctx context.Context, change diff.Change, options Options) (*Result, error) {
	return nil, errors.ErrUnsupported
}

// Prepare returns the briefs of a change: all of them, or the bundle with a number.
func Prepare(ctx context.Context, change diff.Change, options Options, bundle int) (*Prepared, error) {
	return nil, errors.ErrUnsupported
}
