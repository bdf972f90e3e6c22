package job

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"pullgate/internal/policy"
	"pullgate/internal/pr"
	"pullgate/internal/ready"
)

// snapshotSchema is the version of the stored format. Fields may be added
// within a version, because what an older file lacks reads as unknown.
const snapshotSchema = 1

// A Snapshot is all that a verdict depends on, so that it can be given again offline.
type Snapshot struct {
	Schema  int            `json:"schema"`
	TakenAt time.Time      `json:"taken_at"`
	Policy  policy.Sources `json:"policy"`
	Pull    *pr.Snapshot   `json:"pull"`
}

// Snapshot reads one pull request, open or not.
func (r *Runner) Snapshot(ctx context.Context, selection Selection) (*Snapshot, error) {
	return readOne(ctx, r, selection, append(readySections(), requirementSections()...), func(ctx context.Context, read subject) (*Snapshot, error) {
		r.completeForReady(ctx, read)
		return &Snapshot{Schema: snapshotSchema, TakenAt: r.now().UTC().Truncate(time.Second), Policy: read.sources, Pull: read.pull}, nil
	})
}

// ParseSnapshot reads a stored snapshot.
func ParseSnapshot(text string) (*Snapshot, error) {
	var version struct{ Schema int }
	if err := decodeJSON(text, &version); err != nil {
		return nil, err
	}
	if version.Schema > snapshotSchema {
		return nil, fmt.Errorf("this snapshot has schema %d, and this pullgate reads up to %d: upgrade it", version.Schema, snapshotSchema)
	}
	var snapshot Snapshot
	if err := decodeJSON(text, &snapshot); err != nil {
		return nil, err
	}
	if snapshot.Schema < 1 || snapshot.TakenAt.IsZero() || snapshot.Pull == nil || snapshot.Pull.State == "" || snapshot.Pull.Head.SHA == "" {
		return nil, errors.New("this is not a whole snapshot: make one with `pullgate snapshot PR`")
	}
	return &snapshot, nil
}

// decodeJSON gives its errors a line number.
func decodeJSON(text string, into any) error {
	err := json.Unmarshal([]byte(text), into)
	lineAt := func(offset int64) int {
		return 1 + bytes.Count([]byte(text[:min(int(offset), len(text))]), []byte("\n"))
	}
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return fmt.Errorf("line %d: not valid JSON: %w", lineAt(syntax.Offset), err)
	}
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Errorf("%s cannot be a JSON %s", strings.TrimSpace("the value "+wrong.Field), wrong.Value)
	}
	return err
}

// ReadyFrom judges a stored snapshot as of the time it was taken. The run's
// own configuration replaces the stored one, which is how a policy is tested.
func (r *Runner) ReadyFrom(snapshot *Snapshot, options ReadyOptions) (*ready.Result, error) {
	if err := requireOpen(snapshot.Pull); err != nil {
		return nil, err
	}
	rules, err := r.govern(snapshot.Policy)
	if err != nil {
		return nil, err
	}
	return judgeReady(snapshot.Pull, rules.policy, snapshot.TakenAt, options), nil
}
