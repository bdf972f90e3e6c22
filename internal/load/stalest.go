package load

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"math/rand/v2"
	"slices"

	"pullgate/internal/forge"
	"pullgate/internal/pr"
	"pullgate/internal/render"
)

const (
	// mostPoints is the most that a job usually spends on one pull request, with its second round and its writes.
	mostPoints = 6
	// largestPart keeps the readers busy, and lets spending be checked often.
	largestPart = 5 * forge.BatchSize
)

// A Sweep goes through a repository's open pull requests, the stalest first. It leaves
// half of the token's hourly limit to the runs that events start.
type Sweep struct {
	client forge.Forge
	repo   pr.Repo
	order  []forge.PullSummary
	heads  map[string][]int
	// pointsPerJob is each job's share of what the sweep may spend.
	pointsPerJob int
}

// NewSweep lists the default repository for some jobs. With byResult, staleness is that of pullgate/ready.
// It returns nil on a forge that has no rate limits.
func (l *Loader) NewSweep(ctx context.Context, jobs int, byResult bool) (*Sweep, error) {
	repo, client, err := l.RepoForge(ctx)
	if err != nil || len(client.Usage().Quotas) == 0 {
		return nil, err
	}
	s := &Sweep{client: client, repo: repo, heads: map[string][]int{}}
	if err := s.list(ctx); err != nil {
		return nil, err
	}
	s.order, s.pointsPerJob = stalestFirst(s.order, byResult), s.aboveHalf()/max(jobs, 1)
	return s, nil
}

// list falls back on bare numbers, so that one unreadable pull request does not stop the sweep of the others.
func (s *Sweep) list(ctx context.Context) error {
	for summary, err := range s.client.Summaries(ctx, s.repo) {
		if err != nil && (s.client.Usage().Refusal != nil || Unauthenticated(err)) {
			return err
		} else if err != nil {
			return s.listNumbers(ctx)
		}
		s.order, s.heads[summary.Head] = append(s.order, summary), append(s.heads[summary.Head], summary.Number)
	}
	return nil
}

func (s *Sweep) listNumbers(ctx context.Context) error {
	s.order, s.heads = nil, nil
	for page, err := range s.client.OpenPulls(ctx, s.repo) {
		if err != nil {
			return fmt.Errorf("cannot list the pull requests of %s: %w", s.repo, err)
		}
		for _, pull := range page.Pulls {
			// Its age is unknown, so it ranks with those whose order is partly drawn at random.
			s.order = append(s.order, forge.PullSummary{Number: pull.Number, Published: pr.Pending})
		}
	}
	return nil
}

// aboveHalf returns how many points may be spent before a limit is half used. Earlier runs in the hour count too.
func (s *Sweep) aboveHalf() int {
	points := mostPoints * (len(s.order) + 1) << 10 // Enterprise Server may have no limit.
	for _, quota := range s.client.Usage().Quotas {
		if quota.Limit > 0 {
			points = min(points, quota.Remaining-quota.Limit/2)
		}
	}
	return points
}

// Parts yields the pull requests for one job, a part at a time, until the job has spent its share.
// It then tells note how many are left.
func (s *Sweep) Parts(note func(string)) iter.Seq[Selection] {
	return func(yield func(Selection) bool) {
		end := s.client.Usage().Points + s.pointsPerJob
		for left := s.order; len(left) > 0; {
			usage := s.client.Usage()
			size := min(min(end-usage.Points, s.aboveHalf())/mostPoints, largestPart, len(left))
			if size <= 0 || usage.Refusal != nil {
				note(fmt.Sprintf("%s of %d left for a later run, to keep half of the token's hourly limit for events.",
					render.Count(len(left), "pull request"), len(s.order)))
				return
			}
			part := Selection{Sweep: true, SameHead: func(commit string, _ bool) ([]int, bool) { return s.heads[commit], s.heads[commit] != nil }}
			for _, pull := range left[:size] {
				part.Resolved = append(part.Resolved, pr.Selector{Repo: s.repo, Number: pull.Number})
			}
			if left = left[size:]; !yield(part) {
				return
			}
		}
	}
}

// stalestFirst puts first those with no result, then those whose result may be out of date, each oldest first.
//
// A result that is confirmed is not written again, so it goes on looking stale, and nothing else
// remembers a run. Every second place after those with no result is therefore drawn at random.
func stalestFirst(pulls []forge.PullSummary, byResult bool) []forge.PullSummary {
	rank := func(pull forge.PullSummary) int {
		switch {
		case !byResult:
			return 2
		case pull.Published == "":
			return 0
		case pull.Published == pr.Pending, pull.ChecksAt.After(pull.PublishedAt), pull.UpdatedAt.After(pull.PublishedAt):
			return 1
		}
		return 2
	}
	slices.SortStableFunc(pulls, func(a, b forge.PullSummary) int {
		if !byResult {
			return b.UpdatedAt.Compare(a.UpdatedAt)
		}
		return cmp.Or(rank(a)-rank(b), a.PublishedAt.Compare(b.PublishedAt), a.UpdatedAt.Compare(b.UpdatedAt))
	})
	// The first few keep their order, so that a small repository is swept in the same way each time.
	for i := largestPart; i < len(pulls); i += 2 {
		// If none shows a result, it may be that the checks could not be listed.
		if rank(pulls[i]) > 0 || rank(pulls[len(pulls)-1]) == 0 {
			drawn := i + rand.N(len(pulls)-i)
			pull := pulls[drawn]
			copy(pulls[i+1:drawn+1], pulls[i:drawn])
			pulls[i] = pull
		}
	}
	return pulls
}

// IsEmpty reports whether the sweep is nil, or found no open pull request.
func (s *Sweep) IsEmpty() bool { return s == nil || len(s.order) == 0 }
