package job

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"pullgate/internal/backend/cache"
	"pullgate/internal/backend/git"
	"pullgate/internal/diff"
	"pullgate/internal/forge"
	"pullgate/internal/pr"
	"pullgate/internal/rules/filekind"
)

// reviewSections are what it takes to post a review.
func reviewSections() []forge.Part {
	return []forge.Part{
		forge.Viewer, forge.Permission, forge.HeadRepo, forge.Draft, forge.Files, forge.Behind,
		forge.Rulesets, forge.Protection, forge.Checks, forge.Suites, forge.Decision,
		forge.Reviews, forge.Requests, forge.Threads, forge.Comments, forge.Labels, forge.Closes,
	}
}

func (r *Runner) readForReview(ctx context.Context, selection Selection) (subject, error) {
	return readOne(ctx, r, selection, reviewSections(), func(_ context.Context, read subject) (subject, error) { return read, nil })
}

func (s *scoped) openNamedPull(ctx context.Context, name string) error {
	read, err := s.runner.readForReview(ctx, Selection{Names: []string{name}})
	if err == nil {
		s.adopt(read)
	}
	return err
}

func (s *scoped) adopt(read subject) {
	s.pull, s.described, s.policy, s.client = read.pull, read.pull, read.policy, read.client
	s.repoKey, s.change.Commit, s.readCode = read.pull.Repo.Qualified(), read.pull.Head.SHA, s.readPullCode
}

// readPullCode takes the first source that has all of the change.
func (s *scoped) readPullCode(ctx context.Context) error {
	checkout, err := s.runner.openCheckout(ctx)
	inCheckout := func(base string) bool { return err == nil && s.comparePull(ctx, checkout, base) == nil }
	if inCheckout(pullBase(s.pull)) {
		return nil
	}
	// A checkout seldom has the base's very tip. The commit that GitHub compares
	// with gives the same diff, and the tip's conventions are a request or two away.
	if s.pull.Base.SHA != pullBase(s.pull) && inCheckout(s.pull.Base.SHA) {
		return s.useTipConventions(ctx)
	}
	fetchErr := s.readFetched(ctx)
	if fetchErr == nil || ctx.Err() != nil {
		return context.Cause(ctx)
	}
	reason, _, _ := strings.Cut(fetchErr.Error(), "\n")
	s.tell(ctx, "reading the code through the API, as it could not be fetched: "+reason)
	if err := s.readThroughAPI(ctx); err != nil {
		return fmt.Errorf("cannot read the changes of %s: %w", s.pull.Ref(), err)
	}
	return nil
}

// pullBase is the base to compare with. Once a pull request is merged, the tip holds its commits too.
func pullBase(pull *pr.Snapshot) string {
	if pull.State == pr.Open {
		return pull.BaseCommit()
	}
	return pull.Base.SHA
}

// comparePull reads the pull request from a repository's objects.
func (s *scoped) comparePull(ctx context.Context, checkout *git.Checkout, base string) error {
	objects, err := s.borrow(ctx, checkout)
	if err != nil {
		return err
	}
	head := s.pull.Head.SHA
	if !objects.Has(ctx, base) || !objects.Has(ctx, head) {
		return errors.New("the commits are not here")
	}
	fork, err := objects.MergeBase(ctx, base, head)
	if err != nil {
		return err
	}
	if err := s.compare(ctx, objects, base, fork, head); err != nil {
		return err
	}
	// A partial clone may have the changed files and lack the conventions.
	_, err = objects.ReadFiles(ctx, base, conventionPaths(s.change.Files))
	return err
}

func (s *scoped) useTipConventions(ctx context.Context) error {
	tip := s.client.Tree(s.pull.Repo, pullBase(s.pull))
	if err := tip.Prefetch(ctx, conventionPaths(s.change.Files)); err != nil {
		return fmt.Errorf("cannot read the conventions of %s: %w", s.pull.Base.Name, err)
	}
	s.change.Base = newerTree{Tree: tip, older: s.change.Base}
	return nil
}

