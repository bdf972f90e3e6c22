package source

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
	"pullgate/internal/load"
	"pullgate/internal/pr"
	"pullgate/internal/rules/filekind"
)

// PullParts are what it takes to post a review.
func PullParts() []forge.Part {
	return []forge.Part{
		forge.Viewer, forge.Permission, forge.HeadRepo, forge.Draft, forge.Files, forge.Behind,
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
	checkout, err := s.Loader.Checkout(ctx)
	inCheckout := func(base string) bool { return err == nil && s.comparePull(ctx, checkout, base) == nil }
	if inCheckout(pullBase(s.Pull)) {
		return nil
	}
	// A checkout seldom has the base's very tip. The commit that GitHub compares
	// with gives the same diff, and the tip's conventions are a request or two away.
	if s.Pull.Base.SHA != pullBase(s.Pull) && inCheckout(s.Pull.Base.SHA) {
		return s.useTipConventions(ctx)
	}
	fetchErr := s.readFetched(ctx)
	if fetchErr == nil || ctx.Err() != nil {
		return context.Cause(ctx)
	}
	reason, _, _ := strings.Cut(fetchErr.Error(), "\n")
	s.Loader.Note(ctx, "reading the code through the API, as it could not be fetched: "+reason)
	if err := s.readThroughAPI(ctx); err != nil {
		return fmt.Errorf("cannot read the changes of %s: %w", s.Pull.Ref(), err)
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
	_, err = objects.ReadFiles(ctx, base, ConventionPaths(s.Change.Files))
	return err
}

func (s *Source) useTipConventions(ctx context.Context) error {
	tip := s.Forge.Tree(s.Pull.Repo, pullBase(s.Pull))
	if err := tip.Prefetch(ctx, ConventionPaths(s.Change.Files)); err != nil {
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
	if err != nil || s.comparePull(ctx, repo.Checkout, pullBase(s.Pull)) == nil {
		return err
	}
	if err := repo.FetchPull(ctx, s.Loader.Dir, source, s.Pull.Number, s.Pull.Head.SHA, pullBase(s.Pull)); err != nil {
		return err
	}
	return s.comparePull(ctx, repo.Checkout, pullBase(s.Pull))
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
	group.Go(func() error { return base.Prefetch(ctx, ConventionPaths(files)) })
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

// ConventionPaths are the places of the conventions that apply to some files.
func ConventionPaths(files []diff.File) []string {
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
