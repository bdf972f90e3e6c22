package job

import (
	"cmp"
	"context"
	"errors"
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

// A LoadedPull is a pull request that was read, with the policy that governs it.
type LoadedPull struct {
	RepoPolicy
	Snapshot *pr.Snapshot
	Forge    forge.Forge
	// PolicyErr is why the repository's policy does not load. The policy is then the defaults.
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
	runner *Loader
	parts  []forge.Part
	work   func(context.Context, LoadedPull) (Value, error)
	// allowBrokenPolicy gives work the pull requests of a repository whose policy does not load.
	allowBrokenPolicy bool
	policies          Memo[pr.Repo, RepoPolicy]

	mutex       sync.Mutex
	done, total int
}

// Each runs work on each selected pull request, and returns the outcomes in
// the selection's order. With an error, the list of pull requests was cut short.
func Each[Value any](ctx context.Context, r *Loader, selection Selection, parts []forge.Part, work func(context.Context, LoadedPull) (Value, error)) ([]*Outcome[Value], error) {
	return (&batchReader[Value]{runner: r, parts: parts, work: work}).run(ctx, selection)
}

func (s *batchReader[Value]) run(ctx context.Context, selection Selection) ([]*Outcome[Value], error) {
	var group errgroup.Group
	group.SetLimit(Parallel)
	var outcomes []*Outcome[Value]
	var listErr error
	seen := map[string]bool{}
	for page, err := range s.runner.targets(ctx, selection) {
		listErr = err
		s.advance(0, page.total)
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
					s.read(ctx, repo, batch)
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
func One[Value any](ctx context.Context, r *Loader, selection Selection, parts []forge.Part, work func(context.Context, LoadedPull) (Value, error)) (Value, error) {
	outcomes, err := Each(ctx, r, selection, parts, work)
	if err != nil {
		var none Value
		return none, err
	}
	return outcomes[0].Value, outcomes[0].Err
}

func (s *batchReader[Value]) read(ctx context.Context, repo pr.Repo, batch []*Outcome[Value]) {
	defer s.advance(len(batch), 0)
	client, err := s.runner.Forge(repo.Host)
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
	want := forge.Want{Parts: s.parts}
	if !s.policies.has(repo) {
		want.Files = policy.Paths()
	}
	read := client.Read(ctx, repo, numbers, want)

	var working sync.WaitGroup
	for i, each := range batch {
		pull := read.Pulls[i].Pull
		if err := read.Pulls[i].Err; err != nil {
			each.Err = fmt.Errorf("cannot read %s#%d: %w", repo, each.Number, err)
			continue
		}
		found := LoadedPull{Snapshot: pull, Forge: client}
		if each.Err = s.attachPolicy(ctx, &found, repo, read.Files); each.Err != nil {
			continue
		}
		if seen := s.runner.settings.Seen; seen != nil {
			seen(pull, found.Policy)
		}
		working.Go(func() {
			s.runner.markOwnJob(ctx, found)
			each.Value, each.Err = s.work(ctx, found)
		})
	}
	working.Wait()
}

// attachPolicy gives a subject its repository's policy.
func (s *batchReader[Value]) attachPolicy(ctx context.Context, read *LoadedPull, repo pr.Repo, files pr.Fact[map[string][]byte]) (err error) {
	read.RepoPolicy, err = s.policies.Get(repo, func() (RepoPolicy, error) { return s.runner.LoadPolicy(ctx, repo, files) })
	if err == nil || !s.allowBrokenPolicy || read.PolicyFiles == nil {
		return err
	}
	defaults, defaultsErr := s.runner.BuildPolicy(policy.Sources{})
	read.Policy, read.Sources, read.PolicyErr = defaults.Policy, defaults.Sources, err
	return defaultsErr
}

func (s *batchReader[Value]) advance(done, total int) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.done, s.total = s.done+done, max(s.total, total)
	if report := s.runner.settings.Progress; report != nil && s.total > 1 {
		report(s.done, s.total)
	}
}

// errEnded is a pull request that is merged or closed.
var errEnded = errors.New("already")

// RequireOpen refuses a pull request that there is nothing left to decide about.
func RequireOpen(pull *pr.Snapshot) error {
	if pull.State == pr.Open {
		return nil
	}
	return fmt.Errorf("%s#%d is %w %s", pull.Repo, pull.Number, errEnded, strings.ToLower(string(pull.State)))
}