// A newerTree is a partial tree that also lists the files of a whole, older one.
type newerTree struct {
	diff.Tree
	older diff.Tree
}

func (t newerTree) Paths(ctx context.Context) ([]string, error) {
	known, _ := t.Tree.Paths(ctx) // It is always partial.
	older, err := t.older.Paths(ctx)
	return slices.Compact(slices.Sorted(slices.Values(append(known, older...)))), err
}

func (s *scoped) readFetched(ctx context.Context) error {
	var source git.Source
	source.URL, source.Token = s.client.GitRemote(s.pull.Repo)
	dir, release, err := cache.LockRepository(ctx, source.URL)
	if err != nil {
		return err
	}
	s.closers = append(s.closers, release)
	repo, err := git.OpenCache(ctx, dir)
	if err != nil || s.comparePull(ctx, repo.Checkout, pullBase(s.pull)) == nil {
		return err
	}
	if err := repo.FetchPull(ctx, s.runner.settings.Dir, source, s.pull.Number, s.pull.Head.SHA, pullBase(s.pull)); err != nil {
		return err
	}
	return s.comparePull(ctx, repo.Checkout, pullBase(s.pull))
}

func (s *scoped) readThroughAPI(ctx context.Context) error {
	files, err := s.client.Patches(ctx, s.pull)
	if err != nil {
		return err
	}
	// The patches are of whatever is the head now.
	now := s.client.Read(ctx, s.pull.Repo, []int{s.pull.Number}, forge.Want{}).Pulls[0]
	if now.Err != nil {
		return now.Err
	} else if now.Pull.Head.SHA != s.pull.Head.SHA {
		return fmt.Errorf("its head moved to %s while it was being read: run this again", pr.Short(now.Pull.Head.SHA))
	}
	var changed []string
	for _, file := range files {
		if file.Change != pr.Deleted && len(file.Hunks) > 0 {
			changed = append(changed, file.Path)
		}
	}
	head, base := s.client.Tree(s.pull.Repo, s.pull.Head.SHA), s.client.Tree(s.pull.Repo, pullBase(s.pull))
	var group errgroup.Group
	group.Go(func() error { return head.Prefetch(ctx, changed) })
	group.Go(func() error { return base.Prefetch(ctx, conventionPaths(files)) })
	s.store, s.head = nil, ""
	s.change.Files, s.change.Head, s.change.Base = files, head, base
	if err := group.Wait(); err != nil {
		return err
	}
	s.clearFalseBinaries(ctx)
	return nil
}

// clearFalseBinaries finds the source files that are empty or only changed their
// mode, which the API reports as it does binary ones.
func (s *scoped) clearFalseBinaries(ctx context.Context) {
	for i := range s.change.Files {
		file := &s.change.Files[i]
		if !file.Binary || file.Change == pr.Deleted || !filekind.IsSource(file.Path) && !filekind.IsTest(file.Path) {
			continue
		}
		if after, err := s.change.Head.Read(ctx, file.Path); err == nil && after == "" {
			file.Binary = false
		} else if before, baseErr := s.change.Base.Read(ctx, file.Path); err == nil && baseErr == nil && before == after {
			file.Binary, file.ModeChanged = false, true
		}
	}
}

// conventionPaths are the places of the conventions that apply to some files.
func conventionPaths(files []diff.File) []string {
	folders := map[string]bool{".": true}
	for _, file := range files {
		for folder := path.Dir(file.Path); !folders[folder]; folder = path.Dir(folder) {
			folders[folder] = true
		}
	}
	var paths []string
	for _, folder := range slices.Sorted(maps.Keys(folders)) {
		paths = append(paths, path.Join(folder, "AGENTS.md"), path.Join(folder, "CLAUDE.md"))
	}
	return paths
}
