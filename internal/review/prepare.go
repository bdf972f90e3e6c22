package review

import (
	"context"
	"encoding/json"
	"fmt"

	"pullgate/internal/diff"
	"pullgate/internal/finding"
	"pullgate/internal/render"
	"pullgate/internal/review/inspect"
)

// Prepared is all that an agent needs to review a change. Its JSON is a stable
// format, and its lists are never nil.
type Prepared struct {
	Schema       int             `json:"schema"`
	DiffID       string          `json:"diff_id"`
	Head         string          `json:"head"`
	Instructions string          `json:"instructions"`
	AnswerSchema json.RawMessage `json:"answer_schema"`
	Shared       string          `json:"shared"`
	// BundleCount counts all bundles, even where Bundles holds only one.
	BundleCount int        `json:"bundle_count"`
	Bundles     []Bundle   `json:"bundles"`
	Skipped     []Omission `json:"skipped"`
	// Unread are the files that should be in a bundle and cannot be.
	Unread []Omission `json:"unread"`
	Notes  []string   `json:"notes"`
}

// A Bundle is a group of related files, numbered from 1.
type Bundle struct {
	Number int      `json:"number"`
	Paths  []string `json:"paths"`
	Text   string   `json:"text"`
}

// Prepare returns a change's brief, with the bundle of the given number, or with all for 0.
func Prepare(ctx context.Context, change diff.Change, options Options, bundle int) (*Prepared, error) {
	r := newRun(ctx, change, options)
	r.relocatePrior(ctx)
	task, err := r.task(ctx)
	if err != nil {
		return nil, err
	}
	count := len(task.Brief.Bundles)
	if bundle < 0 || bundle > count {
		return nil, fmt.Errorf("there is no bundle %d: this change has %s, numbered from 1", bundle, render.Count(count, "bundle"))
	}
	instructions, err := inspect.Instructions(task, r.result.DiffID)
	if err != nil {
		return nil, err
	}
	prepared := &Prepared{
		Schema: Schema, DiffID: r.result.DiffID, Head: change.Commit,
		Instructions: instructions, AnswerSchema: finding.AnswerSchema(), Shared: task.Brief.Shared,
		BundleCount: count, Bundles: []Bundle{},
		Skipped: r.result.Skipped, Unread: r.result.Unread, Notes: distinct(r.result.Notes),
	}
	for i, each := range task.Brief.Bundles {
		if bundle == 0 || bundle == i+1 {
			prepared.Bundles = append(prepared.Bundles, Bundle{Number: i + 1, Paths: each.Paths, Text: each.Text})
		}
	}
	return prepared, nil
}
