// Package source turns a scope, such as a pull request or the staged files, into a change with its trees and its policy.
package source

import (
	"context"
	"errors"
	"slices"

	"pullgate/internal/backend/git"
	"pullgate/internal/diff"
	"pullgate/internal/forge"
	"pullgate/internal/load"
	"pullgate/internal/policy"
	"pullgate/internal/pr"
)

// A Scope names a change. The zero Scope is the current branch.
type Scope struct {
	// Pull names a pull request, and Base the branch to compare the current one with.
	Pull, Base string
	// Head is a commit that takes the current branch's place beside Base.
	Head string
	// Staged is the index, and Worktree all uncommitted work.
	Staged, Worktree bool
	// Diff is the text of a diff.
	Diff *string
	// DiffName is what errors call the diff.
	DiffName string
	// Issue is one more issue whose acceptance criteria apply; 0 is none.
	Issue int
	// AskBase lets a person choose the base. It is nil where nobody can be asked.
	AskBase func(candidates []string) (string, error)
}

// A Source is a change with the policy that governs it. The caller closes it.
type Source struct {
	Policy *policy.Policy
	// Pull and Forge are nil for a local scope, which is never posted.
	Pull  *pr.Snapshot
	Forge forge.Forge
	// RepoKey tells this repository from others in a cache.
	RepoKey string

	// The rest is complete only after Load.
	Change diff.Change
	// Repo holds Head, the commit or tree with the change made. Both are unset
	// for a diff file, and for code that came through the API.
	Repo *git.Repo
	Head string
	// BaseCommit is the commit that a range was compared with; empty for any other scope.
	BaseCommit string
	// Notes are for the report. Those that leave the review incomplete are also gaps.
	Notes, Gaps []string

	Loader *load.Loader
	issue  int
	// Described is the pull request that describes the change, also one that is at another commit.
	Described *pr.Snapshot
	readCode  func(context.Context) error
	closers   []func() error
}

// Load reads the code, and the linked issues with their criteria.
func (s *Source) Load(ctx context.Context) error {
	if err := s.readCode(ctx); err != nil {
		return err
	}
	s.readRules(ctx)
	if s.Described != nil {
		s.Change.Title, s.Change.Description = s.Described.Title, s.Described.Body
	}
	if err := s.readCriteria(ctx); err != nil {
		return err
	}
	return context.Cause(ctx)
}

// Close deletes the scope's temporary repository. Its trees cannot be read afterwards.
func (s *Source) Close() (err error) {
	for _, release := range slices.Backward(s.closers) {
		err = errors.Join(err, release())
	}
	return err
}

func (s *Source) tempRepo(ctx context.Context, checkout *git.Checkout) (*git.Repo, error) {
	repo, err := checkout.TempRepo(ctx)
	if err == nil {
		s.closers = append(s.closers, repo.Close)
	}
	return repo, err
}

// compare reads the change from one commit or tree to head, under the conventions of base.
func (s *Source) compare(ctx context.Context, repo *git.Repo, base, from, head string) error {
	headTree, err := repo.Tree(ctx, head)
	if err != nil {
		return err
	}
	baseTree, err := repo.Tree(ctx, base)
	if err != nil {
		return err
	}
	files, err := repo.Change(ctx, from, headTree)
	if err != nil {
		return err
	}
	s.Repo, s.Head = repo, head
	s.Change.Files, s.Change.Head, s.Change.Base = files, headTree, baseTree
	return nil
}

// Gap records something that could not be read, and that leaves the review incomplete.
func (s *Source) Gap(note string) { s.Notes, s.Gaps = append(s.Notes, note), append(s.Gaps, note) }

// Open finds out what a scope names, and its policy. It reads no code: see [Source.Load].
func Open(ctx context.Context, loader *load.Loader, scope Scope) (*Source, error) {
	chosen := []bool{scope.Pull != "", scope.Base != "", scope.Staged, scope.Worktree, scope.Diff != nil}
	if first := slices.Index(chosen, true); first >= 0 && slices.Contains(chosen[first+1:], true) {
		return nil, errors.New("give only one of a pull request, --base, --staged, --worktree and --diff")
	}
	s := &Source{Loader: loader, issue: scope.Issue}
	var err error
	switch {
	case scope.Pull != "":
		err = s.openNamedPull(ctx, scope.Pull)
	case scope.Base != "":
		err = s.openRange(ctx, scope.Base, scope.Head)
	case scope.Staged, scope.Worktree:
		err = s.openUncommitted(ctx, scope.Worktree)
	case scope.Diff != nil:
		err = s.openDiff(ctx, scope.DiffName, *scope.Diff)
	default:
		err = s.openCurrentBranch(ctx, scope.AskBase)
	}
	if err != nil {
		return nil, errors.Join(err, s.Close())
	}
	if s.Pull == nil {
		s.RepoKey = localKey(ctx, loader)
	}
	return s, nil
}

// OnClose adds something to release when the source is closed.
func (s *Source) OnClose(release func() error) { s.closers = append(s.closers, release) }
