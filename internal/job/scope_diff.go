package job

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"pullgate/internal/backend/git"
	"pullgate/internal/diff"
	"pullgate/internal/policy"
	"pullgate/internal/pr"
	"pullgate/internal/render"
)

// openDiff is a diff from anywhere. A checkout, if there is one, lends it files and a policy.
func (s *scoped) openDiff(ctx context.Context, name, text string) (err error) {
	if s.change.Files, err = diff.Parse(text); err != nil {
		return fmt.Errorf("cannot read %s: %w", cmp.Or(name, "the diff"), err)
	}
	checkout, err := s.runner.openCheckout(ctx)
	if errors.Is(err, git.ErrNoCheckout) || errors.Is(err, git.ErrNoGit) {
		s.readCode = func(ctx context.Context) error {
			s.placeDiff(ctx, nil, nil)
			return nil
		}
		rules, err := s.runner.govern(policy.Sources{})
		s.policy = rules.policy
		return err
	} else if err != nil {
		return err
	}
	store, head, err := s.borrowAtHead(ctx, checkout)
	if err != nil {
		return err
	}
	s.readCode = func(ctx context.Context) error {
		work, _, err := store.Worktree(ctx, checkout)
		if err != nil {
			work = head // A bare repository has no work tree.
		}
		committed, err := store.Tree(ctx, head)
		if err != nil {
			return err
		}
		working, err := store.Tree(ctx, work)
		if err == nil {
			s.placeDiff(ctx, committed, working)
		}
		return err
	}
	s.policy, err = s.runner.localPolicy(ctx, store, head)
	return err
}

// placeDiff gives the diff what it can use of a checkout's trees, which are nil without one.
func (s *scoped) placeDiff(ctx context.Context, committed, working diff.Tree) {
	head, misfits := diff.Apply(ctx, s.change.Files, working)
	if working != nil && len(misfits) > 0 && !anyFits(s.change.Files, misfits) {
		// The checkout is of something else, and its files would mislead.
		head, _ = diff.Apply(ctx, s.change.Files, nil)
	}
	// The base is never made by undoing the diff, whose old side could claim any conventions.
	if s.change.Base, s.change.Head = committed, head; committed == nil {
		s.change.Base = diff.MemoryTree{}
	}
	if len(misfits) > 0 {
		s.notes = append(s.notes, fmt.Sprintf("Only the diff's own lines are known of %s.", render.Count(len(misfits), "file")))
	}
}

// anyFits reports whether some file that the diff edits was found as the diff has it.
func anyFits(files []diff.File, misfits []string) bool {
	misfits = slices.Sorted(slices.Values(misfits))
	return slices.ContainsFunc(files, func(file diff.File) bool {
		_, misfit := slices.BinarySearch(misfits, file.Path)
		return !misfit && !file.Binary && (file.Change == pr.Modified || file.Change == pr.Renamed)
	})
}
