package source

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"pullgate/internal/backend/cache"
	"pullgate/internal/backend/git"
	"pullgate/internal/diff"
	"pullgate/internal/forge"
	"pullgate/internal/load"
	"pullgate/internal/pr"
	"pullgate/internal/review/conventions"
	"pullgate/internal/rules/filekind"
)

// PullParts are what it takes to post a review.
func PullParts() []forge.Part {
	return []forge.Part{
		forge.Viewer, forge.Permission, forge.HeadRepo, forge.Draft, forge.Updated, forge.Files, forge.Behind,
		forge.Rulesets, forge.Protection, forge.Checks, forge.Suites, forge.Decision,
		forge.Reviews, forge.Requests, forge.Threads, forge.Comments, forge.Labels, forge.Closes,
	}
}

func readForReview(ctx context.Context, loader *load.Loader, selection load.Selection) (load.Pull, error) {
	return load.One(ctx, loader, selection, PullParts(), func(_ context.Context, read load.Pull) (load.Pull, error) { return read, nil })
}

func (s *Source) openNamedPull(ctx context.Context, name string) error {
	read, err := readForReview(ctx, s.Loader, load.Selection{Names: []string{name}})
	if err == nil {
		s.usePull(read)
	}
	return err
}

func (s *Source) usePull(read load.Pull) {
	s.Pull, s.Described, s.Policy, s.Forge = read.Snapshot, read.Snapshot, read.Policy, read.Forge
	s.RepoKey, s.Change.Commit, s.readCode = read.Snapshot.Repo.Qualified(), read.Snapshot.Head.SHA, s.readPullCode
}

// readPullCode takes the first source that has all of the change.
func (s *Source) readPullCode(ctx context.Context) error {
	err := s.readFromCheckout(ctx)
	if !isFinal(ctx, err) {
		err = s.readFetched(ctx)
	}
	if isFinal(ctx, err) {
		return cmp.Or(context.Cause(ctx), err)
	}
	reason, _, _ := strings.Cut(err.Error(), "\n")
	s.Loader.Note(ctx, "reading the code through the API, as it could not be fetched: "+reason)
	if err := s.readThroughAPI(ctx); err != nil {
		return fmt.Errorf("cannot read the changes of %s: %w", s.Pull.Ref(), err)
	}
	return nil
}

// isFinal reports whether a read ended in a way that another source of the code would not change.
func isFinal(ctx context.Context, err error) bool {
	return err == nil || ctx.Err() != nil || errors.Is(err, diff.ErrDiffTooLarge)
}

func (s *Source) readFromCheckout(ctx context.Context) error {
	checkout, err := s.Loader.Checkout(ctx)
	if err != nil {
		return err
	}
	if err = s.comparePull(ctx, checkout, pullBase(s.Pull)); isFinal(ctx, err) || s.Pull.Base.SHA == pullBase(s.Pull) {
		return err
	}
	// A checkout seldom has the base's very tip. The commit that the forge compares
	// with gives the same diff, and the tip's conventions are a request or two away.
	if err := s.comparePull(ctx, checkout, s.Pull.Base.SHA); err != nil {
		return err
	}
	return s.useTipConventions(ctx)
}

// pullBase is the base to compare with. Once a pull request is merged, the tip holds its commits too.
func pullBase(pull *pr.Snapshot) string {
	if pull.State == pr.Open {
		return pull.BaseCommit()
	}
	return pull.Base.SHA
}

// comparePull reads the pull request from a repository's objects.
func (s *Source) comparePull(ctx context.Context, checkout *git.Checkout, base string) error {
	objects, err := s.tempRepo(ctx, checkout)
	if err != nil {
		return err
	}
	head := s.Pull.Head.SHA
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
	_, err = objects.ReadFiles(ctx, base, conventions.Paths(s.Change.Files))
	return err
}

