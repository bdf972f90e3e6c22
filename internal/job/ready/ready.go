// Package readyjob runs `pullgate ready`: it reads pull requests, has package ready judge them, and can publish the verdicts.
package readyjob

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"pullgate/internal/check"
	"pullgate/internal/forge"
	checkjob "pullgate/internal/job/check"
	"pullgate/internal/job/publish"
	"pullgate/internal/load"
	"pullgate/internal/policy"
	"pullgate/internal/pr"
	"pullgate/internal/ready"
	"pullgate/internal/render"
	"pullgate/internal/rules/ledger"
	"pullgate/internal/rules/links"
)

// Options are the flags of the ready job.
type Options struct {
	// Strict turns each warning into a failure, whatever the policy says.
	Strict bool
	publish.Mode
	// Judged, if set, is given each verdict with what it rests on. It may be called for several at once, and twice for one.
	Judged func(load.Pull, *ready.Result)
}

// Parts lists what the job reads of a pull request.
func Parts() []forge.Part {
	return []forge.Part{
		forge.Viewer, forge.Permission, forge.MergeOptions, forge.HeadRepo, forge.Draft, forge.Updated, forge.Files,
		forge.Mergeability, forge.Queue, forge.Behind, forge.Rulesets, forge.Protection, forge.Checks, forge.Suites,
		forge.Decision, forge.Reviews, forge.Requests, forge.Threads, forge.Comments,
		forge.Labels, forge.Parents, forge.Dependencies, forge.Activity, forge.CodeOwners,
	}
}

// Run judges the selected pull requests, in the selection's order. Of several,
// one that cannot be judged is a row with an error; rows beside an error are a
// list that was cut short.
func Run(ctx context.Context, loader *load.Loader, selection load.Selection, options Options) ([]ready.Row, error) {
	outcomes, err := load.Each(ctx, loader, selection, Parts(), func(ctx context.Context, read load.Pull) (*ready.Result, error) {
		return Of(ctx, loader, read, selection, options)
	})
	return rowsOf(selection, outcomes, err)
}

// Of reads what is still needed of one open pull request, and judges it.
func Of(ctx context.Context, loader *load.Loader, read load.Pull, selection load.Selection, options Options) (*ready.Result, error) {
	if err := load.RequireOpen(read.Snapshot); err != nil {
		return nil, err
	}
	Complete(ctx, loader, read)
	if !selection.Several() {
		noteUnpushed(ctx, loader, read.Snapshot)
	}
	result := Judge(read.Snapshot, read.Policy, loader.Now(), options)
	if options.Judged != nil {
		options.Judged(read, result)
	}
	return result, nil
}

func rowsOf(selection load.Selection, outcomes []*load.Outcome[*ready.Result], err error) ([]ready.Row, error) {
	if err := cmp.Or(load.SharedFailure(outcomes), load.SoleFailure(selection, outcomes)); err != nil {
		return nil, err
	}
	var rows []ready.Row
	for _, each := range outcomes {
		rows = append(rows, ready.Row{Pull: each.Selector, Result: each.Value, Err: each.Err})
	}
	return rows, err
}

// Judge gives the verdict on a complete snapshot at a time. It reads nothing.
func Judge(pull *pr.Snapshot, config *policy.Policy, now time.Time, options Options) *ready.Result {
	effective := *config
	effective.Ready.Strict = config.Ready.Strict || options.Strict
	return ready.Judge(pull, &effective, unmetRequirements(pull, config), now)
}

// Complete is the second round: the reads that depend on the first.
func Complete(ctx context.Context, loader *load.Loader, read load.Pull) {
	pull, config := read.Snapshot, read.Policy.Ready
	read.AddOverrides(ctx)
	publish.NoteLockedChange(ctx, loader, read)
	if config.Security.CodeScanning && config.Signals["security"] != policy.Off {
		pull.Alerts = read.Forge.Alerts(ctx, pull.Repo, pull.Number)
	}
	if config.Check {
		checkjob.AddRequirements(ctx, read)
	}
	load.AddRoles(ctx, read.Forge, pull, ledger.RolesNeeded(pull, read.Policy)...)
	if refs, err := links.DependsOn(pull); len(refs) > 0 && config.Signals["hold"] != policy.Off {
		states, readErr := read.Forge.States(ctx, refs)
		pull.DependsOn = pr.Partial(states, cmp.Or(readErr, err))
	}
	if pull.CodeOwners.IsZero() && ready.NeedsCodeOwners(pull, read.Policy) {
		pull.CodeOwners = load.FirstText(ctx, read.FilesAt(pull.BaseCommit()), pull.Dialect.Conventions().CodeOwners)
	}
	if merge, _ := pull.Mergeability.Get(); merge.Conflicting || merge.State == pr.MergeDirty {
		pull.Conflicts = pr.Partial(conflicts(ctx, loader, pull))
	}
}

// conflicts needs a checkout, because no API names the conflicting files.
func conflicts(ctx context.Context, loader *load.Loader, pull *pr.Snapshot) (files []string, err error) {
	errNoCommits := errors.New("that needs a checkout with both commits")
	checkout, err := loader.Checkout(ctx)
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

func noteUnpushed(ctx context.Context, loader *load.Loader, pull *pr.Snapshot) {
	checkout, err := loader.Checkout(ctx)
	if err != nil {
		return
	}
	if commits, err := checkout.Unpushed(ctx, pull.Head.Name, pull.Head.SHA); err == nil && commits > 0 {
		loader.Note(ctx, fmt.Sprintf("your branch %s has %s; this verdict is on %s, the head on %s",
			pull.Head.Name, render.Count(commits, "unpushed commit"), pr.Short(pull.Head.SHA), pull.Dialect))
	}
}

// unmetRequirements gives ready the result of check, if the policy asks for it.
func unmetRequirements(pull *pr.Snapshot, config *policy.Policy) pr.Fact[ready.Requirements] {
	if !config.Ready.Check {
		return pr.Fact[ready.Requirements]{}
	}
	result, err := check.Judge(pull, config)
	if err != nil {
		return pr.Unknown[ready.Requirements](err)
	}
	unmet := ready.Requirements{Overrides: result.Overrides}
	for _, requirement := range result.Requirements {
		if item := (ready.Item{Name: requirement.ID, Detail: requirement.Note}); requirement.Status == check.Fail {
			unmet.Failed = append(unmet.Failed, item)
		} else if !requirement.Met() {
			unmet.Pending = append(unmet.Pending, item)
		}
	}
	return pr.Known(unmet)
}

// Publish judges as a required check does, and reports each verdict on its head commit.
// There may be writes beside an error: a pull request that could not be read is pending.
func Publish(ctx context.Context, loader *load.Loader, selection load.Selection, options Options) ([]ready.Row, publish.Writes, error) {
	outcomes, writes, err := publish.Run(ctx, loader, selection, AsGate(loader, selection, options))
	rows, err := rowsOf(selection, outcomes, err)
	return rows, writes, err
}

// AsGate returns the job as a required check runs it.
func AsGate(loader *load.Loader, selection load.Selection, options Options) publish.Gate[*ready.Result] {
	return publish.Gate[*ready.Result]{
		Name: pr.ReadyName, Parts: Parts(), Mode: options.Mode,
		Enforcement: func(*policy.Policy) publish.Enforcement { return publish.Binding },
		Judge: func(ctx context.Context, read load.Pull) (*ready.Result, error) {
			ready.AsGate(read.Snapshot, options.Strict || read.Policy.Ready.Strict)
			return Of(ctx, loader, read, selection, options)
		},
	}
}
