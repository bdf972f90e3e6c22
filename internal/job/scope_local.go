package job

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"pullgate/internal/backend/git"
	"pullgate/internal/diff"
	"pullgate/internal/pr"
)

// openRange is what HEAD has added since it left a base.
func (s *scoped) openRange(ctx context.Context, baseName string) error {
	checkout, head, err := s.runner.headCommit(ctx)
	if err != nil {
		return err
	}
	base, err := checkout.Base(ctx, baseName, head)
	if err != nil {
		return fmt.Errorf("%w: fetch it, or name another base with --base", err)
	}
	store, err := s.borrow(ctx, checkout)
	if err != nil {
		return err
	}
	s.readCode = func(ctx context.Context) error {
		fork, err := store.MergeBase(ctx, base, head)
		if err != nil {
			return fmt.Errorf("cannot compare with %s: %w", baseName, err)
		}
		s.change.Commit = head
		if s.change.Description, err = store.Messages(ctx, base, head); err != nil {
			return err
		}
		return s.compare(ctx, store, base, fork, head)
	}
	s.policy, err = s.runner.localPolicy(ctx, store, base)
	return err
}

func (r *Runner) headCommit(ctx context.Context) (*git.Checkout, string, error) {
	checkout, err := r.openCheckout(ctx)
	if err != nil {
		return nil, "", fmt.Errorf("%w: name a pull request by its URL, or give a diff with --diff", err)
	}
	head, err := checkout.Head(ctx)
	if err == nil && head == "" {
		err = errors.New("this branch has no commits yet: use --staged or --worktree")
	}
	return checkout, head, err
}

// openUncommitted is the index or the work tree, against HEAD.
func (s *scoped) openUncommitted(ctx context.Context, worktree bool) error {
	checkout, err := s.runner.openCheckout(ctx)
	if err != nil {
		return err
	}
	store, base, err := s.borrowAtHead(ctx, checkout)
	if err != nil {
		return err
	}
	s.readCode = func(ctx context.Context) (err error) {
		var tree string
		var withheld []string
		if worktree {
			tree, withheld, err = store.Worktree(ctx, checkout)
		} else {
			tree, err = store.Staged(ctx, checkout)
		}
		if err != nil {
			return err
		}
		if err := s.compare(ctx, store, base, base, tree); err != nil {
			return err
		}
		s.withhold(withheld)
		return nil
	}
	s.policy, err = s.runner.localPolicy(ctx, store, base)
	return err
}

// borrowAtHead returns a store and HEAD, which before the first commit is the empty tree.
func (s *scoped) borrowAtHead(ctx context.Context, checkout *git.Checkout) (*git.Repo, string, error) {
	store, err := s.borrow(ctx, checkout)
	if err != nil {
		return nil, "", err
	}
	head, err := checkout.Head(ctx)
	if err == nil && head == "" {
		head, err = store.EmptyTree(ctx)
	}
	return store, head, err
}

// withhold marks as unread the files that only the user's own filter could compare.
func (s *scoped) withhold(paths []string) {
	unread := map[string]bool{}
	for _, path := range paths {
		unread[path] = true
	}
	s.change.Files = slices.DeleteFunc(s.change.Files, func(file diff.File) bool { return unread[file.Path] })
	for _, path := range paths {
		s.change.Files = append(s.change.Files, diff.File{Path: path, Change: pr.Modified, Unread: true})
	}
	if len(paths) > 0 {
		s.notes = append(s.notes, "Files that git passes through a filter were not read. Stage them and use --staged.")
	}
}

// localKey names the repository, or else the checkout.
func (r *Runner) localKey(ctx context.Context) string {
	if repo, err := r.defaultRepo(ctx); err == nil {
		return repo.Qualified()
	}
	if checkout, err := r.openCheckout(ctx); err == nil {
		return checkout.ID()
	}
	return cmp.Or(r.settings.Dir, ".")
}
