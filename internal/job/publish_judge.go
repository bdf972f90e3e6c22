package job

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"

	"pullgate/internal/forge"
	"pullgate/internal/policy"
	"pullgate/internal/pr"
	"pullgate/internal/rules/gate"
)

// Gateable is the result of a job that can be published.
type Gateable interface{ Gate() gate.Result }

// A Gate is one job's run as the gate.
type Gate[Result Gateable] struct {
	runner *Loader
	Name   string
	Parts  []forge.Part
	Judge  func(context.Context, LoadedPull) (Result, error)
	// Enforcement gets the policy, or nil where that is unknown.
	Enforcement func(*policy.Policy) Enforcement

	policies Memo[pr.Repo, *policy.Policy]
	viewers  Memo[pr.Repo, pr.Actor]
}

// A Enforcement is how much say a job has in a merge.
type Enforcement int

const (
	Binding Enforcement = iota
	Advisory
	// Disabled is a job that is turned off, and publishes nothing.
	Disabled
)

// A pullResult is a job's result on one pull request, with its verdict and where that goes.
type pullResult[Result any] struct {
	result Result
	gate   gate.Result
	target target
}

// run judges a selection, and works out what to publish on each of its heads.
func (g *Gate[Result]) run(ctx context.Context, selection Selection) ([]*Outcome[Result], Publication, error) {
	results, err := g.judgeAll(ctx, selection)
	// A whole list of open pull requests holds all those that share a head.
	whole := selection.All && err == nil
	var outcomes []*Outcome[Result]
	var heads [][]pullResult[Result]
	places := map[[2]string]int{}
	for _, each := range results {
		outcomes = append(outcomes, &Outcome[Result]{Selector: each.Selector, Value: each.Value.result, Err: each.Err})
		if each.Value.target.commit == "" {
			whole = whole && noResultDue(each.Err)
			continue
		}
		key := [2]string{each.Value.target.repo.Qualified(), each.Value.target.commit}
		if _, seen := places[key]; !seen {
			places[key], heads = len(heads), append(heads, nil)
		}
		heads[places[key]] = append(heads[places[key]], each.Value)
	}

	proposals := make([]Publication, len(heads))
	var group errgroup.Group
	group.SetLimit(Parallel)
	for i, head := range heads {
		group.Go(func() (err error) {
			proposals[i], err = g.propose(ctx, head, whole)
			return err
		})
	}
	err = cmp.Or(err, group.Wait())
	return outcomes, slices.Concat(proposals...), err
}

// noResultDue reports whether an error means that there is no verdict to give.
func noResultDue(err error) bool { return Ended(err) || errors.Is(err, ErrDisabled) }

// judgeAll judges each pull request. One that cannot be judged has an error, and is
// pending if its head can be found.
func (g *Gate[Result]) judgeAll(ctx context.Context, selection Selection) ([]*Outcome[pullResult[Result]], error) {
	results, err := (&batchReader[pullResult[Result]]{runner: g.runner, parts: g.Parts, work: g.judgeOne, allowBrokenPolicy: true}).run(ctx, selection)
	var group errgroup.Group
	group.SetLimit(Parallel)
	for _, each := range results {
		if noResultDue(each.Err) || Unauthenticated(each.Err) {
			each.Value.target = target{}
		} else if each.Err != nil {
			group.Go(func() error {
				if each.Value.target.commit == "" {
					each.Value.target = g.locate(ctx, each.Selector)
				}
				each.Value.gate = gate.Unread(each.Number, each.Err)
				return nil
			})
		}
	}
	return results, cmp.Or(err, group.Wait())
}

