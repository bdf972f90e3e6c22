// Package snapshotjob stores all that a verdict depends on, and judges it again offline.
package snapshotjob

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/tailscale/hujson"

	checkjob "pullgate/internal/job/check"
	readyjob "pullgate/internal/job/ready"
	"pullgate/internal/load"
	"pullgate/internal/policy"
	"pullgate/internal/pr"
	"pullgate/internal/ready"
	"pullgate/internal/textfile"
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

// Run reads one pull request, open or not.
func Run(ctx context.Context, loader *load.Loader, selection load.Selection) (*Snapshot, error) {
	return load.One(ctx, loader, selection, append(readyjob.Parts(), load.RequirementParts()...), func(ctx context.Context, read load.Pull) (*Snapshot, error) {
		readyjob.Complete(ctx, loader, read)
		if !read.Policy.Ready.Check { // The snapshot may be judged under a policy that has it.
			checkjob.AddRequirements(ctx, read)
		}
		return &Snapshot{Schema: snapshotSchema, TakenAt: loader.Now().UTC().Truncate(time.Second), Policy: read.Sources, Pull: read.Snapshot}, nil
	})
}

// Judge judges a stored snapshot as of the time it was taken. The run's
// own configuration replaces the stored one, which is how a policy is tested.
func Judge(ctx context.Context, loader *load.Loader, snapshot *Snapshot, options readyjob.Options) (*ready.Result, error) {
	if err := load.RequireOpen(snapshot.Pull); err != nil {
		return nil, err
	}
	rules, err := loader.BuildPolicy(snapshot.Policy)
	if err != nil {
		return nil, err
	}
	loader.NotePolicy(ctx, rules.Policy)
	return readyjob.Judge(snapshot.Pull, rules.Policy, snapshot.TakenAt, options), nil
}

// Parse reads a stored snapshot.
func Parse(text string) (*Snapshot, error) {
	value, err := textfile.ParseJSON(text)
	if err != nil {
		return nil, err
	}
	var snapshot Snapshot
	err = decodeSaved(text, value, &snapshot)
	// A newer file's other shape is not a mistake.
	if schema := value.Find("/schema"); schema != nil {
		if version, ok := schema.Value.(hujson.Literal); ok && version.Int() > snapshotSchema {
			return nil, fmt.Errorf("this snapshot has schema %d, and this pullgate reads up to %d: upgrade it", version.Int(), snapshotSchema)
		}
	}
	if err != nil {
		return nil, err
	}
	if snapshot.Schema != snapshotSchema || snapshot.TakenAt.IsZero() || snapshot.Pull == nil || snapshot.Pull.State == "" || snapshot.Pull.Head.SHA == "" {
		return nil, errors.New("this is not a whole snapshot: make one with `pullgate snapshot PR`")
	}
	// A snapshot from before holds is from GitHub, which records no dependencies.
	if snapshot.Pull.Dependencies.IsZero() && snapshot.Pull.Dialect.IsGitHub() {
		snapshot.Pull.Dependencies = pr.Known[[]pr.Dependency](nil)
	}
	return &snapshot, nil
}
