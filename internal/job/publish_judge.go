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

// gateable is the result of a job that can be published.
type gateable interface{ Gate() gate.Result }

// A gating is one job's run as the gate.
type gating[Result gateable] struct {
	runner   *Runner
	name     string
	sections []forge.Part
	judge    func(context.Context, subject) (Result, error)
	// stance gets the policy, or nil where that is unknown.
	stance func(*policy.Policy) stance

	policies memo[pr.Repo, *policy.Policy]
	viewers  memo[pr.Repo, pr.Actor]
}

// A stance is how much say a job has in a merge.
type stance int

const (
	binding stance = iota
	advisory
	// silent is a job that is turned off, and publishes nothing.
	silent
)

// A ruling is a job's result on one pull request, with its verdict and where that goes.
type ruling[Result any] struct {
	result  Result
	verdict gate.Result
	site    site
}

// run judges a selection, and works out what to publish on each of its heads.
func (g *gating[Result]) run(ctx context.Context, selection Selection) ([]*outcome[Result], Publication, error) {
	rulings, err := g.rule(ctx, selection)
	// A whole list of open pull requests holds all those that share a head.
	whole := selection.All && err == nil
	var outcomes []*outcome[Result]
	var heads [][]ruling[Result]
	places := map[[2]string]int{}
	for _, each := range rulings {
		outcomes = append(outcomes, &outcome[Result]{Selector: each.Selector, value: each.value.result, err: each.err})
		if each.value.site.commit == "" {
			whole = whole && settled(each.err)
			continue
		}
		key := [2]string{each.value.site.repo.Qualified(), each.value.site.commit}
		if _, seen := places[key]; !seen {
			places[key], heads = len(heads), append(heads, nil)
		}
		heads[places[key]] = append(heads[places[key]], each.value)
	}

	proposals := make([]Publication, len(heads))
	var group errgroup.Group
	group.SetLimit(parallelBatches)
	for i, head := range heads {
		group.Go(func() (err error) {
			proposals[i], err = g.propose(ctx, head, whole)
			return err
		})
	}
	err = cmp.Or(err, group.Wait())
	return outcomes, slices.Concat(proposals...), err
}

// settled reports whether an error means that there is no verdict to give.
func settled(err error) bool { return Ended(err) || errors.Is(err, ErrDisabled) }

// rule judges each pull request. One that cannot be judged has an error, and is
// pending if its head can be found.
func (g *gating[Result]) rule(ctx context.Context, selection Selection) ([]*outcome[ruling[Result]], error) {
	rulings, err := (&sweep[ruling[Result]]{runner: g.runner, sections: g.sections, work: g.ruleOn, despiteBroken: true}).run(ctx, selection)
	var group errgroup.Group
	group.SetLimit(parallelBatches)
	for _, each := range rulings {
		if settled(each.err) || Unauthenticated(each.err) {
			each.value.site = site{}
		} else if each.err != nil {
			group.Go(func() error {
				if each.value.site.commit == "" {
					each.value.site = g.locate(ctx, each.Selector)
				}
				each.value.verdict = gate.Unread(each.Number, each.err)
				return nil
			})
		}
	}
	return rulings, cmp.Or(err, group.Wait())
}

func (g *gating[Result]) ruleOn(ctx context.Context, read subject) (ruled ruling[Result], err error) {
	pull := read.pull
	if err := requireOpen(pull); err != nil {
		return ruled, err
	}
	_, _ = g.policies.get(pull.Repo, func() (*policy.Policy, error) { return read.policy, read.broken })
	ruled.site = site{repo: pull.Repo, commit: pull.Head.SHA, branch: pull.Head.Name}
	ruled.site.viewer, _ = pull.Viewer.Get()
	checks, checksErr := pull.Checks.Get()
	statuses := slices.DeleteFunc(slices.Clone(checks), func(check pr.Check) bool { return !check.Status || check.Name != g.name })
	ruled.site.reported = pr.Partial(slices.Clone(statuses), checksErr) // The clone lets go of the other checks.

	if err := g.runner.vetPolicy(ctx, read); err != nil {
		return ruled, err
	}
	if ruled.result, err = g.judge(ctx, read); err == nil {
		ruled.verdict = ruled.result.Gate()
	}
	return ruled, err
}

// locate asks the other API for the head of a pull request that could not be
// read, so that an earlier pass does not stand. It returns no commit if that fails too.
func (g *gating[Result]) locate(ctx context.Context, pull pr.Selector) site {
	client, err := g.runner.client(pull.Repo.Host)
	if err != nil || pull.Number == 0 {
		return site{}
	}
	now, err := client.ReadBasics(ctx, pr.IssueRef{Repo: pull.Repo, Number: pull.Number})
	if err != nil || now.State != pr.Open {
		return site{}
	}
	// If GitHub will not say who we are either, the result is a status.
	viewer, _ := g.viewers.get(pull.Repo, func() (pr.Actor, error) {
		viewer, _, err := client.Access(ctx, pull.Repo)
		return viewer, err
	})
	return site{repo: pull.Repo, commit: now.Head, viewer: viewer}
}

// propose returns the write for one head. With an error, the head is at best pending.
func (g *gating[Result]) propose(ctx context.Context, head []ruling[Result], whole bool) (Publication, error) {
	place := head[0].site
	client, err := g.runner.client(place.repo.Host)
	if err != nil {
		return nil, err
	}
	var verdicts []gate.Result
	for _, each := range head {
		verdicts = append(verdicts, each.verdict)
	}
	if !whole {
		verdicts, err = g.withSharers(ctx, client, place, verdicts)
	}
	verdict := gate.Worst(verdicts)
	if err != nil && verdict.Grade < gate.Pending {
		verdict = gate.Unread(verdict.Number, err)
	}

	// Without a policy, only the run's own configuration can excuse a verdict.
	config, policyErr := g.policies.get(place.repo, func() (*policy.Policy, error) {
		rules, err := g.runner.readPolicy(ctx, client, place.repo)
		if err != nil {
			rules, _ = g.runner.govern(policy.Sources{})
		}
		return rules.policy, err
	})
	shadow := config != nil && config.Shadow
	if policyErr != nil {
		config = nil
	}
	switch g.stance(config) {
	case silent:
		return nil, err
	case advisory:
		verdict.Grade = min(verdict.Grade, gate.Advice)
	case binding:
	}
	if shadow {
		verdict = verdict.Shadowed()
	}
	return g.runner.propose(ctx, client, place, g.name, verdict), err
}

// withSharers adds the verdicts on the other open pull requests with the same head.
func (g *gating[Result]) withSharers(ctx context.Context, client forge.Forge, place site, verdicts []gate.Result) ([]gate.Result, error) {
	numbers, err := client.PullsAt(ctx, place.repo, place.commit, place.branch)
	if err != nil {
		return verdicts, fmt.Errorf("cannot tell which pull requests share the commit %s: %w", pr.Short(place.commit), err)
	}
	var others Selection
	for _, number := range numbers {
		if !slices.ContainsFunc(verdicts, func(verdict gate.Result) bool { return verdict.Number == number }) {
			others.resolved = append(others.resolved, pr.Selector{Repo: place.repo, Number: number})
		}
	}
	if len(others.resolved) == 0 {
		return verdicts, nil
	}
	rulings, err := g.rule(ctx, others)
	for _, each := range rulings {
		switch commit := each.value.site.commit; {
		case commit == place.commit:
			verdicts = append(verdicts, each.value.verdict)
		case commit == "" && !settled(each.err):
			verdicts = append(verdicts, gate.Unread(each.Number, each.err))
		}
	}
	return verdicts, err
}
