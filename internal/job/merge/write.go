package mergejob

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"pullgate/internal/apply"
	"pullgate/internal/forge"
	readyjob "pullgate/internal/job/ready"
	"pullgate/internal/load"
	"pullgate/internal/merge"
	"pullgate/internal/plan"
	"pullgate/internal/pr"
	"pullgate/internal/ready"
	"pullgate/internal/render"
)

// advance takes one pull request as far as it can go without waiting. Its error ends the whole batch.
func (b *Batch) advance(ctx context.Context, c *candidate) error {
	// The longest way is: change the base, be refused as out of date, and update.
	const mostWrites = 4
	for range mostWrites {
		// A merge is judged again just before it anyway. Any other step needs fresh facts.
		if b.decide(c); c.outdated && !c.finished && c.decision.State != merge.Ready {
			if err := b.refresh(ctx, c); err != nil {
				return err
			}
		}
		if c.finished || len(c.decision.Steps) == 0 {
			break
		}
		if err := b.write(ctx, c); err != nil {
			return err
		}
	}
	if c.decision.State == merge.Blocked || c.decision.State == merge.Queued {
		c.finished = c.finished || b.parentOf(c) == nil || b.parentOf(c).finished
	}
	if reason := c.decision.Reason; b.options.Wait && b.label == "" && !c.finished && reason != c.reported {
		c.reported = reason
		b.report(fmt.Sprintf("waiting: #%d: %s", c.result.Number, reason))
	}
	return context.Cause(ctx)
}

func (b *Batch) write(ctx context.Context, c *candidate) error {
	decision, pull := c.decision, c.read.Snapshot
	todo := plan.For(pull, decision.Steps...)
	if decision.State == merge.Ready {
		todo.Rejudge = b.rejudge(c)
	} else if c.record != nil && decision.Memory.Differs(c.memory) {
		// The record goes first, so that a crash never leads to a second try.
		todo.Steps = append(c.record.Say(render.Markdown(decision.Reason), decision.Memory), todo.Steps...)
	}
	if viewer, _ := pull.Viewer.Get(); viewer.IsActions() && !slices.ContainsFunc(decision.Steps, is[plan.Retarget]) {
		b.report("warning: " + actionsTokenWarning)
	}
	receipts, err := b.apply(ctx, c, todo)
	switch done := func(match func(plan.Step) bool) bool {
		return slices.ContainsFunc(receipts, func(receipt apply.Receipt) bool { return receipt.Skipped == "" && match(receipt.Step) })
	}; {
	case done(is[plan.Merge]):
		return b.merged(ctx, c)
	case done(is[plan.Enqueue]):
		b.journal(ctx, c)
		c.finish(merge.Queued, "It is in the merge queue, and not merged yet.")
	case err != nil:
		return b.refused(ctx, c, err)
	case decision.State == merge.Ready: // It was judged again, and has a new decision.
	case done(is[plan.Retarget]):
		c.outdated, c.decision.Steps = true, nil
	default:
		c.memory = decision.Memory
		if slices.ContainsFunc(decision.Steps, is[plan.Rerun]) && !done(is[plan.Rerun]) {
			c.memory.ReranAt = time.Time{} // There is no new run to wait for.
		}
		if c.obstacle != nil {
			c.obstacle.Steps = nil
		}
	}
	return nil
}

const actionsTokenWarning = "A push, merge or queue entry made with the workflow's own token starts no workflow, so CI will not run on it: give the job an App's or a person's token."

func is[Kind plan.Step](step plan.Step) bool {
	_, ok := step.(Kind)
	return ok
}

func (b *Batch) apply(ctx context.Context, c *candidate, todo plan.Plan) ([]apply.Receipt, error) {
	receipts, err := apply.Plan(ctx, b.loader, todo)
	if failed, ok := errors.AsType[*apply.Error](err); ok { // A reason has no room for its list of steps.
		err = fmt.Errorf("cannot %s: %w", failed.Left[0], failed.Cause)
	}
	for _, receipt := range receipts {
		if b.report(receipt.String()); receipt.Skipped == "" {
			c.result.Plan.Steps = append(c.result.Plan.Steps, receipt.Step)
		}
	}
	return receipts, err
}

// rejudge reads the pull request again just before its merge, and goes on only if the merge is still due.
func (b *Batch) rejudge(c *candidate) plan.Rejudge {
	return func(ctx context.Context, left []plan.Step) ([]plan.Step, error) {
		if len(left) == 0 {
			return nil, nil
		}
		if err := b.refresh(ctx, c); err != nil || c.decision.State != merge.Ready {
			return nil, err
		}
		return c.decision.Steps, nil
	}
}