func (g *Gate[Result]) judgeOne(ctx context.Context, read LoadedPull) (judged pullResult[Result], err error) {
	pull := read.Snapshot
	if err := RequireOpen(pull); err != nil {
		return judged, err
	}
	_, _ = g.policies.Get(pull.Repo, func() (*policy.Policy, error) { return read.Policy, read.PolicyErr })
	judged.target = target{repo: pull.Repo, commit: pull.Head.SHA, branch: pull.Head.Name}
	judged.target.viewer, _ = pull.Viewer.Get()
	checks, checksErr := pull.Checks.Get()
	statuses := slices.DeleteFunc(slices.Clone(checks), func(check pr.Check) bool { return !check.Status || check.Name != g.Name })
	judged.target.reported = pr.Partial(slices.Clone(statuses), checksErr) // The clone lets go of the other checks.

	if err := g.runner.notePolicyChange(ctx, read); err != nil {
		return judged, err
	}
	if judged.result, err = g.Judge(ctx, read); err == nil {
		judged.gate = judged.result.Gate()
	}
	return judged, err
}

// locate asks the other API for the head of a pull request that could not be
// read, so that an earlier pass does not stand. It returns no commit if that fails too.
func (g *Gate[Result]) locate(ctx context.Context, pull pr.Selector) target {
	client, err := g.runner.Forge(pull.Repo.Host)
	if err != nil || pull.Number == 0 {
		return target{}
	}
	now, err := client.ReadBasics(ctx, pr.IssueRef{Repo: pull.Repo, Number: pull.Number})
	if err != nil || now.State != pr.Open {
		return target{}
	}
	// If GitHub will not say who we are either, the result is a status.
	viewer, _ := g.viewers.Get(pull.Repo, func() (pr.Actor, error) {
		viewer, _, err := client.Access(ctx, pull.Repo)
		return viewer, err
	})
	return target{repo: pull.Repo, commit: now.Head, viewer: viewer}
}

// propose returns the write for one head. With an error, the head is at best pending.
func (g *Gate[Result]) propose(ctx context.Context, head []pullResult[Result], whole bool) (Publication, error) {
	place := head[0].target
	client, err := g.runner.Forge(place.repo.Host)
	if err != nil {
		return nil, err
	}
	var verdicts []gate.Result
	for _, each := range head {
		verdicts = append(verdicts, each.gate)
	}
	if !whole {
		verdicts, err = g.withSameHead(ctx, client, place, verdicts)
	}
	verdict := gate.Worst(verdicts)
	if err != nil && verdict.Grade < gate.Pending {
		verdict = gate.Unread(verdict.Number, err)
	}

	// Without a policy, only the run's own configuration can excuse a verdict.
	config, policyErr := g.policies.Get(place.repo, func() (*policy.Policy, error) {
		rules, err := g.runner.ReadPolicy(ctx, client, place.repo)
		if err != nil {
			rules, _ = g.runner.BuildPolicy(policy.Sources{})
		}
		return rules.Policy, err
	})
	shadow := config != nil && config.Shadow
	if policyErr != nil {
		config = nil
	}
	switch g.Enforcement(config) {
	case Disabled:
		return nil, err
	case Advisory:
		verdict.Grade = min(verdict.Grade, gate.Advice)
	case Binding:
	}
	if shadow {
		verdict = verdict.Shadowed()
	}
	return g.runner.propose(ctx, client, place, g.Name, verdict), err
}

// withSameHead adds the verdicts on the other open pull requests with the same head.
func (g *Gate[Result]) withSameHead(ctx context.Context, client forge.Forge, place target, verdicts []gate.Result) ([]gate.Result, error) {
	numbers, err := client.PullsAt(ctx, place.repo, place.commit, place.branch)
	if err != nil {
		return verdicts, fmt.Errorf("cannot tell which pull requests share the commit %s: %w", pr.Short(place.commit), err)
	}
	var others Selection
	for _, number := range numbers {
		if !slices.ContainsFunc(verdicts, func(verdict gate.Result) bool { return verdict.Number == number }) {
			others.Resolved = append(others.Resolved, pr.Selector{Repo: place.repo, Number: number})
		}
	}
	if len(others.Resolved) == 0 {
		return verdicts, nil
	}
	results, err := g.judgeAll(ctx, others)
	for _, each := range results {
		switch commit := each.Value.target.commit; {
		case commit == place.commit:
			verdicts = append(verdicts, each.Value.gate)
		case commit == "" && !noResultDue(each.Err):
			verdicts = append(verdicts, gate.Unread(each.Number, each.Err))
		}
	}
	return verdicts, err
}