func (s *Source) useTipConventions(ctx context.Context) error {
	tip := s.Forge.Tree(s.Pull.Repo, pullBase(s.Pull))
	if err := tip.Prefetch(ctx, conventions.Paths(s.Change.Files)); err != nil {
		return fmt.Errorf("cannot read the conventions of %s: %w", s.Pull.Base.Name, err)
	}
	s.Change.Base = newerTree{Tree: tip, older: s.Change.Base}
	return nil
}

// A newerTree is a partial tree that also lists the files of a whole, older one.
type newerTree struct {
	diff.Tree
	older diff.Tree
}

// Paths implements [diff.Tree], with the paths of both trees.
func (t newerTree) Paths(ctx context.Context) ([]string, error) {
	known, _ := t.Tree.Paths(ctx) // It is always partial.
	older, err := t.older.Paths(ctx)
	return slices.Compact(slices.Sorted(slices.Values(append(known, older...)))), err
}

func (s *Source) readFetched(ctx context.Context) error {
	var source git.Source
	source.URL, source.Token = s.Forge.GitRemote(s.Pull.Repo)
	dir, release, err := cache.LockRepository(ctx, source.URL)
	if err != nil {
		return err
	}
	s.closers = append(s.closers, release)
	repo, err := git.OpenCache(ctx, dir)
	if err != nil {
		return err
	}
	compare := func() error { return s.comparePull(ctx, repo.Checkout, pullBase(s.Pull)) }
	fetchAndCompare := func() error {
		if err := repo.FetchPull(ctx, s.Loader.Dir, source, s.Pull.Number, s.Pull.Head.SHA, pullBase(s.Pull)); err != nil {
			return err
		}
		return compare()
	}
	if err = compare(); !isFinal(ctx, err) {
		err = fetchAndCompare()
	}
	if isFinal(ctx, err) {
		return err
	}
	if emptied, repairErr := repo.Repair(ctx); !emptied {
		return errors.Join(err, repairErr)
	}
	s.Loader.Note(ctx, "the cached repository was damaged, and is fetched again")
	return fetchAndCompare()
}

func (s *Source) readThroughAPI(ctx context.Context) error {
	files, err := s.Forge.Patches(ctx, s.Pull)
	if err != nil {
		return err
	}
	// The patches are of whatever is the head now.
	now := s.Forge.Read(ctx, s.Pull.Repo, []int{s.Pull.Number}, forge.Want{}).Pulls[0]
	if now.Err != nil {
		return now.Err
	} else if now.Pull.Head.SHA != s.Pull.Head.SHA {
		return fmt.Errorf("its head moved to %s while it was being read: run this again", pr.Short(now.Pull.Head.SHA))
	}
	var changed []string
	for _, file := range files {
		if file.Change != pr.Deleted && len(file.Hunks) > 0 {
			changed = append(changed, file.Path)
		}
	}
	head, base := s.Forge.Tree(s.Pull.Repo, s.Pull.Head.SHA), s.Forge.Tree(s.Pull.Repo, pullBase(s.Pull))
	var group errgroup.Group
	group.Go(func() error { return head.Prefetch(ctx, changed) })
	group.Go(func() error { return base.Prefetch(ctx, conventions.Paths(files)) })
	s.Repo, s.Head = nil, ""
	s.Change.Files, s.Change.Head, s.Change.Base = files, head, base
	if err := group.Wait(); err != nil {
		return err
	}
	s.clearFalseBinaries(ctx)
	return nil
}

// clearFalseBinaries finds the source files that are empty or only changed their
// mode, which the API reports as it does binary ones.
func (s *Source) clearFalseBinaries(ctx context.Context) {
	for i := range s.Change.Files {
		file := &s.Change.Files[i]
		if !file.Binary || file.Change == pr.Deleted || !filekind.IsSource(file.Path) && !filekind.IsTest(file.Path) {
			continue
		}
		if after, err := s.Change.Head.Read(ctx, file.Path); err == nil && after == "" {
			file.Binary = false
		} else if before, baseErr := s.Change.Base.Read(ctx, file.Path); err == nil && baseErr == nil && before == after {
			file.Binary, file.ModeChanged = false, true
		}
	}
}
