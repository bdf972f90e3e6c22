package gitea

import (
	"context"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"sync"

	"pullgate/internal/forge"
	"pullgate/internal/pr"
)

// Candidates implements [forge.Forge]. It goes through the repositories in the scope. Gitea's
// search adds those elsewhere and knows about teams, but only for the token's own account.
func (c *Client) Candidates(ctx context.Context, scope pr.Repo, account pr.Actor) (forge.Candidates, error) {
	finder := &candidateFinder{client: c, scope: scope, own: account.Login == ""}
	var viewer, user wireUser
	var repos []wireRepo
	steps := []func() error{
		into(&viewer, func() (wireUser, error) { return c.readViewer(ctx) }),
		into(&repos, func() ([]wireRepo, error) { return finder.repos(ctx) }),
	}
	if finder.own {
		steps = append(steps,
			func() error { return finder.search(ctx, "review_requested", &finder.found.Asked) },
			func() error { return finder.search(ctx, "created", &finder.found.Authored) })
	} else {
		steps = append(steps, into(&user, func() (wireUser, error) {
			found, err := get[wireUser](ctx, c, "/users/"+url.PathEscape(account.Login))
			if notFound(err) {
				err = fmt.Errorf("%s has no user named %s", c.name, account.Login)
			}
			return found, err
		}))
	}
	if err := together(steps...); err != nil {
		return forge.Candidates{}, err
	}
	if finder.viewer, finder.found.Account = viewer.Login, user.actor(); finder.own {
		finder.found.Account = viewer.actor()
	}
	_, err := each(repos, func(repo wireRepo) (struct{}, error) {
		finder.look(ctx, repo)
		return struct{}{}, context.Cause(ctx)
	})
	return finder.found, err
}

type candidateFinder struct {
	client *Client
	scope  pr.Repo
	// own says that the inbox is that of the token's account, whose login is viewer.
	own    bool
	viewer string
	teams  memo[int64, bool]

	// mutex guards the lists in found.
	mutex sync.Mutex
	found forge.Candidates
}

func (f *candidateFinder) add(to *[]pr.Selector, repo wireRepo, number int) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	*to = append(*to, pr.Selector{Repo: repo.on(f.client.host), Number: number})
}

func (f *candidateFinder) addGap(what string, err error) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	if err != nil {
		f.found.Gaps = append(f.found.Gaps, fmt.Errorf("cannot %s: %w", what, err))
	}
}

func (f *candidateFinder) repos(ctx context.Context) ([]wireRepo, error) {
	switch c := f.client; {
	case f.scope.Name != "":
		repo, err := c.readRepo(ctx, f.scope)
		return []wireRepo{repo}, err
	case f.scope.Owner != "":
		repos, err := route[wireRepo](ctx, c, "/users/"+url.PathEscape(f.scope.Owner)+"/repos").all()
		if notFound(err) {
			err = fmt.Errorf("%s has no organisation or user named %s", c.name, f.scope.Owner)
		}
		return repos, err
	}
	return route[wireRepo](ctx, f.client, "/user/repos").all()
}

// search adds those for which one of the search's flags about the token's account holds. Only cancellation is an error.
func (f *candidateFinder) search(ctx context.Context, flag string, to *[]pr.Selector) error {
	query := url.Values{"type": {"pulls"}, "state": {"open"}, flag: {"true"}, "owner": {f.scope.Owner}}
	hits, err := route[wireIssue](ctx, f.client, "/repos/issues/search?"+query.Encode()).all()
	f.addGap("search the pull requests", err)
	for _, hit := range hits {
		if f.scope.Name == "" || hit.Repository.on(f.scope.Host).Is(f.scope) {
			f.add(to, hit.Repository, hit.Number)
		}
	}
	return context.Cause(ctx)
}

// look sorts one repository's open pull requests into the lists.
func (f *candidateFinder) look(ctx context.Context, repo wireRepo) {
	mayMerge := !f.own || repo.role().CanWrite()
	if repo.Archived || repo.OpenPulls == 0 || !mayMerge {
		return
	}
	open, err := f.client.openPulls(ctx, repo.on(f.client.host), anyPull)
	f.addGap("list the pull requests of "+repo.FullName, err)
	_, err = each(open, func(pull wirePull) (none struct{}, err error) {
		if !pull.Draft {
			f.add(&f.found.Mergeable, repo, pull.Number)
		}
		switch {
		case f.own: // The search has found the rest.
		case f.isAccount(pull.User):
			f.add(&f.found.Authored, repo, pull.Number)
		case !pull.Draft:
			// The list of pull requests leaves out the teams that are asked.
			var reviews reviewList
			reviews, err = f.client.listReviews(ctx, pr.IssueRef{Repo: repo.on(f.client.host), Number: pull.Number})
			if slices.ContainsFunc(reviews, func(review wireReview) bool { return f.asks(ctx, review) }) {
				f.add(&f.found.Asked, repo, pull.Number)
			}
		}
		return none, err
	})
	f.addGap("list the requests for reviews in "+repo.FullName, err)
}

func (f *candidateFinder) isAccount(user wireUser) bool {
	return strings.EqualFold(user.Login, f.found.Account.Login)
}

// asks reports whether an entry in a list of reviews is a request to the person, or to one of their teams.
func (f *candidateFinder) asks(ctx context.Context, review wireReview) bool {
	if review.State != requested || review.Team.ID == 0 {
		return review.State == requested && f.isAccount(review.User)
	}
	member, _ := f.teams.get(review.Team.ID, func() (bool, error) {
		member, err := f.client.isMember(ctx, review.Team, f.found.Account.Login, f.viewer).Get()
		f.addGap("see the members of the team "+review.Team.Name, err)
		return member, nil
	})
	return member
}
