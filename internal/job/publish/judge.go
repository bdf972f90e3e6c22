package publish

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"

	"pullgate/internal/forge"
	"pullgate/internal/load"
	"pullgate/internal/plan"
	"pullgate/internal/policy"
	"pullgate/internal/pr"
	"pullgate/internal/rules/gate"
)

// judged is a job's result on one pull request, with what to publish and where.
type judged[Result any] struct {
	target
	result Result
	gate   gate.Result
}

const leftAlone = "results that could not be confirmed were left as they are, because no event says that they have changed"

// noResultDue reports whether an error means that there is nothing to publish.
func noResultDue(err error) bool { return load.Ended(err) || errors.Is(err, load.ErrDisabled) }

// judgeAll judges each pull request. One that cannot be judged has an error, and is
// pending if its head can be found.
func (r *run[Result]) judgeAll(ctx context.Context, selection load.Selection) ([]*load.Outcome[judged[Result]], error) {
	results, err := load.EachForGate(ctx, r.loader, selection, r.Parts, r.judgeOne)
	var group errgroup.Group
	group.SetLimit(load.Parallel)
	for _, each := range results {
		switch {
		case noResultDue(each.Err) || load.Unauthenticated(each.Err):
			each.Value.target = target{}
		case each.Err != nil && each.Value.commit == "" && r.sweep:
			r.loader.Note(ctx, leftAlone)
		case each.Err != nil:
			group.Go(func() error {
				if each.Value.commit == "" {
					each.Value.target = r.locate(ctx, each.Selector)
				}
				each.Value.gate = gate.Unread(each.Number, each.Err)
				_, brokenPolicy := errors.AsType[load.PolicyError](each.Err)
				each.Value.gate.Unread = !brokenPolicy // It was read, and does not load.
				return nil
			})
		}
	}
	return results, cmp.Or(err, group.Wait())
}

func (r *run[Result]) judgeOne(ctx context.Context, read load.Pull) (one judged[Result], err error) {
	pull := read.Snapshot
	if err := load.RequireOpen(pull); err != nil {
		return one, err
	}
	_, _ = r.policies.Get(pull.Repo, func() (*policy.Policy, error) { return read.Policy, read.PolicyErr })
	one.target = target{repo: pull.Repo, commit: pull.Head.SHA, branch: pull.Head.Name}
	one.viewer, _ = pull.Viewer.Get()
	checks, checksErr := pull.Checks.Get()
	statuses := slices.DeleteFunc(slices.Clone(checks), func(check pr.Check) bool { return !check.Status || check.Name != r.Name })
	one.reported = pr.Partial(slices.Clone(statuses), checksErr) // The clone frees the other checks.

	if err := NotePolicyChange(ctx, r.loader, read); err != nil {
		return one, err
	}
	gate.AssumeMergeable(pull)
	if one.result, err = r.Judge(ctx, read); err == nil {
		one.gate = one.result.Gate()
	}
	return one, err
}

// locate finds the head of a pull request that could not be read, so that an
// earlier pass can be withdrawn. It returns no commit if that fails too.
func (r *run[Result]) locate(ctx context.Context, pull pr.Selector) target {
	client, err := r.loader.Forge(pull.Repo.Host)
	if err != nil || pull.Number == 0 {
		return target{}
	}
	now, err := client.ReadBasics(ctx, pr.IssueRef{Repo: pull.Repo, Number: pull.Number})
	if err != nil || now.State != pr.Open {
		return target{}
	}
	// If the forge will not say who we are either, the result is a status.
	viewer, _ := r.viewers.Get(pull.Repo, func() (pr.Actor, error) {
		viewer, _, err := client.Access(ctx, pull.Repo)
		return viewer, err
	})
	return target{repo: pull.Repo, commit: now.Head, viewer: viewer}
}

// planHead returns the writes for one head. With an error, the head is at best pending.
func (r *run[Result]) planHead(ctx context.Context, head []judged[Result], allOpen bool) ([]plan.Status, error) {
	at := head[0].target
	client, err := r.loader.Forge(at.repo.Host)
	if err != nil {
		return nil, err
	}
	var results []gate.Result
	for _, each := range head {
		results = append(results, each.gate)
	}
	if !allOpen {
		results, err = r.withSameHead(ctx, client, at, results)
	}
	if len(results) > 1 {
		r.sharedHead.Store(true)
	}
	worst := gate.Worst(results)
	if err != nil && worst.Grade < gate.Pending {
		worst = gate.Unread(worst.Number, err)
	}

	// Without a policy, only the layers below the repository's can turn on shadow mode.
	config, policyErr := r.policies.Get(at.repo, func() (*policy.Policy, error) {
		rules, err := r.loader.ReadPolicy(ctx, client, at.repo)
		if err != nil {
			fallback, _ := r.loader.Fallback(rules)
			return cmp.Or(fallback.Policy, r.loader.ServerPolicy()), err
		}
		return rules.Policy, nil
	})
	shadow := config != nil && config.Shadow
	if policyErr != nil {
		config = nil
	}
	switch r.Enforcement(config) {
	case Disabled:
		return nil, err
	case Advisory:
		worst.Grade = min(worst.Grade, gate.Advice)
	case Binding:
	}
	if shadow {
		worst = worst.Shadowed()
	}
	replaces := always
	switch {
	case r.WithdrawOnly:
		replaces = func(old pr.CheckState) bool { return old == pr.Success && worst.Grade > gate.Advice }
	case r.sweep && worst.Unread:
		r.loader.Note(ctx, leftAlone)
		replaces = func(old pr.CheckState) bool { return old == "" && at.knowsPublished() }
	}
	return at.writes(ctx, client, r.Name, r.loader.OwnRun.URL, worst, replaces), err
}

// withSameHead adds the results of the other open pull requests with the same head.
func (r *run[Result]) withSameHead(ctx context.Context, client forge.Forge, at target, results []gate.Result) ([]gate.Result, error) {
	numbers, err := r.pullsAt(ctx, client, at, gate.Worst(results).Grade < gate.Pending)
	if err != nil {
		return results, fmt.Errorf("cannot tell which pull requests share the commit %s: %w", pr.Short(at.commit), err)
	}
	var others load.Selection
	for _, number := range numbers {
		if !slices.ContainsFunc(results, func(result gate.Result) bool { return result.Number == number }) {
			others.Resolved = append(others.Resolved, pr.Selector{Repo: at.repo, Number: number})
		}
	}
	if len(others.Resolved) == 0 {
		return results, nil
	}
	more, err := r.judgeAll(ctx, others)
	for _, each := range more {
		switch commit := each.Value.commit; {
		case commit == at.commit:
			results = append(results, each.Value.gate)
		case commit == "" && !noResultDue(each.Err):
			results = append(results, gate.Unread(each.Number, each.Err))
		}
	}
	return results, err
}

func (r *run[Result]) pullsAt(ctx context.Context, client forge.Forge, at target, passing bool) ([]int, error) {
	if r.sameHead != nil {
		if numbers, known := r.sameHead(at.commit, passing); known {
			return numbers, nil
		}
	}
	return client.PullsAt(ctx, at.repo, at.commit, at.branch)
}
