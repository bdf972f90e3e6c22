// Package publish reports a job's results on head commits, where a branch rule can require them.
package publish

import (
	"cmp"
	"context"
	"slices"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"pullgate/internal/apply"
	"pullgate/internal/forge"
	"pullgate/internal/load"
	"pullgate/internal/plan"
	"pullgate/internal/policy"
	"pullgate/internal/pr"
	"pullgate/internal/rules/gate"
)

// Gateable is a result that can be published.
type Gateable interface{ Gate() gate.Result }

// A Gate is a job that publishes under a name.
type Gate[Result Gateable] struct {
	Name  string
	Parts []forge.Part
	Judge func(context.Context, load.Pull) (Result, error)
	// Enforcement gets the policy, or nil where that is unknown.
	Enforcement func(*policy.Policy) Enforcement
	Mode
}

// Mode says which writes to make.
type Mode struct {
	// DryRun plans the writes, and makes none.
	DryRun bool
	// WithdrawOnly makes only the writes that replace a pass with something else.
	WithdrawOnly bool
}

// Enforcement is how far a job may hold up a merge.
type Enforcement int

// The levels of enforcement. An advisory job always passes, and a disabled one publishes nothing.
const (
	Binding Enforcement = iota
	Advisory
	Disabled
)

// Writes are the statuses that had to change, and what became of them.
type Writes struct {
	Plan     plan.Plan
	Receipts []apply.Receipt
	// Err is why some were not written.
	Err error
}

// PlanFor returns the writes on one commit.
func (w Writes) PlanFor(repo, commit string) *plan.Plan {
	return &plan.Plan{Steps: slices.DeleteFunc(slices.Clone(w.Plan.Steps), func(step plan.Step) bool {
		status, _ := step.(plan.Status)
		return status.Commit != commit || status.Repo.String() != repo
	})}
}

func (w *Writes) add(ctx context.Context, loader *load.Loader, statuses []plan.Status, dryRun bool) {
	for _, status := range statuses {
		w.Plan.Steps = append(w.Plan.Steps, status)
	}
	if !dryRun {
		receipts, err := apply.Statuses(ctx, loader, statuses)
		w.Receipts, w.Err = append(w.Receipts, receipts...), cmp.Or(w.Err, err)
	}
}

// A run is one use of a [Gate].
type run[Result Gateable] struct {
	Gate[Result]
	loader *load.Loader
	// sweep says that a result which cannot be confirmed is left alone. After an event it is withdrawn.
	sweep    bool
	sameHead func(commit string, passing bool) ([]int, bool)
	// sharedHead says that several pull requests had one head.
	sharedHead atomic.Bool
	policies   load.Memo[pr.Repo, *policy.Policy]
	viewers    load.Memo[pr.Repo, pr.Actor]
}

// Run judges a selection, and publishes one result on each of its heads.
func Run[Result Gateable](ctx context.Context, loader *load.Loader, selection load.Selection, job Gate[Result]) ([]*load.Outcome[Result], Writes, error) {
	r := &run[Result]{Gate: job, loader: loader, sweep: selection.IsSweep(), sameHead: selection.SameHead}
	results, err := r.judgeAll(ctx, selection)
	statuses, planErr := r.plan(ctx, results, selection.All && err == nil)
	var writes Writes
	writes.add(ctx, loader, statuses, job.DryRun)
	// The server never judges one pull request twice at once, and an event during a run starts another.
	if !job.WithdrawOnly && (selection.Preloaded == nil || r.sharedHead.Load()) {
		r.correct(ctx, results, &writes)
	}
	var outcomes []*load.Outcome[Result]
	for _, each := range results {
		outcomes = append(outcomes, &load.Outcome[Result]{Selector: each.Selector, Value: each.Value.result, Err: each.Err})
	}
	return outcomes, writes, cmp.Or(err, planErr)
}

