package load

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"pullgate/internal/forge"
	"pullgate/internal/policy"
	"pullgate/internal/pr"
)

// Parallel stays far below GitHub's limit of 100 concurrent requests.
const Parallel = 10

// A Pull is a pull request that was read, with the policy that governs it.
type Pull struct {
	RepoPolicy
	Snapshot *pr.Snapshot
	Forge    forge.Forge
	// PolicyErr is why the repository's policy does not load. The policy is then that of [Loader.Fallback].
	PolicyErr error
}

// An Outcome is what a job made of one target.
type Outcome[Value any] struct {
	pr.Selector
	Value Value
	Err   error
}

// A batchReader reads a selection in batches, side by side. Each snapshot goes to
// work and is then dropped, so memory holds results and not snapshots.
type batchReader[Value any] struct {
	loader *Loader
	parts  []forge.Part
	work   func(context.Context, Pull) (Value, error)
	// allowBrokenPolicy gives work the pull requests of a repository whose policy does not load.
	allowBrokenPolicy bool
	policies          Memo[pr.Repo, RepoPolicy]

	mutex       sync.Mutex
	done, total int
}

// Each runs work on each selected pull request, and returns the outcomes in
// the selection's order. With an error, the list of pull requests was cut short.
func Each[Value any](ctx context.Context, l *Loader, selection Selection, parts []forge.Part, work func(context.Context, Pull) (Value, error)) ([]*Outcome[Value], error) {
	return (&batchReader[Value]{loader: l, parts: parts, work: work}).run(ctx, selection)
}

// EachForGate is [Each] that also gives work the pull requests of a repository
// whose policy does not load, since one of them may repair it.
func EachForGate[Value any](ctx context.Context, l *Loader, selection Selection, parts []forge.Part, work func(context.Context, Pull) (Value, error)) ([]*Outcome[Value], error) {
	return (&batchReader[Value]{loader: l, parts: parts, work: work, allowBrokenPolicy: true}).run(ctx, selection)
}

// Preload reads a selection once, for several jobs. The parts must be all that
// those jobs need. Each job that is given the returned selection gets its own copy of the snapshots.
func (l *Loader) Preload(ctx context.Context, selection Selection, parts []forge.Part) (Selection, error) {
	var err error
	selection.Preloaded, err = EachForGate(ctx, l, selection, slices.Compact(slices.Sorted(slices.Values(parts))),
		func(_ context.Context, read Pull) (Pull, error) { return read, nil })
	return selection, err
}

func (r *batchReader[Value]) reuse(ctx context.Context, preloaded []*Outcome[Pull]) (outcomes []*Outcome[Value]) {
	for _, each := range preloaded {
		outcome, read := &Outcome[Value]{Selector: each.Selector, Err: each.Err}, each.Value
		if !r.allowBrokenPolicy {
			outcome.Err = cmp.Or(outcome.Err, read.PolicyErr)
		}
		if outcome.Err == nil {
			read.Snapshot = new(*read.Snapshot)
			outcome.Value, outcome.Err = r.work(ctx, read)
		}
		outcomes = append(outcomes, outcome)
	}
	return outcomes
}

func (r *batchReader[Value]) run(ctx context.Context, selection Selection) ([]*Outcome[Value], error) {
	if selection.Preloaded != nil {
		return r.reuse(ctx, selection.Preloaded), context.Cause(ctx)
	}
	var group errgroup.Group
	group.SetLimit(Parallel)
	var outcomes []*Outcome[Value]
	var listErr error
	seen := map[string]bool{}
	for page, err := range r.loader.targets(ctx, selection) {
		listErr = err
		r.advance(0, page.total)
		byRepo := map[pr.Repo][]*Outcome[Value]{}
		for _, each := range page.targets {
			key := strings.ToLower(fmt.Sprintf("%s#%d %v", each.Repo.Qualified(), each.Number, each.err))
			if seen[key] {
				continue
			}
			seen[key] = true
			outcomes = append(outcomes, &Outcome[Value]{Selector: each.Selector, Err: each.err})
			if each.err == nil {
				byRepo[each.Repo] = append(byRepo[each.Repo], outcomes[len(outcomes)-1])
			}
		}
		for repo, pending := range byRepo {
			for batch := range slices.Chunk(pending, forge.BatchSize) {
				group.Go(func() error {
					r.read(ctx, repo, batch)
					return context.Cause(ctx)
				})
			}
		}
	}
	if err := cmp.Or(group.Wait(), context.Cause(ctx)); err != nil {
		return nil, err
	}
	return outcomes, listErr
}

