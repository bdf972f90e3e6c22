package source

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"pullgate/internal/backend/git"
	"pullgate/internal/forge"
	"pullgate/internal/load"
	"pullgate/internal/policy"
	"pullgate/internal/pr"
)

// openCurrentBranch is the branch's pull request if that is at the same commit,
// and otherwise the branch against the first base that there is evidence for.
func (s *Source) openCurrentBranch(ctx context.Context, ask func([]string) (string, error)) error {
	checkout, head, err := headCommit(ctx, s.Loader)
	if err != nil {
		return err
	}
	branch, _ := checkout.CurrentBranch(ctx) // A detached head has no name.
	found, err := s.openPullOfBranch(ctx, branch.Name)
	switch {
	case err != nil:
		return fmt.Errorf("%w (--base BRANCH works without the forge)", err)
	case found != nil && found.Snapshot.Head.SHA == head:
		s.usePull(*found)
		return nil
	case found != nil:
		s.Described = found.Snapshot
		s.Loader.Note(ctx, fmt.Sprintf("#%d is at %s and this branch at %s, so it is compared with %s here, and nothing is posted",
			found.Snapshot.Number, pr.Short(found.Snapshot.Head.SHA), pr.Short(head), found.Snapshot.Base.Name))
		return s.openRange(ctx, found.Snapshot.Base.Name, "")
	}
	base, err := s.findBase(ctx, checkout, branch.Name, head, ask)
	if err != nil {
		return err
	}
	return s.openRange(ctx, base, "")
}

// openPullOfBranch returns nil if there is none, or no way to ask. A failure is
// an error, as the pull request would outrank any other evidence.
func (s *Source) openPullOfBranch(ctx context.Context, branch string) (*load.Pull, error) {
	repo, err := s.Loader.DefaultRepo(ctx)
	if err != nil && s.Loader.Repo != "" {
		return nil, err
	} else if err != nil || branch == "" {
		s.Loader.Note(ctx, "not looking for a pull request: that needs a branch, and a remote on a known forge")
		return nil, nil //nolint:nilerr // A checkout need not be on a forge.
	}
	var found load.Pull
	number, err := s.Loader.CurrentPull(ctx, repo)
	if err == nil {
		found, err = readForReview(ctx, s.Loader, load.Only(pr.IssueRef{Repo: repo, Number: number}))
	}
	switch auth, refused := errors.AsType[*forge.AuthError](err); {
	case refused && auth.Missing:
		s.Loader.Note(ctx, "not looking for a pull request: "+auth.Error())
		return nil, nil
	case errors.Is(err, load.ErrNoBranchPull):
		return nil, nil
	case err != nil || found.Snapshot.State != pr.Open:
		return nil, err
	}
	return &found, nil
}

// findBase goes by the policy, then by the fork point, and then asks.
func (s *Source) findBase(ctx context.Context, checkout *git.Checkout, branch, head string, ask func([]string) (string, error)) (string, error) {
	fork, err := checkout.ForkPoint(ctx, branch, head)
	if err != nil {
		return "", err
	}
	defaultName, defaultCommit := checkout.DefaultBranch(ctx)
	switch configured, err := s.configuredBase(ctx, checkout, defaultCommit, fork.Commit); {
	case err != nil:
		return "", err
	case configured != "":
		s.Loader.Note(ctx, fmt.Sprintf("comparing with %s, the policy's base branch", configured))
		return configured, nil
	case len(fork.Parents) == 1:
		s.Loader.Note(ctx, fmt.Sprintf("comparing with %s, where this branch began", fork.Parents[0]))
		return fork.Parents[0], nil
	}
	siblings, err := checkout.WorktreeBranches(ctx)
	if err != nil {
		return "", err
	}
	candidates := slices.Concat(fork.Parents, siblings, []string{defaultName})
	slices.Sort(candidates)
	candidates = slices.DeleteFunc(slices.Compact(candidates), func(name string) bool { return name == "" || name == branch })
	switch {
	case len(candidates) == 0:
		return "", errors.New("cannot tell which branch this one is based on: name it with --base, or use --worktree for uncommitted work")
	case ask == nil:
		return "", fmt.Errorf("cannot tell which branch this one is based on: name it with --base (candidates: %s)", strings.Join(candidates, ", "))
	}
	return ask(candidates)
}

// configuredBase returns the first base branch that the policies of some commits
// name. None may be the branch's own, or it could choose who judges it.
func (s *Source) configuredBase(ctx context.Context, checkout *git.Checkout, commits ...string) (string, error) {
	repo, err := s.tempRepo(ctx, checkout)
	if err != nil {
		return "", err
	}
	for _, commit := range commits {
		files := map[string][]byte{} // With no commit, the user's own configuration may still name one.
		if commit != "" {
			files, err = repo.ReadFilesAndLinks(ctx, commit, policy.Paths())
		}
		rules, err := s.Loader.LocalPolicy(ctx, pr.Partial(files, err))
		if err != nil {
			return "", err
		}
		if base := rules.Policy.Review.BaseBranch; base != "" {
			return base, nil
		}
	}
	return "", nil
}
