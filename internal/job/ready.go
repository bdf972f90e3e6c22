package job

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"pullgate/internal/forge"
	"pullgate/internal/policy"
	"pullgate/internal/pr"
	"pullgate/internal/ready"
	"pullgate/internal/render"
	"pullgate/internal/rules/owners"
)

// ReadyOptions are the flags of the ready job.
type ReadyOptions struct {
	// Strict turns each warning into a failure, whatever the policy says.
	Strict bool
}

func ReadyParts() []forge.Part {
	return []forge.Part{
		forge.Viewer, forge.Permission, forge.MergeOptions, forge.HeadRepo, forge.Draft, forge.Updated, forge.Files,
		forge.Mergeability, forge.Queue, forge.Behind, forge.Rulesets, forge.Protection, forge.Checks, forge.Suites,
		forge.Decision, forge.Reviews, forge.Requests, forge.Threads, forge.Comments,
	}
}

// Ready judges the selected pull requests, in the selection's order. Of several,
// one that cannot be judged is a row with an error; rows beside an error are a
// list that was cut short.
func (r *Loader) Ready(ctx context.Context, selection Selection, options ReadyOptions) ([]ready.Row, error) {
	outcomes, err := Each(ctx, r, selection, ReadyParts(), func(ctx context.Context, read LoadedPull) (*ready.Result, error) {
		return r.readyOf(ctx, read, selection, options)
	})
	return rowsOf(selection, outcomes, err)
}

func (r *Loader) readyOf(ctx context.Context, read LoadedPull, selection Selection, options ReadyOptions) (*ready.Result, error) {
	if err := RequireOpen(read.Snapshot); err != nil {
		return nil, err
	}
	r.completeForReady(ctx, read)
	if !selection.Several() {
		r.noteUnpushed(ctx, read.Snapshot)
	}
	return JudgeReady(read.Snapshot, read.Policy, r.Now(), options), nil
}

func rowsOf(selection Selection, outcomes []*Outcome[*ready.Result], err error) ([]ready.Row, error) {
	if err := cmp.Or(SharedFailure(outcomes), SoleFailure(selection, outcomes)); err != nil {
		return nil, err
	}
	var rows []ready.Row
	for _, each := range outcomes {
		rows = append(rows, ready.Row{Pull: each.Selector, Result: each.Value, Err: each.Err})
	}
	return rows, err
}

func JudgeReady(pull *pr.Snapshot, config *policy.Policy, now time.Time, options ReadyOptions) *ready.Result {
	effective := *config
	effective.Ready.Strict = config.Ready.Strict || options.Strict
	return ready.Judge(pull, &effective, unmetRequirements(pull, config), now)
}

// completeForReady is the second round: the reads that depend on the first.
func (r *Loader) completeForReady(ctx context.Context, read LoadedPull) {
	pull, config := read.Snapshot, read.Policy.Ready
	if config.Security.CodeScanning && config.Signals["security"] != policy.Off {
		pull.Alerts = read.Forge.Alerts(ctx, pull.Repo, pull.Number)
	}
	if config.Check || !pull.Closes.IsZero() {
		read.addRequirements(ctx)
	}
	if ready.NeedsCodeOwners(pull) {
		pull.CodeOwners = FirstText(ctx, read.FilesAt(pull.BaseCommit()), owners.Paths())
	}
	if merge, _ := pull.Mergeability.Get(); merge.Conflicting || merge.State == pr.MergeDirty {
		pull.Conflicts = pr.Partial(r.conflicts(ctx, pull))
	}
}

// conflicts needs a checkout, because no API names the conflicting files.
func (r *Loader) conflicts(ctx context.Context, pull *pr.Snapshot) (files []string, err error) {
	errNoCommits := errors.New("that needs a checkout with both commits")
	checkout, err := r.Checkout(ctx)
	if err != nil {
		return nil, errNoCommits
	}
	store, err := checkout.TempRepo(ctx)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, store.Close()) }()
	if !store.Has(ctx, pull.Head.SHA) {
		return nil, errNoCommits
	}
	for _, base := range slices.Compact([]string{pull.BaseCommit(), pull.Base.SHA}) {
		if store.Has(ctx, base) {
			if files, err = store.Conflicts(ctx, base, pull.Head.SHA); err != nil || len(files) > 0 {
				return files, err
			}
		}
	}
	return nil, errNoCommits
}

func (r *Loader) noteUnpushed(ctx context.Context, pull *pr.Snapshot) {
	checkout, err := r.Checkout(ctx)
	if err != nil {
		return
	}
	if commits, err := checkout.Unpushed(ctx, pull.Head.Name, pull.Head.SHA); err == nil && commits > 0 {
		r.settings.Log.InfoContext(ctx, fmt.Sprintf("your branch %s has %s; this verdict is on %s, the head on GitHub",
			pull.Head.Name, render.Count(commits, "unpushed commit"), pr.Short(pull.Head.SHA)))
	}
}
