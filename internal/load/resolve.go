package load

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/cli/go-gh/v2/pkg/ssh"

	"pullgate/internal/backend/git"
	"pullgate/internal/forge"
	"pullgate/internal/forge/forges"
	"pullgate/internal/pr"
	"pullgate/internal/render"
)

// This file turns what a user typed into a repository and a number, as gh does.

// ErrNoBranchPull means that a branch has no pull request.
var ErrNoBranchPull = errors.New("no pull request")

// resolve completes a selector. With an error it holds what was found out.
func (l *Loader) resolve(ctx context.Context, selector pr.Selector) (pr.Selector, error) {
	var err error
	if selector.Repo.Name == "" {
		if selector.Repo, err = l.DefaultRepo(ctx); err != nil {
			return selector, err
		}
	}
	selector.Repo.Host = cmp.Or(selector.Repo.Host, forges.DefaultHost())
	switch {
	case selector.Number > 0:
	case selector.Branch == "":
		selector.Number, err = l.CurrentPull(ctx, selector.Repo)
	default:
		selector.Number, err = l.namedPull(ctx, selector.Repo, selector.Branch)
	}
	return selector, err
}

// DefaultRepo returns the repository that was given, or else the checkout's.
func (l *Loader) DefaultRepo(ctx context.Context) (pr.Repo, error) {
	if l.Repo != "" {
		repo, err := forges.ParseRepo(l.Repo)
		repo.Host = cmp.Or(repo.Host, forges.DefaultHost())
		return repo, err
	}
	remotes, err := l.remotes(ctx)
	if err == nil && len(remotes) == 0 {
		err = errors.New("no git remote is on a known host (for Gitea or Forgejo, set GITEA_URL)")
	}
	if err != nil {
		return pr.Repo{}, fmt.Errorf("%w: name the repository with -R OWNER/REPO, or give a pull request's URL", err)
	}
	if chosen, err := pr.ParseRepo(remotes[0].Resolved); err == nil {
		chosen.Host = cmp.Or(chosen.Host, remotes[0].repo.Host)
		return chosen, nil
	}
	return remotes[0].repo, nil
}

type remote struct {
	git.Remote
	repo pr.Repo
}

// remotes lists the checkout's remotes on known hosts, the likeliest base repository first.
func (l *Loader) remotes(ctx context.Context) ([]remote, error) {
	return l.knownRemotes.Get(l.Dir, func() ([]remote, error) {
		checkout, err := l.Checkout(ctx)
		if err != nil {
			return nil, err
		}
		all, err := checkout.Remotes(ctx)
		var remotes []remote
		for _, each := range all {
			if repo, ok := remoteRepo(each.URL); ok {
				remotes = append(remotes, remote{each, repo})
			}
		}
		preference := func(each remote) int {
			if each.Resolved != "" {
				return 3
			}
			return slices.Index([]string{"origin", "github", "upstream"}, each.Name)
		}
		slices.SortStableFunc(remotes, func(a, b remote) int { return preference(b) - preference(a) })
		return remotes, err
	})
}

func remoteRepo(address string) (pr.Repo, bool) {
	repo, err := forges.ParseRepo(address)
	if err != nil || repo.Host == "" || strings.HasPrefix(repo.Host, "-") {
		return repo, false
	}
	if !forges.Knows(repo.Host) && !strings.HasPrefix(address, "http") {
		// The host may be an alias in the user's SSH configuration.
		host := ssh.NewTranslator().Translate(&url.URL{Scheme: "ssh", Host: repo.Host}).Host
		repo, _ = forges.ParseRepo("ssh://" + host + "/" + repo.String())
	}
	return repo, repo.Host != "" && forges.Knows(repo.Host)
}

