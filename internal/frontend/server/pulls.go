package server

import (
	"context"
	"errors"
	"net/url"
	"slices"
	"strings"
	"time"

	"pullgate/internal/frontend/server/queue"
	"pullgate/internal/frontend/server/store"
	"pullgate/internal/job/publish"
	readyjob "pullgate/internal/job/ready"
	"pullgate/internal/load"
)

// This file follows pull requests as they appear, close and move.

// findPulls judges those whose checks have changed. It asks the forge only about a commit that is no known head.
func (r *taskRun) findPulls(ctx context.Context) error {
	known, err := r.pullsOfEvent(ctx)
	if err != nil {
		return err
	} else if len(known) == 0 {
		found, err := r.loader.PullsAt(ctx, r.repo, r.Ref)
		if err != nil {
			// Its pull request may be one that the server has lost track of.
			writes := publish.Withdraw(ctx, r.loader, r.Ref, err, readyjob.AsGate(r.loader, load.Selection{}, readyjob.Options{}))
			return errors.Join(err, writes.Err)
		}
		return r.judgeNow(ctx, found)
	}
	if r.isScarce(r.Installation) && !slices.ContainsFunc(known, store.Pull.MayPass) {
		// The gate is closed, so it is safe to let more checks finish first.
		if err := r.judgeAfter(ctx, numbers(known), scarceDelayBeats*r.beat); err != nil {
			return err
		}
		// A run that has just ended may have opened it.
		if known, err = r.pullsOfEvent(ctx); err != nil || !slices.ContainsFunc(known, store.Pull.MayPass) {
			return err
		}
	}
	return r.judgeNow(ctx, numbers(known))
}

func (r *taskRun) pullsOfEvent(ctx context.Context) ([]store.Pull, error) {
	if r.Number == 0 {
		return r.db.PullsAt(ctx, r.Repo, r.Ref)
	}
	pull, err := r.db.Pull(ctx, r.Repo, r.Number)
	return []store.Pull{pull}, err
}

func (r *taskRun) judgeNow(ctx context.Context, numbers []int) error {
	return r.judgeAfter(ctx, numbers, 0)
}

func (r *taskRun) judgeAfter(ctx context.Context, numbers []int, wait time.Duration) error {
	var tasks []queue.Task
	for _, number := range numbers {
		task := r.on(judge, number).after(wait)
		task.Background = r.background
		tasks = append(tasks, task)
	}
	return r.queue.Enqueue(ctx, tasks...)
}

func numbers(pulls []store.Pull) (all []int) {
	for _, pull := range pulls {
		all = append(all, pull.Number)
	}
	return all
}

// forget drops a pull request that is no longer open.
func (r *taskRun) forget(ctx context.Context, pull store.Pull) error {
	if err := r.queue.Supersede(ctx, r.on(reviewPull, pull.Number).name(), ""); err != nil {
		return err
	}
	if err := r.db.DropPull(ctx, r.Repo, pull.Number, pull.ReadAt); err != nil {
		return err
	}
	return r.judgeThoseLeftAt(ctx, pull.Head)
}

// judgeThoseLeftAt judges the pull requests at a head that another has left. Its verdict may have held them back.
func (r *taskRun) judgeThoseLeftAt(ctx context.Context, head string) error {
	if head == "" {
		return nil
	}
	sharing, err := r.db.PullsAt(ctx, r.Repo, head)
	return errors.Join(err, r.judgeNow(ctx, numbers(sharing)))
}

// saveRepo stores the task's repository. A new one may be a known one under a new name,
// so it also rereads the pull requests of the same number elsewhere, which shows their present names.
func (r *taskRun) saveRepo(ctx context.Context) error {
	known, err := r.db.Repo(ctx, r.Repo)
	if err != nil || known.Name != "" && known.Installation == r.Installation {
		return err
	}
	others, err := r.db.ReposWithPull(ctx, r.Number)
	var tasks []queue.Task
	for _, other := range others {
		if known.Name == "" && other.Installation == r.Installation {
			task := spec{Kind: judge, place: place{Installation: other.Installation, Repo: other.Name}, Number: r.Number}.after(0)
			task.Background = true
			tasks = append(tasks, task)
		}
	}
	return errors.Join(err, r.db.SaveRepo(ctx, store.Repo{Name: r.Repo, Installation: r.Installation}), r.queue.Enqueue(ctx, tasks...))
}

// followRename moves the task and its stored repository to the name in a pull request's URL, if that is another.
// A forge goes on answering for an old name, so both would otherwise be listed.
func (r *taskRun) followRename(ctx context.Context, pullURL string) (renamed bool, err error) {
	address, err := url.Parse(pullURL)
	if err != nil {
		return false, err
	}
	// The path ends in OWNER/NAME/pull/NUMBER.
	parts := strings.Split(address.Path, "/")
	if len(parts) < 5 {
		return false, nil
	}
	old, name := r.Repo, strings.Join(parts[len(parts)-4:len(parts)-2], "/")
	if strings.EqualFold(name, old) {
		return false, nil
	}
	r.log.InfoContext(ctx, "the repository has a new name", "name", name)
	r.Repo = name
	return true, r.db.RenameRepo(ctx, old, store.Repo{Name: name, Installation: r.Installation})
}
