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

// parallelBatches stays far below GitHub's limit of 100 concurrent requests.
const parallelBatches = 10

// A subject is a pull request that was read, with the policy that governs it.
type subject struct {
	governing
	pull   *pr.Snapshot
	client forge.Forge
	// broken is why the repository's policy does not load. The policy is then the defaults.
	broken error
}

// An outcome is what a job made of one target.
type outcome[Value any] struct {
	pr.Selector
	value Value
	err   error
}

// A sweep reads a selection in batches, side by side. Each snapshot goes to
// work and is then dropped, so memory holds results and not snapshots.
type sweep[Value any] struct {
	runner   *Runner
	sections []forge.Part
	work     func(context.Context, subject) (Value, error)
	// despiteBroken gives work the pull requests of a repository whose policy does not load.
	despiteBroken bool
	policies      memo[pr.Repo, governing]

	mutex       sync.Mutex
	done, total int
}

// readEach runs work on each selected pull request, and returns the outcomes in
// the selection's order. With an error, the list of pull requests was cut short.
func readEach[Value any](ctx context.Context, r *Runner, selection Selection, sections []forge.Part, work func(context.Context, subject) (Value, error)) ([]*outcome[Value], error) {
	return (&sweep[Value]{runner: r, sections: sections, work: work}).run(ctx, selection)
}

func (s *sweep[Value]) run(ctx context.Context, selection Selection) ([]*outcome[Value], error) {
	var group errgroup.Group
	group.SetLimit(parallelBatches)
	var outcomes []*outcome[Value]
	var listErr error
	seen := map[string]bool{}
	for page, err := range s.runner.targets(ctx, selection) {
		listErr = err
		s.advance(0, page.total)
		byRepo := map[pr.Repo][]*outcome[Value]{}
		for _, each := range page.targets {
			key := strings.ToLower(fmt.Sprintf("%s#%d %v", each.Repo.Qualified(), each.Number, each.err))
			if seen[key] {
				continue
			}
			seen[key] = true
			outcomes = append(outcomes, &outcome[Value]{Selector: each.Selector, err: each.err})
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

// readOne runs work on a single pull request.
func readOne[Value any](ctx context.Context, r *Runner, selection Selection, sections []forge.Part, work func(context.Context, subject) (Value, error)) (Value, error) {
	outcomes, err := readEach(ctx, r, selection, sections, work)
	if err != nil {
		var none Value
		return none, err
	}
	return outcomes[0].value, outcomes[0].err
}

func (s *sweep[Value]) read(ctx context.Context, repo pr.Repo, batch []*outcome[Value]) {
	defer s.advance(len(batch), 0)
	client, err := s.runner.client(repo.Host)
	if err != nil {
		for _, each := range batch {
			each.err = err
		}
		return
	}
	numbers := make([]int, len(batch))
	for i, each := range batch {
		numbers[i] = each.Number
	}
	want := forge.Want{Parts: s.sections}
	if !s.policies.has(repo) {
		want.Files = policy.Paths()
	}
	read := client.Read(ctx, repo, numbers, want)

	var working sync.WaitGroup
	for i, each := range batch {
		pull := read.Pulls[i].Pull
		if err := read.Pulls[i].Err; err != nil {
			each.err = fmt.Errorf("cannot read %s#%d: %w", repo, each.Number, err)
			continue
		}
		found := subject{pull: pull, client: client}
		if each.err = s.govern(ctx, &found, repo, read.Files); each.err != nil {
			continue
		}
		if seen := s.runner.settings.Seen; seen != nil {
			seen(pull, found.policy)
		}
		working.Go(func() {
			s.runner.markOwnJob(ctx, found)
			each.value, each.err = s.work(ctx, found)
		})
	}
	working.Wait()
}

// govern gives a subject its repository's policy.
func (s *sweep[Value]) govern(ctx context.Context, read *subject, repo pr.Repo, files pr.Fact[map[string][]byte]) (err error) {
	read.governing, err = s.policies.get(repo, func() (governing, error) { return s.runner.loadPolicy(ctx, repo, files) })
	if err == nil || !s.despiteBroken || read.files == nil {
		return err
	}
	defaults, defaultsErr := s.runner.govern(policy.Sources{})
	read.policy, read.sources, read.broken = defaults.policy, defaults.sources, err
	return defaultsErr
}

func (s *sweep[Value]) advance(done, total int) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.done, s.total = s.done+done, max(s.total, total)
	if report := s.runner.settings.Progress; report != nil && s.total > 1 {
		report(s.done, s.total)
	}
}

// errEnded is a pull request that is merged or closed.
var errEnded = errors.New("already")

// requireOpen refuses a pull request that there is nothing left to decide about.
func requireOpen(pull *pr.Snapshot) error {
	if pull.State == pr.Open {
		return nil
	}
	return fmt.Errorf("%s#%d is %w %s", pull.Repo, pull.Number, errEnded, strings.ToLower(string(pull.State)))
}
