package mergejob

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"pullgate/internal/forge"
	"pullgate/internal/job/publish"
	readyjob "pullgate/internal/job/ready"
	"pullgate/internal/load"
	"pullgate/internal/merge"
	"pullgate/internal/plan"
	"pullgate/internal/pr"
	"pullgate/internal/ready"
)

// A candidate is one pull request of a batch.
type candidate struct {
	selector pr.Selector
	result   *merge.Result
	reading
	// agreed is the snapshot whose head and base may be merged.
	agreed *pr.Snapshot
	memory merge.Memory
	// record is set for automatic merging.
	record *merge.Record

	// obstacle is a decision made while reading. It takes the place of asking package merge.
	obstacle *merge.Decision
	decision merge.Decision
	// outdated says that a write has changed the facts since they were read.
	outdated, finished bool
	// unlabelled says that it does not have the label of automatic merging.
	unlabelled bool
	reported   string
}

// A reading is a pull request with its verdict, which is nil unless it is open.
type reading struct {
	read      load.Pull
	verdict   *ready.Result
	reviewDue bool
}

func (b *Batch) parts() []forge.Part {
	if b.label != "" {
		return append(readyjob.Parts(), forge.Labellings, forge.Retargets)
	}
	return readyjob.Parts()
}

// judge gives the verdict without strictness, which would turn a wait into a failure. Package merge applies it later.
func (b *Batch) judge(ctx context.Context, read load.Pull) (reading, error) {
	if read.Snapshot.State != pr.Open {
		return reading{read: read}, nil
	}
	if err := publish.NotePolicyChange(ctx, b.loader, read); err != nil {
		return reading{}, err
	}
	readyjob.Complete(ctx, b.loader, read)
	lenient := *read.Policy
	lenient.Ready.Strict = false
	verdict := readyjob.Judge(read.Snapshot, &lenient, b.loader.Now(), readyjob.Options{})
	return reading{read: read, verdict: verdict, reviewDue: b.reviewDue != nil && b.reviewDue(ctx, read)}, nil
}

// refresh reads candidates again, and decides anew.
func (b *Batch) refresh(ctx context.Context, candidates ...*candidate) error {
	if len(candidates) == 0 {
		return nil
	}
	var selection load.Selection
	for _, c := range candidates {
		selection.Resolved = append(selection.Resolved, c.selector)
	}
	outcomes, err := load.EachForGate(ctx, b.loader, selection, b.parts(), b.judge)
	for i, each := range outcomes {
		if load.Unauthenticated(each.Err) {
			return each.Err
		}
		b.take(ctx, candidates[i], each.Value, each.Err)
		b.decide(candidates[i])
	}
	return err
}

// take stores a new reading, and looks for what stands in the way before any rule of merging does.
func (b *Batch) take(ctx context.Context, c *candidate, now reading, err error) {
	if c.outdated = false; err != nil {
		c.obstacle = &merge.Decision{State: merge.Failed, Reason: err.Error()}
		return
	}
	pull := now.read.Snapshot
	c.reading, c.obstacle = now, nil
	c.result.Describe(pull)
	switch {
	case pull.State == pr.Merged:
		c.finish(merge.Merged, "It is already merged.")
	case pull.State != pr.Open:
		c.finish(merge.Failed, load.RequireOpen(pull).Error())
	case b.label != "":
		b.checkConsent(ctx, c)
	default:
		b.checkUnmoved(ctx, c)
	}
	if c.obstacle == nil {
		c.obstacle = b.checkBase(ctx, c)
	}
}

func (c *candidate) finish(state merge.State, reason string) {
	c.obstacle = &merge.Decision{State: state, Reason: reason}
	c.decision, c.finished = *c.obstacle, true
}

func waitBriefly(err error) *merge.Decision {
	return &merge.Decision{State: merge.Pending, Reason: err.Error() + ".", Brief: true, HasTurn: true}
}

var errPushed = errors.New("someone else has pushed")

// checkUnmoved stops a pull request whose head or base is no longer the one in the plan.
func (b *Batch) checkUnmoved(ctx context.Context, c *candidate) {
	pull, agreed := c.read.Snapshot, c.agreed
	if agreed == nil {
		c.agreed = pull
		return
	}
	if pull.Base.Name != agreed.Base.Name && pull.Base.Name != b.mergedInto[baseOf(agreed)] {
		c.finish(merge.Pending, fmt.Sprintf("Its base changed from %s to %s.", agreed.Base.Name, pull.Base.Name))
		return
	}
	switch err := b.confirmOwnUpdate(ctx, c); {
	case errors.Is(err, errPushed):
		c.finish(merge.Pending, fmt.Sprintf("Its head moved from %s to %s: %v.", pr.Short(agreed.Head.SHA), pr.Short(pull.Head.SHA), err))
	case err != nil:
		c.obstacle = waitBriefly(err)
	default:
		c.agreed = pull
	}
}

