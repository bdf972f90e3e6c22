package source

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"pullgate/internal/backend/git"
	"pullgate/internal/diff"
	"pullgate/internal/load"
	"pullgate/internal/pr"
)

// openRange is what a commit, or else HEAD, has added since it left a base.
func (s *Source) openRange(ctx context.Context, baseName, commit string) error {
	checkout, head, err := headCommit(ctx, s.Loader)
	if err != nil {
		return err
	}
	head = cmp.Or(commit, head)
	base, err := checkout.Base(ctx, baseName, head)
	if err != nil {
		return fmt.Errorf("%w: fetch it, or name another base with --base", err)
	}
	repo, err := s.tempRepo(ctx, checkout)
	if err != nil {
		return err
	}
	s.readCode = func(ctx context.Context) error {
		fork, err := repo.MergeBase(ctx, base, head)
		if err != nil {
			return fmt.Errorf("cannot compare with %s: %w", baseName, err)
		}
		s.Change.Commit, s.BaseCommit = head, base
		if s.Change.Description, err = repo.Messages(ctx, base, head); err != nil {
			return err
		}
		return s.compare(ctx, repo, base, fork, head)
	}
	s.Policy, err = s.Loader.PolicyAt(ctx, repo, base)
	return err
}

func headCommit(ctx context.Context, loader *load.Loader) (*git.Checkout, string, error) {
	checkout, err := loader.Checkout(ctx)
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
func (s *Source) openUncommitted(ctx context.Context, worktree bool) error {
	checkout, err := s.Loader.Checkout(ctx)
	if err != nil {
		return err
	}
	repo, base, err := s.tempRepoAtHead(ctx, checkout)
	if err != nil {
		return err
	}
	s.readCode = func(ctx context.Context) (err error) {
		var tree string
		var withheld []string
		if worktree {
			tree, withheld, err = repo.Worktree(ctx, checkout)
		} else {
			tree, err = repo.Staged(ctx, checkout)
		}
		if err != nil {
			return err
		}
		if err := s.compare(ctx, repo, base, base, tree); err != nil {
			return err
		}
		s.markUnread(withheld)
		return nil
	}
	s.Policy, err = s.Loader.PolicyAt(ctx, repo, base)
	return err
}

// tempRepoAtHead returns a store and HEAD, which before the first commit is the empty tree.
func (s *Source) tempRepoAtHead(ctx context.Context, checkout *git.Checkout) (*git.Repo, string, error) {
	repo, err := s.tempRepo(ctx, checkout)
	if err != nil {
		return nil, "", err
	}
	head, err := checkout.Head(ctx)
	if err == nil && head == "" {
		head, err = repo.EmptyTree(ctx)
	}
	return repo, head, err
}

// markUnread marks as unread the files that only the user's own filter could compare.
func (s *Source) markUnread(paths []string) {
	unread := map[string]bool{}
	for _, path := range paths {
		unread[path] = true
	}
	s.Change.Files = slices.DeleteFunc(s.Change.Files, func(file diff.File) bool { return unread[file.Path] })
	for _, path := range paths {
		s.Change.Files = append(s.Change.Files, diff.File{Path: path, Change: pr.Modified, Unread: true})
	}
	if len(paths) > 0 {
		s.Notes = append(s.Notes, "Files that git passes through a filter were not read. Stage them and use --staged.")
	}
}

// localKey names the repository, or else the checkout.
func localKey(ctx context.Context, loader *load.Loader) string {
	if repo, err := loader.DefaultRepo(ctx); err == nil {
		return repo.Qualified()
	}
	if checkout, err := loader.Checkout(ctx); err == nil {
		return checkout.ID()
	}
	return cmp.Or(loader.Dir, ".")
}
