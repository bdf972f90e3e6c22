package source

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"pullgate/internal/backend/git"
	"pullgate/internal/diff"
	"pullgate/internal/pr"
	"pullgate/internal/render"
)

// openDiff is a diff from anywhere. A checkout, if there is one, lends it files and a policy.
func (s *Source) openDiff(ctx context.Context, name, text string) (err error) {
	if s.Change.Files, err = diff.Parse(text); err != nil {
		return fmt.Errorf("cannot read %s: %w", cmp.Or(name, "the diff"), err)
	}
	checkout, err := s.Loader.Checkout(ctx)
	if errors.Is(err, git.ErrNoCheckout) || errors.Is(err, git.ErrNoGit) {
		s.readCode = func(ctx context.Context) error {
			s.placeDiff(ctx, nil, nil)
			return nil
		}
		rules, err := s.Loader.LocalPolicy(ctx, pr.Known(map[string][]byte{}))
		s.Policy = rules.Policy
		return err
	} else if err != nil {
		return err
	}
	repo, head, err := s.tempRepoAtHead(ctx, checkout)
	if err != nil {
		return err
	}
	s.readCode = func(ctx context.Context) error {
		work, _, err := repo.Worktree(ctx, checkout)
		if err != nil {
			work = head // A bare repository has no work tree.
		}
		committed, err := repo.Tree(ctx, head)
		if err != nil {
			return err
		}
		working, err := repo.Tree(ctx, work)
		if err == nil {
			s.placeDiff(ctx, committed, working)
		}
		return err
	}
	s.Policy, err = s.Loader.PolicyAt(ctx, repo, head)
	return err
}

// placeDiff gives the diff what it can use of a checkout's trees, which are nil without one.
func (s *Source) placeDiff(ctx context.Context, committed, working diff.Tree) {
	head, mismatches := diff.Apply(ctx, s.Change.Files, working)
	if working != nil && len(mismatches) > 0 && !anyApplies(s.Change.Files, mismatches) {
		// The checkout is of something else, and its files would mislead.
		head, _ = diff.Apply(ctx, s.Change.Files, nil)
	}
	// The base is never made by undoing the diff, whose old side could claim any conventions.
	if s.Change.Base, s.Change.Head = committed, head; committed == nil {
		s.Change.Base = diff.MemoryTree{}
	}
	if len(mismatches) > 0 {
		s.Notes = append(s.Notes, fmt.Sprintf("Only the diff's own lines are known of %s.", render.Count(len(mismatches), "file")))
	}
}

// anyApplies reports whether some file that the diff edits was found as the diff has it.
func anyApplies(files []diff.File, mismatches []string) bool {
	mismatches = slices.Sorted(slices.Values(mismatches))
	return slices.ContainsFunc(files, func(file diff.File) bool {
		_, mismatched := slices.BinarySearch(mismatches, file.Path)
		return !mismatched && !file.Binary && (file.Change == pr.Modified || file.Change == pr.Renamed)
	})
}
