package server

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"pullgate/internal/frontend/server/queue"
	"pullgate/internal/frontend/server/store"
)

const (
	// Lists and rereads may each use a tenth of the rate limit, so neither starves the other.
	allowanceShare = 0.1
	// rereadPoints is set aside for one reread, with its writes.
	rereadPoints = 25
	// mostRereads is more than an allowance pays for. The rest wait for the next sweep.
	mostRereads = 150
	// pageSize is how many pull requests one point lists.
	pageSize = 100
)

// keepSweeping asks for a sweep at the start, and at times that all replicas agree on.
func (s *server) keepSweeping(ctx context.Context) error {
	for s.SweepEvery > 0 {
		if err := s.queue.Want(ctx, spec{Kind: discover}.after(2*s.beat)); err != nil && ctx.Err() == nil {
			s.Log.ErrorContext(ctx, "cannot start a sweep", "error", err)
		}
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(time.Until(time.Now().Truncate(s.SweepEvery).Add(s.SweepEvery))):
		}
	}
	return nil
}

// within runs work on the points that it could reserve from one of the
// installation's allowances, and charges what the work really used.
func (e *errand) within(ctx context.Context, allowance string, least, most int, work func(points int) error) error {
	lastHour := store.Budget{
		Account: fmt.Sprint(allowance, " ", e.Installation), Since: time.Now().Add(-time.Hour),
		Ceiling: allowanceShare * float64(e.account.HourlyLimit()),
	}
	reserved, err := e.store.Reserve(ctx, lastHour, float64(least), float64(most))
	if err != nil {
		return err
	}
	err = work(int(reserved.Amount))
	return errors.Join(err, e.store.Settle(ctx, reserved, float64(e.visit.Points())))
}

// discover sweeps every repository. If the allowance runs out, those left out go first the next time.
func (e *errand) discover(ctx context.Context) error {
	var listErr error
	if e.App.Registered() {
		listErr = e.syncRepos(ctx)
	}
	repos, err := e.store.Repos(ctx)
	var tasks []queue.Task
	for i, repo := range repos {
		at := place{Installation: repo.Installation, Repo: repo.Name}
		tasks = append(tasks, spec{Kind: sweepRepo, place: at}.after(time.Duration(i)*time.Millisecond))
	}
	return errors.Join(listErr, err, e.queue.Want(ctx, tasks...))
}

// syncRepos makes the stored repositories those of the App. An installation that cannot be listed keeps its own.
func (e *errand) syncRepos(ctx context.Context) error {
	known, err := e.store.Repos(ctx)
	if err != nil {
		return err
	}
	installations, err := e.App.Installations(ctx)
	if err != nil {
		return err
	}
	gone := map[string]store.Repo{}
	for _, repo := range known {
		gone[strings.ToLower(repo.Name)] = repo
	}
	for _, id := range installations {
		names, err := e.installedRepos(ctx, id)
		if err != nil {
			e.log.WarnContext(ctx, "cannot list an installation", "id", id, "error", err)
			maps.DeleteFunc(gone, func(_ string, repo store.Repo) bool { return repo.Installation == id })
		}
		for _, name := range names {
			delete(gone, strings.ToLower(name))
			if err := e.store.SaveRepo(ctx, store.Repo{Name: name, Installation: id}); err != nil {
				return err
			}
		}
	}
	for name := range gone {
		if err := e.store.DropRepo(ctx, name); err != nil {
			return err
		}
	}
	return nil
}

func (e *errand) installedRepos(ctx context.Context, installation int64) (names []string, err error) {
	lister := &errand{server: e.server, spec: spec{place: place{Installation: installation}}, log: e.log}
	if lister.account, err = e.App.Installation(installation); err != nil {
		return nil, err
	}
	if lister.visit, err = lister.account.Visit(ctx, "", lister.settings()); err != nil {
		return nil, err
	}
	err = lister.within(ctx, "lists", 1, pageSize, func(int) error {
		repos, err := lister.visit.InstalledRepos(ctx)
		for _, repo := range repos {
			names = append(names, repo.String())
		}
		return err
	})
	return names, err
}

// sweep compares a repository's open pull requests with their last readings.
func (e *errand) sweep(ctx context.Context) error {
	known, err := e.store.Pulls(ctx, e.Repo)
	if err != nil {
		return err
	}
	unlisted := map[int]store.Pull{}
	for _, pull := range known {
		unlisted[pull.Number] = pull
	}
	var changed []int
	pages := len(known)/pageSize + 1
	err = e.within(ctx, "lists", pages, pages+pageSize, func(points int) error {
		for glimpse, err := range e.visit.Glimpses(ctx) {
			if err != nil {
				return err
			} else if e.visit.Points() > points {
				return store.ErrSpent
			}
			if last := unlisted[glimpse.Number]; last.Head != glimpse.Head || !last.UpdatedAt.Equal(glimpse.UpdatedAt) {
				changed = append(changed, glimpse.Number)
			}
			delete(unlisted, glimpse.Number)
		}
		return nil
	})
	if err != nil {
		return err
	}
	for _, closed := range unlisted {
		if err := e.forget(ctx, closed); err != nil {
			return err
		}
	}
	slices.Reverse(changed) // The newest first.
	unsettled := slices.DeleteFunc(known, func(pull store.Pull) bool {
		_, closed := unlisted[pull.Number]
		return closed || !pull.Unsettled && !pull.NeedsReview()
	})
	return errors.Join(e.reread(ctx, append(changed, numbers(unsettled)...)), e.store.MarkSwept(ctx, e.Repo, time.Now()))
}

// baseMoved draws on the sweep's allowance, since one push may concern thousands.
func (e *errand) baseMoved(ctx context.Context) error {
	pulls, err := e.store.Unsettle(ctx, e.Repo, e.Ref)
	return errors.Join(err, e.reread(ctx, numbers(pulls)))
}

// reread judges pull requests in the background, in the order given.
func (e *errand) reread(ctx context.Context, numbers []int) error {
	var tasks []queue.Task
	wanted := map[int]bool{}
	for _, number := range numbers {
		if len(tasks) < mostRereads && !wanted[number] {
			task := e.on(judge, number).after(time.Duration(len(tasks)) * e.beat / 10)
			task.Background, wanted[number] = true, true
			tasks = append(tasks, task)
		}
	}
	return e.queue.Want(ctx, tasks...)
}