// confirmOwnUpdate returns nil if the head is the agreed one, or is the result of our own update of it.
func (b *Batch) confirmOwnUpdate(ctx context.Context, c *candidate) error {
	pull, from := c.read.Snapshot, c.agreed.Head.SHA
	if pull.Head.SHA == from {
		return nil
	} else if c.memory.UpdatedFrom != from {
		return errPushed
	}
	pushes, err := c.read.Forge.Pushes(ctx, pull)
	if err != nil && !pull.Fork {
		// Only writers can push to this branch, and merging the base in leaves the change as it was.
		before, beforeErr := c.agreed.Files.Get()
		after, afterErr := pull.Files.Get()
		if beforeErr != nil || afterErr != nil || !slices.Equal(before, after) {
			return errPushed
		}
		return nil
	} else if err != nil {
		return fmt.Errorf("%w, or may have: the pushes cannot be read (%w)", errPushed, err)
	}
	if _, err := pr.PushersSince(pushes, pull.Head.SHA, pr.Moment{}); err != nil {
		return err
	}
	viewer, _ := pull.Viewer.Get()
	if last := len(pushes) - 1; !pushes[last].By.Is(viewer) || last > 0 && pushes[last-1].Head != from {
		return errPushed
	}
	return nil
}

// checkBase keeps a pull request out of a branch that has itself been merged, where its change would be lost.
// If pullgate merged that branch, the pull request follows it to its base.
func (b *Batch) checkBase(ctx context.Context, c *candidate) *merge.Decision {
	pull := c.read.Snapshot
	if pull.BaseIsLongLived() {
		return nil
	}
	target, why := b.mergedInto[baseOf(pull)], "Its base was merged"
	if target == "" {
		parent, err := b.mergedParent(ctx, c)
		if err != nil {
			return &merge.Decision{State: merge.Pending, Reason: fmt.Sprintf("Cannot tell whether its base was merged: %v.", err)}
		} else if parent == nil {
			return nil
		}
		target, why = parent.Base.Name, fmt.Sprintf("Its base was merged as #%d", parent.Number)
		if labels, _ := parent.Labels.Get(); b.label == "" || !labels.Has(b.label) {
			return &merge.Decision{State: merge.Blocked, Reason: fmt.Sprintf("%s, so change its base to %s.", why, target)}
		}
	}
	return &merge.Decision{State: merge.Pending, Reason: fmt.Sprintf("%s, so it moves to %s.", why, target), Brief: true, Steps: []plan.Step{plan.Retarget{On: pull.Ref(), Base: target}}}
}

// mergedParent returns the merged pull request whose head is the tip of a candidate's base, or nil.
func (b *Batch) mergedParent(ctx context.Context, c *candidate) (*pr.Snapshot, error) {
	pull := c.read.Snapshot
	others, err := c.read.Forge.BranchPulls(ctx, pull.Repo, pull.Base.Name)
	for _, other := range others {
		if other.State == pr.Merged && other.Head == pull.BaseCommit() {
			parent, err := b.loader.Again(ctx, pr.IssueRef{Repo: pull.Repo, Number: other.Number}, []forge.Part{forge.Labels})
			return parent.Snapshot, err
		}
	}
	return nil, err
}

// decide asks package merge what to do next.
func (b *Batch) decide(c *candidate) {
	if c.obstacle != nil {
		c.decision = *c.obstacle
		c.decision.Memory = c.memory
		return
	}
	pull := c.read.Snapshot
	in := merge.Input{Pull: pull, Policy: c.read.Policy, Gate: GateOf(c.verdict), Now: b.loader.Now(), Memory: c.memory, Options: b.options.Options, ReviewDue: c.reviewDue}
	if behind, _ := pull.BehindBy.Get(); behind > 0 && b.needsUpToDate[baseOf(pull)] {
		in.Memory.Behind = pull.Head.SHA
	}
	for _, other := range b.unfinished() {
		// One that still has to update has no turn yet, unless it comes first.
		started := len(other.decision.Steps) == 0 || other.isUpToDate() || slices.Index(b.candidates, other) < slices.Index(b.candidates, c)
		if other != c && other.decision.HasTurn && started && other.read.Snapshot != nil && baseOf(other.read.Snapshot) == baseOf(pull) {
			in.WaitsFor = other.result.Number
		}
	}
	c.decision = merge.Decide(in)
}

// GateOf sorts the signals of a verdict for package merge.
func GateOf(verdict *ready.Result) merge.Gate {
	gate := merge.Gate{Reason: verdict.Reason, Overridden: len(verdict.Overrides) > 0}
	for _, signal := range verdict.Signals {
		switch {
		case signal.Status == ready.Pass, signal.Status == ready.Skip:
		case signal.Status == ready.Fail:
			gate.Failing = append(gate.Failing, signal.ID)
		case signal.Pending:
			gate.Waiting = append(gate.Waiting, signal.ID)
		default:
			gate.Advice = append(gate.Advice, signal.ID)
		}
	}
	return gate
}

func (c *candidate) isUpToDate() bool {
	behind, err := c.read.Snapshot.BehindBy.Get()
	return err == nil && behind == 0
}
