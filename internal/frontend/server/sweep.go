package server

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"pullgate/internal/forge"
	"pullgate/internal/frontend/server/queue"
	"pullgate/internal/frontend/server/store"
)

// An allowance is a tenth of an installation's rate limit. The sweep has two, so that neither use starves the other.
type allowance string

const (
	lists   allowance = "lists"
	rereads allowance = "rereads"

	allowanceShare = 0.1
)

const (
	// rereadPoints is set aside for one reread, with its writes.
	rereadPoints = 25
	// mostRereads keeps a repository from spending an hour's allowance at once. The rest wait for the next sweep.
	mostRereads = 150
	// pageSize is how many pull requests one point lists.
	pageSize = 100
)

// keepSweeping asks for a sweep at the start, and at times that all replicas agree on.
func (s *server) keepSweeping(ctx context.Context) error {
	for s.SweepEvery > 0 {
		if err := s.queue.Enqueue(ctx, spec{Kind: discover}.after(2*s.beat)); err != nil && ctx.Err() == nil {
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

func (e *taskRun) lastHour(of allowance) store.Budget {
	return store.Budget{
		Account: fmt.Sprint(of, " ", e.Installation), Since: time.Now().Add(-time.Hour),
		Limit: allowanceShare * float64(e.account.HourlyLimit()),
	}
}

// within runs work on the points that it could reserve from an allowance, and charges what the work really used.
func (e *taskRun) within(ctx context.Context, from allowance, least, most int, work func(points int) error) error {
	reserved, err := e.store.Reserve(ctx, e.lastHour(from), float64(least), float64(most))
	if err != nil {
		return err
	}
	err = work(int(reserved.Amount))
	return errors.Join(err, e.store.Settle(ctx, reserved, float64(e.forge.Usage().Points)))
}

// discover sweeps every repository. If the allowance runs out, those left out go first the next time.
func (e *taskRun) discover(ctx context.Context) error {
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
	return errors.Join(listErr, err, e.queue.Enqueue(ctx, tasks...))
}

// syncRepos makes the stored repositories those of the App. An installation that cannot be listed keeps its own.
func (e *taskRun) syncRepos(ctx context.Context) error {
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
			if !errors.Is(err, store.ErrBudgetSpent) {
				e.log.WarnContext(ctx, "cannot list an installation", "id", id, "error", err)
			}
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

func (e *taskRun) installedRepos(ctx context.Context, installation int64) (names []string, err error) {
	lister := &taskRun{server: e.server, spec: spec{place: place{Installation: installation}}, log: e.log}
	if lister.account, err = e.App.Session(installation); err != nil {
		return nil, err
	}
	if err = lister.connect(ctx); err != nil {
		return nil, err
	}
	err = lister.within(ctx, lists, 1, pageSize, func(int) error {
		repos, err := lister.forge.InstalledRepos(ctx)
		for _, repo := range repos {
			names = append(names, repo.String())
		}
		return err
	})
	return names, err
}

// sweep compares a repository's open pull requests with their last readings.
func (e *taskRun) sweep(ctx context.Context) error {
	known, err := e.store.Pulls(ctx, e.Repo)
	if err != nil {
		return err
	}
	open, err := e.list(ctx, len(known))
	if errors.Is(err, forge.ErrNoRepo) {
		e.log.WarnContext(ctx, "forgetting a repository", "reason", err.Error())
		return e.store.DropRepo(ctx, e.Repo)
	} else if err != nil {
		return err
	}
	var unsettled []int
	var rechecked []store.Pull
	for _, last := range known {
		now, isOpen := open[last.Number]
		if !isOpen {
			if err := e.forget(ctx, last); err != nil {
				return err
			}
			continue
		}
		if now.Checks != "" && now.Checks != last.Checks {
			last.Checks, last.Stale = now.Checks, true
			rechecked = append(rechecked, last)
		}
		if now.Head == last.Head && now.UpdatedAt.Equal(last.UpdatedAt) {
			delete(open, last.Number)
			if last.Stale {
				unsettled = append(unsettled, last.Number)
			}
		}
	}
	changed := slices.SortedFunc(maps.Keys(open), func(a, b int) int { return open[b].UpdatedAt.Compare(open[a].UpdatedAt) })
	if err := e.store.SaveChecks(ctx, e.Repo, rechecked); err != nil {
		return err
	}
	return errors.Join(e.reread(ctx, append(changed, unsettled...)), e.store.MarkSwept(ctx, e.Repo, time.Now()))
}

// list returns the open pull requests by number. It does not start on a list that it expects to cut short.
func (e *taskRun) list(ctx context.Context, expected int) (map[int]forge.PullSummary, error) {
	open, pages := map[int]forge.PullSummary{}, expected/pageSize+1
	return open, e.within(ctx, lists, pages, pages+pageSize, func(points int) error {
		for summary, err := range e.forge.Summaries(ctx, e.repo) {
			if err != nil {
				return err
			} else if e.forge.Usage().Points > points {
				return store.ErrBudgetSpent
			}
			open[summary.Number] = summary
		}
		return nil
	})
}

// baseMoved draws on the sweep's allowance, since one push may concern thousands.
func (e *taskRun) baseMoved(ctx context.Context) error {
	pulls, err := e.store.MarkStale(ctx, e.Repo, e.Ref)
	return errors.Join(err, e.reread(ctx, numbers(pulls)))
}

// reread judges pull requests in the background, in the order given.
func (e *taskRun) reread(ctx context.Context, numbers []int) error {
	left, err := e.store.Remaining(ctx, e.lastHour(rereads))
	if err != nil || left < rereadPoints {
		return err
	}
	var tasks []queue.Task
	for i, number := range numbers[:min(len(numbers), int(left), mostRereads)] {
		task := e.on(judge, number).after(time.Duration(i) * e.beat / 10)
		task.Background = true
		tasks = append(tasks, task)
	}
	return e.queue.Enqueue(ctx, tasks...)
}