// correct judges again each pull request whose status was just written. If the facts have
// moved, that write may have replaced a newer run's, so the present result is published.
func (r *run[Result]) correct(ctx context.Context, results []*load.Outcome[judged[Result]], writes *Writes) {
	const rounds = 2
	r.sweep = true
	for round, from := 0, 0; round < rounds && from < len(writes.Receipts); round++ {
		written := map[[2]string]plan.Status{}
		for _, receipt := range writes.Receipts[from:] {
			status, _ := receipt.Step.(plan.Status)
			written[[2]string{status.Repo.Qualified(), status.Commit}] = status
		}
		from = len(writes.Receipts)
		var again load.Selection
		earlier := map[pr.Selector]*load.Outcome[judged[Result]]{}
		for _, each := range results {
			if _, ok := written[each.Value.key()]; ok && each.Err == nil {
				again.Resolved, earlier[each.Selector] = append(again.Resolved, each.Selector), each
			}
		}
		if len(again.Resolved) == 0 {
			return
		}
		fresh, _ := r.judgeAll(ctx, again)
		moved := slices.DeleteFunc(fresh, func(now *load.Outcome[judged[Result]]) bool {
			before := earlier[now.Selector]
			if now.Err != nil || now.Value.gate.Unread || now.Value.key() == before.Value.key() && now.Value.gate.Summary == before.Value.gate.Summary && !r.sharedHead.Load() {
				return true
			}
			*before = *now
			return false
		})
		statuses, _ := r.plan(ctx, moved, false)
		// A read just after a write may not show it yet.
		writes.add(ctx, r.loader, slices.DeleteFunc(statuses, func(status plan.Status) bool {
			last := written[[2]string{status.Repo.Qualified(), status.Commit}]
			return last.State == status.State && last.Description == status.Description
		}), false)
	}
}

// Withdraw sets a pass on a commit to pending. It is for an event on a commit whose pull requests cannot be found.
func Withdraw[Result Gateable](ctx context.Context, loader *load.Loader, commit string, cause error, job Gate[Result]) Writes {
	var writes Writes
	repo, client, err := loader.RepoForge(ctx)
	if err != nil {
		return Writes{Err: err}
	}
	job.WithdrawOnly = true
	head := judged[Result]{target: target{repo: repo, commit: commit}, gate: gate.Unread(0, cause)}
	head.viewer, _, _ = client.Access(ctx, repo)
	statuses, _ := (&run[Result]{Gate: job, loader: loader}).planHead(ctx, []judged[Result]{head}, true)
	writes.add(ctx, loader, statuses, job.DryRun)
	return writes
}

// plan returns the writes for each head. With allOpen, the results already hold every pull request that shares a head.
func (r *run[Result]) plan(ctx context.Context, results []*load.Outcome[judged[Result]], allOpen bool) ([]plan.Status, error) {
	var heads [][]judged[Result]
	places := map[[2]string]int{}
	for _, each := range results {
		if each.Value.commit == "" {
			allOpen = allOpen && noResultDue(each.Err)
			continue
		}
		key := each.Value.key()
		if _, seen := places[key]; !seen {
			places[key], heads = len(heads), append(heads, nil)
		}
		heads[places[key]] = append(heads[places[key]], each.Value)
	}
	statuses := make([][]plan.Status, len(heads))
	var group errgroup.Group
	group.SetLimit(load.Parallel)
	for i, head := range heads {
		group.Go(func() (err error) {
			statuses[i], err = r.planHead(ctx, head, allOpen)
			return err
		})
	}
	err := group.Wait()
	return slices.Concat(statuses...), err
}

// PassQueueCommit passes a merge queue's commit for each of the jobs that
// publishes. Its pull requests were judged before they joined the queue.
func PassQueueCommit(ctx context.Context, loader *load.Loader, commit string, jobs []string) error {
	const summary = "Passes: each pull request was judged before it joined the merge queue."
	repo, client, err := loader.RepoForge(ctx)
	if err != nil {
		return err
	}
	at := target{repo: repo, commit: commit}
	if at.viewer, _, err = client.Access(ctx, repo); err != nil {
		return err
	}
	var statuses []plan.Status
	for _, name := range []string{pr.ReadyName, pr.CheckName} {
		if slices.ContainsFunc(jobs, func(job string) bool { return "pullgate/"+job == name }) {
			statuses = append(statuses, at.writes(ctx, client, name, loader.OwnRun.URL, gate.Result{Grade: gate.Pass, Summary: summary, Report: summary}, always)...)
		}
	}
	_, err = apply.Statuses(ctx, loader, statuses)
	return err
}