// One runs work on a single pull request.
func One[Value any](ctx context.Context, l *Loader, selection Selection, parts []forge.Part, work func(context.Context, Pull) (Value, error)) (Value, error) {
	outcomes, err := Each(ctx, l, selection, parts, work)
	if err != nil {
		var none Value
		return none, err
	}
	return outcomes[0].Value, outcomes[0].Err
}

func (r *batchReader[Value]) read(ctx context.Context, repo pr.Repo, batch []*Outcome[Value]) {
	defer r.advance(len(batch), 0)
	client, err := r.loader.Forge(repo.Host)
	if err != nil {
		for _, each := range batch {
			each.Err = err
		}
		return
	}
	numbers := make([]int, len(batch))
	for i, each := range batch {
		numbers[i] = each.Number
	}
	want := forge.Want{Parts: r.parts}
	if !r.policies.has(repo) {
		want.Files, want.OwnerFiles = policy.Paths(), ownerPaths()
	}
	read := client.Read(ctx, repo, numbers, want)

	var working sync.WaitGroup
	for i, each := range batch {
		pull := read.Pulls[i].Pull
		if err := read.Pulls[i].Err; err != nil {
			each.Err = fmt.Errorf("cannot read %s#%d: %w", repo, each.Number, err)
			continue
		}
		found := Pull{Snapshot: pull, Forge: client}
		if each.Err = r.attachPolicy(ctx, &found, repo, read); each.Err != nil {
			continue
		}
		working.Go(func() {
			r.loader.markOwnJob(ctx, found)
			each.Value, each.Err = r.work(ctx, found)
		})
	}
	working.Wait()
}

// attachPolicy gives a pull request its repository's policy.
func (r *batchReader[Value]) attachPolicy(ctx context.Context, read *Pull, repo pr.Repo, batch forge.Batch) (err error) {
	read.RepoPolicy, err = r.policies.Get(repo, func() (RepoPolicy, error) {
		// A repository that has moved answers to its old name, but its new owner sets the rules.
		if now, err := pr.ParseSelector(read.Snapshot.URL); err == nil && now.Repo.Owner != "" && !strings.EqualFold(now.Repo.Owner, repo.Owner) {
			return r.loader.ReadPolicy(ctx, read.Forge, pr.Repo{Host: repo.Host, Owner: now.Repo.Owner, Name: now.Repo.Name})
		}
		return r.loader.LoadPolicy(ctx, repo, batch.Files, batch.OwnerFiles)
	})
	if err == nil || !r.allowBrokenPolicy || read.PolicyFiles == nil {
		return err
	}
	fallback, fallbackErr := r.loader.Fallback(read.RepoPolicy)
	if fallbackErr != nil {
		return err
	}
	read.Policy, read.Sources, read.PolicyErr = fallback.Policy, fallback.Sources, err
	return nil
}

func (r *batchReader[Value]) advance(done, total int) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.done, r.total = r.done+done, max(r.total, total)
	if report := r.loader.Progress; report != nil && r.total > 1 {
		report(r.done, r.total)
	}
}

// RequirementParts are what check needs beyond what ready does.
func RequirementParts() []forge.Part {
	return []forge.Part{forge.Labels, forge.Templates, forge.Closes}
}

// Again reads a pull request anew.
func (l *Loader) Again(ctx context.Context, pull pr.IssueRef, parts []forge.Part) (Pull, error) {
	return One(ctx, l, Only(pull), parts, func(_ context.Context, read Pull) (Pull, error) { return read, nil })
}