// refused turns the error of a write into the pull request's state.
func (b *Batch) refused(ctx context.Context, c *candidate, err error) error {
	refusal, isRefusal := errors.AsType[*forge.Refusal](err)
	switch pull := c.read.Snapshot; {
	case load.Unauthenticated(err) || ctx.Err() != nil:
		return err
	case errors.Is(err, apply.ErrStale):
		c.finish(merge.Pending, err.Error()+".")
	case isRefusal && refusal.Kind == forge.RefusedBehind && c.decision.State == merge.Ready:
		c.memory.Behind, b.needsUpToDate[baseOf(pull)] = pull.Head.SHA, true
	case isRefusal && refusal.Kind != forge.RefusedForGood:
		c.obstacle = &merge.Decision{State: merge.Pending, Reason: refusal.Error(), Brief: refusal.Kind == forge.RefusedBriefly, HasTurn: refusal.Kind == forge.RefusedBriefly}
	case isRefusal:
		b.recordRefusal(ctx, c, refusal.Error())
		c.finish(merge.Blocked, refusal.Error())
	case forge.Denied(err):
		b.recordRefusal(ctx, c, err.Error())
		c.finish(merge.Failed, err.Error())
	default:
		c.finish(merge.Failed, err.Error())
	}
	return nil
}

// recordRefusal puts the forge's reason in the comment of an automatic merge, so that a refused
// update is not tried again. If that fails, the result still holds the reason.
func (b *Batch) recordRefusal(ctx context.Context, c *candidate, reason string) {
	if c.record == nil {
		return
	}
	// The comment may have been written since the pull request was read.
	pull, memory, words := c.read.Snapshot, c.decision.Memory, render.Markdown(reason)
	comments, err := c.read.Forge.Comments(ctx, pull.Ref())
	if err != nil {
		return
	}
	pull.Comments = pr.Known(comments)
	if slices.ContainsFunc(c.decision.Steps, is[plan.UpdateBranch]) {
		memory.UpdateRefusal = reason
		words += "\n\nUpdate the branch yourself. To have pullgate try again, remove the label and add it again."
	}
	_, _ = b.apply(ctx, c, plan.For(pull, c.record.Say(words, memory)...))
}

func (b *Batch) journal(ctx context.Context, c *candidate) {
	readyjob.Record(ctx, b.loader, []ready.Row{{Pull: c.selector, Result: c.verdict}})
}

func (b *Batch) merged(ctx context.Context, c *candidate) error {
	pull := c.read.Snapshot
	b.journal(ctx, c)
	c.finish(merge.Merged, fmt.Sprintf("Merged into %s at %s.", pull.Base.Name, pr.Short(pull.Head.SHA)))
	key := headOf(pull)
	if pull.Fork {
		key.name = pull.HeadRepo + ":" + key.name // It is no base here, but the merge still counts.
	}
	b.mergedInto[key] = pull.Base.Name
	for _, other := range b.candidates {
		// Those into the same base are behind now, and have lost their turn.
		other.outdated, other.decision.HasTurn = true, other.decision.HasTurn && other.result.Base != pull.Base.Name
	}
	if b.deletesBranch(c) {
		if err := b.deleteBranch(ctx, c); err != nil {
			c.finish(merge.Merged, fmt.Sprintf("%s Its branch was kept: %v.", c.decision.Reason, err))
		}
	}
	return context.Cause(ctx)
}

// deletesBranch leaves a fork's branch to its owner.
func (b *Batch) deletesBranch(c *candidate) bool {
	return (b.options.DeleteBranch || b.label != "" && c.read.Policy.Merge.DeleteBranch) && !c.read.Snapshot.Fork
}

// deleteBranch first moves what is stacked on the branch to its base, because a forge closes a pull request whose base is deleted.
func (b *Batch) deleteBranch(ctx context.Context, c *candidate) error {
	pull, client := c.read.Snapshot, c.read.Forge
	errLongLived := errors.New("it is a long-lived or protected branch")
	if pr.IsLongLivedName(pull.Head.Name) {
		return errLongLived
	}
	sameBranch, err := client.BranchPulls(ctx, pull.Repo, pull.Head.Name)
	if err != nil {
		return err
	}
	for _, other := range sameBranch {
		if other.State == pr.Open && other.Number != pull.Number && other.Owner == pull.Repo.Owner {
			return fmt.Errorf("#%d is also from it", other.Number)
		}
	}
	stacked, err := client.FindOpen(ctx, pull.Repo, forge.Filter{Base: pull.Head.Name})
	if err != nil {
		return fmt.Errorf("cannot tell what is stacked on it: %w", err)
	}
	todo := plan.For(pull)
	todo.State = pr.Merged
	for _, number := range stacked {
		child, err := b.loader.Again(ctx, pr.IssueRef{Repo: pull.Repo, Number: number}, readyjob.Parts())
		if err != nil {
			return err
		} else if rules, _ := child.Snapshot.Rules(); child.Snapshot.BaseIsLongLived() || rules.Approvals+len(rules.Checks) > 0 {
			return errLongLived
		}
		todo.Steps = append(todo.Steps, plan.Retarget{On: child.Snapshot.Ref(), Base: pull.Base.Name})
	}
	todo.Steps = append(todo.Steps, plan.DeleteBranch{Repo: pull.Repo, Branch: pull.Head.Name})
	_, err = b.apply(ctx, c, todo)
	return err
}
