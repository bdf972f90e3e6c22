package job

import (
	"context"

	"pullgate/internal/backend/github"
)

// reviewSections are what it takes to post a review.
func reviewSections() []github.Section {
	return []github.Section{
		github.Viewer, github.Permission, github.HeadRepo, github.Draft, github.Files, github.Behind,
		github.Rulesets, github.Protection, github.Checks, github.Suites, github.Decision,
		github.Reviews, github.Requests, github.Threads, github.Comments, github.Labels, github.Closes,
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

func (s *scoped) readPullCode(ctx context.Context) error {
	checkout, err := s.runner.openCheckout(ctx)
	if err != nil {
		return err
	}
	store, err := s.borrow(ctx, checkout)
	if err != nil {
		return err
	}
	fork, err := store.MergeBase(ctx, s.pull.Base.SHA, s.pull.Head.SHA)
	if err != nil {
		return err
	}
	return s.compare(ctx, store, s.pull.Base.SHA, fork, s.pull.Head.SHA)
}

func (s *scoped) exposeHiddenSource(context.Context) {}

func (s *scoped) openDiff(context.Context, string) error { return context.Canceled }