// CurrentPull finds the pull request of the branch that is checked out.
func (l *Loader) CurrentPull(ctx context.Context, repo pr.Repo) (int, error) {
	checkout, err := l.Checkout(ctx)
	var branch git.Branch
	if err == nil {
		branch, err = checkout.CurrentBranch(ctx)
	}
	if err != nil {
		return 0, fmt.Errorf("%w: name a pull request by its number, URL or branch", err)
	}
	// `gh pr checkout` makes a fork's branch track the pull ref.
	if ref, ok := strings.CutPrefix(branch.Upstream, "refs/pull/"); ok {
		if selector, err := pr.ParseSelector(strings.TrimSuffix(ref, "/head")); err == nil && selector.Number > 0 {
			return selector.Number, nil
		}
	}

	// A stranger's branch of the same name is not this branch.
	owners := []string{repo.Owner}
	remotes, _ := l.remotes(ctx)
	for _, each := range remotes {
		owners = append(owners, each.repo.Owner)
	}
	pushedTo := cmp.Or(branch.PushRemote, branch.Remote)
	if at := slices.IndexFunc(remotes, func(each remote) bool { return each.Name == pushedTo }); at >= 0 {
		owners = slices.Insert(owners, 0, remotes[at].repo.Owner)
	} else if fork, ok := remoteRepo(pushedTo); ok {
		owners = slices.Insert(owners, 0, fork.Owner)
	}
	// A branch that was started from main tracks it, and is not main's pull request.
	tracked, tracks := strings.CutPrefix(branch.Upstream, "refs/heads/")
	checkedOutByGH := strings.HasSuffix(branch.Name, "/"+tracked) && !strings.EqualFold(owners[0], repo.Owner)
	if !tracks || tracked == branch.Name || branch.Remote == "." || pr.IsLongLivedName(tracked) && !checkedOutByGH && !branch.PushesUpstream {
		return l.branchPull(ctx, repo, branch.Name, owners, false)
	}
	names := []string{branch.Name, tracked}
	if branch.PushesUpstream {
		slices.Reverse(names)
	}
	number, err := l.branchPull(ctx, repo, names[0], owners, false)
	if !errors.Is(err, ErrNoBranchPull) {
		return number, err
	}
	number, otherErr := l.branchPull(ctx, repo, names[1], owners, false)
	if errors.Is(otherErr, ErrNoBranchPull) {
		return 0, err
	} else if otherErr == nil && names[1] == tracked && !checkedOutByGH {
		l.Note(ctx, render.Line(fmt.Sprintf("%s tracks %s, so this is about #%d", branch.Name, tracked, number)))
	}
	return number, otherErr
}

// namedPull finds the pull request of "branch" or "owner:branch".
func (l *Loader) namedPull(ctx context.Context, repo pr.Repo, name string) (int, error) {
	if owner, branch, ok := strings.Cut(name, ":"); ok {
		return l.branchPull(ctx, repo, branch, []string{owner}, false)
	}
	return l.branchPull(ctx, repo, name, []string{repo.Owner}, true)
}

// branchPull prefers an open pull request, and then the owners in their order.
func (l *Loader) branchPull(ctx context.Context, repo pr.Repo, branch string, owners []string, anyOwner bool) (int, error) {
	client, err := l.Forge(repo.Host)
	if err != nil {
		return 0, err
	}
	pulls, err := client.BranchPulls(ctx, repo, branch)
	if err != nil {
		return 0, fmt.Errorf("cannot find the pull request of branch %s: %w", branch, err)
	}
	for _, open := range []bool{true, false} {
		candidates := slices.DeleteFunc(slices.Clone(pulls), func(pull forge.BranchPull) bool { return (pull.State == pr.Open) != open })
		matches := ownedFirst(candidates, owners)
		if len(matches) == 0 && anyOwner {
			matches = candidates
		}
		if open && len(matches) > 1 {
			return 0, fmt.Errorf("branch %s has several open pull requests, such as #%d and #%d: name one by its number", branch, matches[0].Number, matches[1].Number)
		} else if len(matches) > 0 {
			return matches[0].Number, nil
		}
	}
	return 0, fmt.Errorf("%w for branch %s in %s", ErrNoBranchPull, render.Line(branch), repo)
}

// ownedFirst returns the pull requests of the first owner who has any.
func ownedFirst(pulls []forge.BranchPull, owners []string) []forge.BranchPull {
	for _, owner := range owners {
		if owned := slices.DeleteFunc(slices.Clone(pulls), func(pull forge.BranchPull) bool { return !strings.EqualFold(pull.Owner, owner) }); len(owned) > 0 {
			return owned
		}
	}
	return nil
}
