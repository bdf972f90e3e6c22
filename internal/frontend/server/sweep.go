package server

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"pullgate/internal/forge"
	"pullgate/internal/frontend/server/dashboard"
	"pullgate/internal/frontend/server/queue"
	"pullgate/internal/frontend/server/store"
)

const (
	// mostRereads keeps a repository from spending an hour's allowance at once. The rest wait for the next sweep.
	mostRereads = 150
	// quickReads is how many of a sweep's readings start within moments. The others start one a beat,
	// which is below the limit on writes, and leaves workers for events.
	quickReads = 50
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

// discover sweeps every repository. If the allowance runs out, those left out go first the next time.
func (r *taskRun) discover(ctx context.Context) error {
	var listErr error
	if r.App.Registered() {
		listErr = r.syncRepos(ctx)
		r.notifyListing(ctx, "the App's installations", listErr)
	}
	repos, err := r.db.Repos(ctx)
	var tasks []queue.Task
	for i, repo := range repos {
		at := place{Installation: repo.Installation, Repo: repo.Name}
		tasks = append(tasks, spec{Kind: sweepRepo, place: at}.after(time.Duration(i)*time.Millisecond))
	}
	return errors.Join(listErr, err, r.queue.Enqueue(ctx, tasks...), r.arrangeComparisons(ctx, ""))
}

// syncRepos makes the stored repositories those of the App. An installation that cannot be listed keeps its own.
func (r *taskRun) syncRepos(ctx context.Context) error {
	known, err := r.db.Repos(ctx)
	if err != nil {
		return err
	}
	installations, err := r.App.Installations(ctx)
	if err != nil {
		return err
	}
	gone := map[string]store.Repo{}
	for _, repo := range known {
		gone[strings.ToLower(repo.Name)] = repo
	}
	for _, id := range installations {
		names, err := r.installedRepos(ctx, id)
		r.notifyListing(ctx, fmt.Sprint("the repositories of installation ", id), err)
		if err != nil {
			if !errors.Is(err, store.ErrBudgetSpent) {
				r.log.WarnContext(ctx, "cannot list an installation", "id", id, "error", err)
			}
			maps.DeleteFunc(gone, func(_ string, repo store.Repo) bool { return repo.Installation == id })
		}
		for _, name := range names {
			delete(gone, strings.ToLower(name))
			if err := r.db.SaveRepo(ctx, store.Repo{Name: name, Installation: id}); err != nil {
				return err
			}
		}
	}
	for name := range gone {
		if err := r.db.DropRepo(ctx, name); err != nil {
			return err
		}
	}
	return nil
}

func (r *taskRun) installedRepos(ctx context.Context, installation int64) (names []string, err error) {
	lister := &taskRun{server: r.server, spec: spec{place: place{Installation: installation}}, log: r.log}
	if lister.account, err = r.App.Session(installation); err != nil {
		return nil, err
	}
	if err = lister.connect(ctx); err != nil {
		return nil, err
	}
	err = lister.within(ctx, listing(), 1, pageSize, func(int) error {
		repos, err := lister.forge.InstalledRepos(ctx)
		for _, repo := range repos {
			names = append(names, repo.String())
		}
		return err
	})
	return names, err
}

// notifyListing tells the dashboard that a list could not be read, or that it now could.
func (r *taskRun) notifyListing(ctx context.Context, of string, err error) {
	if errors.Is(err, store.ErrBudgetSpent) {
		err = errors.New("it has spent its allowance of the rate limit")
	}
	if err != nil {
		r.notify(ctx, "list "+of, fmt.Sprintf("The last sweep could not list %s: %v.", of, err), r.SweepEvery+r.hour)
	} else if err := r.db.DropNotice(ctx, "list "+of); err != nil {
		r.log.WarnContext(ctx, "cannot remove a notice from the dashboard", "error", err)
	}
}

// sweep compares a repository's open pull requests with their last readings.
func (r *taskRun) sweep(ctx context.Context) error {
	started := time.Now()
	repo, repoErr := r.db.Repo(ctx, r.Repo)
	known, err := r.db.Pulls(ctx, r.Repo)
	if err = cmp.Or(repoErr, err); err != nil {
		return err
	}
	open, err := r.list(ctx, len(known))
	if errors.Is(err, forge.ErrNoRepo) {
		r.log.WarnContext(ctx, "forgetting a repository", "reason", err.Error())
		r.notifyListing(ctx, r.Repo, nil)
		return r.db.DropRepo(ctx, r.Repo)
	} else if r.notifyListing(ctx, r.Repo, err); err != nil {
		return err
	}
	for _, first := range open {
		if renamed, err := r.followRename(ctx, first.URL); renamed {
			return errors.Join(err, r.queue.Enqueue(ctx, r.on(sweepRepo, 0).after(0)))
		}
		break
	}
	var changed []store.Listed
	for _, last := range known {
		if now, isOpen := open[last.Number]; !isOpen {
			err = errors.Join(err, r.forget(ctx, last))
		} else if pull, differs := compare(last, now, repo.SweptAt, started); differs {
			changed = append(changed, store.Listed{Pull: pull})
		}
		delete(open, last.Number)
	}
	for _, now := range open {
		entry := dashboard.Entry{Title: now.Title, URL: now.URL, Author: now.Author.String()}
		changed = append(changed, store.Listed{Pull: store.Pull{Number: now.Number, Revision: store.Revision{Head: now.Head}, Checks: now.Checks}, Entry: entry})
	}
	if err = cmp.Or(err, r.db.SaveListed(ctx, r.Repo, changed)); err != nil {
		return err
	}
	known, err = r.db.Pulls(ctx, r.Repo)
	return errors.Join(err, r.reread(ctx, known), r.db.MarkSwept(ctx, r.Repo, started))
}

// compare reports whether a listed pull request may differ from its last reading. If it surely does, it sets ChangedAt.
func compare(last store.Pull, now forge.PullSummary, lastSweep, listedAt time.Time) (_ store.Pull, differs bool) {
	moved := now.Head != last.Head || !now.UpdatedAt.Equal(last.UpdatedAt)
	rechecked := now.Checks != "" && now.Checks != last.Checks
	// A reading since the last sweep may have seen these checks already.
	if moved || rechecked && last.Checks != "" && last.ReadAt.Before(lastSweep) {
		last.ChangedAt = listedAt
	}
	last.Checks = cmp.Or(now.Checks, last.Checks)
	return last, moved && !last.ReadAt.IsZero() || rechecked
}

// list returns the open pull requests by number. It does not start on a list that it expects to cut short.
func (r *taskRun) list(ctx context.Context, expected int) (map[int]forge.PullSummary, error) {
	open, pages := map[int]forge.PullSummary{}, expected/pageSize+1
	return open, r.within(ctx, listing(), pages, pages+pageSize, func(points int) error {
		for summary, err := range r.forge.Summaries(ctx, r.repo) {
			if err != nil {
				return err
			} else if r.forge.Usage().Points > points {
				return store.ErrBudgetSpent
			}
			open[summary.Number] = summary
		}
		return nil
	})
}

// rereadInto judges the pull requests into a branch again. It draws on the sweep's allowance, since there may be thousands.
func (r *taskRun) rereadInto(ctx context.Context, base string) error {
	pulls, err := r.db.MarkBaseMoved(ctx, r.Repo, base)
	if err != nil || len(pulls) == 0 {
		return err
	}
	return r.reread(ctx, pulls)
}

// reread judges the stale ones of some pull requests in the background, as far as the allowances go.
func (r *taskRun) reread(ctx context.Context, pulls []store.Pull) error {
	pulls = slices.DeleteFunc(pulls, func(pull store.Pull) bool { return !pull.Stale })
	slices.SortStableFunc(pulls, func(a, b store.Pull) int { return cmp.Compare(urgency(b), urgency(a)) })
	room := map[allowance]int{}
	for _, each := range []allowance{firstReads(), rereading()} {
		left, err := r.db.Remaining(ctx, r.lastHour(each))
		if err != nil {
			return err
		}
		room[each] = int(left-reservedPoints) / verdictPoints
	}
	room[rereading()] = min(room[rereading()], mostRereads)
	if err := r.db.DropNotice(ctx, r.allowanceSubject()); err != nil {
		return err
	}
	var tasks []queue.Task
	var leftOut bool
	for _, pull := range pulls {
		if room[allowanceFor(pull)]--; room[allowanceFor(pull)] < 0 {
			leftOut = leftOut || urgency(pull) > 0
			continue
		}
		quick := min(len(tasks), quickReads)
		task := r.on(judge, pull.Number).after(time.Duration(quick)*r.beat/10 + time.Duration(len(tasks)-quick)*r.beat)
		task.Background = true
		tasks = append(tasks, task)
	}
	if leftOut {
		r.notifyAllowance(ctx)
	}
	return r.queue.Enqueue(ctx, tasks...)
}

// urgency ranks a pass that is out of date first, then other changes, then what has never been read.
func urgency(pull store.Pull) int {
	switch {
	case pull.ReadAt.IsZero():
		return 1
	case pull.Outdated() && pull.MayPass():
		return 3
	case pull.Outdated():
		return 2
	}
	return 0
}
