package github

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"pullgate/internal/forge"
	"pullgate/internal/pr"
)

// parallelLists stays far below GitHub's limit on concurrent requests.
const parallelLists = 8

type wireCandidate struct {
	Number         int
	IsDraft        bool
	ReviewDecision pr.ReviewDecision
	Repository     wireCandidateRepo
}

type wireCandidateRepo struct {
	NameWithOwner    string
	IsArchived       bool
	ViewerPermission pr.Permission
	PullRequests     *connection[wireCandidate]
}

// Candidates implements [forge.Forge]. Its requests go out together. Only GitHub's search knows a person's teams.
func (c *Client) Candidates(ctx context.Context, scope pr.Repo, account pr.Actor) (forge.Candidates, error) {
	finder := &candidateFinder{client: c, own: account.Login == ""}
	who, where := "@me", "is:pr is:open archived:false"
	if account.Bot {
		who = "app/" + account.Login
	} else if !finder.own {
		who = account.Login
	}
	if scope.Name != "" {
		where += " repo:" + scope.String()
	} else if scope.Owner != "" {
		where += " org:" + scope.Owner
	}
	var asked, authored, open, involved []*wireCandidate
	var found forge.Candidates
	var accountErr, askedErr, authoredErr, openErr, involvedErr error
	var group sync.WaitGroup
	group.Go(func() { found.Account, accountErr = c.account(ctx, account) })
	group.Go(func() { asked, askedErr = finder.search(ctx, where+" review-requested:"+who) })
	group.Go(func() { authored, authoredErr = finder.search(ctx, where+" author:"+who) })
	group.Go(func() {
		switch {
		case scope.Name != "":
			open, openErr = finder.inRepo(ctx, scope, "")
		case scope.Owner != "":
			open, openErr = finder.search(ctx, where+" draft:false")
		default:
			open, openErr = finder.inOwnRepos(ctx)
		}
	})
	if scope.Owner == "" {
		// The person may be able to merge where the token's account is no member, and a long list of repositories can time out.
		group.Go(func() { involved, involvedErr = finder.search(ctx, where+" involves:"+who) })
	}
	group.Wait()
	open = append(open, involved...)
	switch {
	case accountErr != nil:
		return found, accountErr
	case errors.Is(openErr, forge.ErrNoRepo) && scope.Name != "":
		return found, openErr
	case scope.Name == "" && scope.Owner != "" && len(asked)+len(authored)+len(open) == 0:
		// A search finds nothing in an organisation that does not exist.
		var data struct{ RepositoryOwner *struct{} }
		if err := c.query(ctx, "Owner", map[string]any{"login": scope.Owner}, &data); err == nil && data.RepositoryOwner == nil {
			return found, fmt.Errorf("GitHub has no organisation or user named %s", scope.Owner)
		}
	}
	found.Asked, found.Authored, found.Mergeable = c.selectors(asked), c.selectors(authored), c.selectors(slices.DeleteFunc(open, finder.cannotMerge))
	found.Gaps = slices.DeleteFunc([]error{askedErr, authoredErr, openErr, involvedErr}, func(err error) bool { return err == nil })
	return found, nil
}

// account returns the token's own account for a zero one, and otherwise confirms that it exists.
func (c *Client) account(ctx context.Context, account pr.Actor) (pr.Actor, error) {
	var data struct{ Viewer, User struct{ Login string } }
	switch {
	case account.Bot:
		return account, nil
	case account.Login == "":
		err := c.query(ctx, "Account", nil, &data)
		return pr.ParseActor(data.Viewer.Login), err
	}
	err := c.query(ctx, "User", map[string]any{"login": account.Login}, &data)
	if problem, ok := errors.AsType[*graphError](err); ok && problem.Type == "NOT_FOUND" {
		err = fmt.Errorf("GitHub has no user named %s", account.Login)
	}
	return pr.Actor{Login: cmp.Or(data.User.Login, account.Login)}, err
}

func (c *Client) selectors(pulls []*wireCandidate) (all []pr.Selector) {
	for _, pull := range pulls {
		if repo, err := pr.ParseRepo(pull.Repository.NameWithOwner); err == nil {
			repo.Host = c.endpoint.Host
			all = append(all, pr.Selector{Repo: repo, Number: pull.Number})
		}
	}
	return all
}

// A candidateFinder lists open pull requests. Each list may come with an error, and is then a part.
type candidateFinder struct {
	client *Client
	// own says that the inbox is that of the token's account, so the token's role counts.
	own bool
}

func (f *candidateFinder) cannotMergeIn(repo wireCandidateRepo) bool {
	return repo.IsArchived || f.own && repo.ViewerPermission != "" && !repo.ViewerPermission.CanWrite()
}

func (f *candidateFinder) cannotMerge(pull *wireCandidate) bool {
	return pull.IsDraft || pull.ReviewDecision == pr.DecisionReviewRequired || pull.ReviewDecision == pr.DecisionChangesRequested || f.cannotMergeIn(pull.Repository)
}

func (f *candidateFinder) search(ctx context.Context, query string) ([]*wireCandidate, error) {
	var total int
	found, err := allNodes("", func(after any) (*connection[wireCandidate], error) {
		var data struct {
			Search struct {
				connection[wireCandidate]
				IssueCount int
			}
		}
		err := f.client.query(ctx, "SearchCandidates", map[string]any{"query": query, "after": after}, &data)
		total = data.Search.IssueCount
		return &data.Search.connection, err
	})
	if err == nil && len(found) < total {
		err = fmt.Errorf("GitHub gives only %d of the %d results", len(found), total)
	}
	if err != nil {
		err = fmt.Errorf("cannot search for %s: %w", query[strings.LastIndex(query, " ")+1:], err)
	}
	return found, err
}

func (f *candidateFinder) inRepo(ctx context.Context, repo pr.Repo, from string) ([]*wireCandidate, error) {
	found, err := allNodes(from, func(after any) (*connection[wireCandidate], error) {
		var data struct{ Repository wireCandidateRepo }
		variables := repoVariables(repo)
		variables["after"] = after
		if err := f.client.queryRepo(ctx, repo, "RepoCandidates", variables, &data); err != nil {
			return nil, err
		}
		return f.pullsOf(data.Repository), nil
	})
	if err != nil {
		err = fmt.Errorf("cannot list the pull requests: %w", err)
	}
	return found, err
}

// pullsOf returns a repository's page of pull requests, or an empty last page if none of them could be merged.
func (f *candidateFinder) pullsOf(repo wireCandidateRepo) *connection[wireCandidate] {
	if f.cannotMergeIn(repo) {
		return &connection[wireCandidate]{Nodes: []*wireCandidate{}}
	}
	page := cmp.Or(repo.PullRequests, &connection[wireCandidate]{})
	for _, pull := range page.Nodes {
		if pull != nil {
			pull.Repository = repo
		}
	}
	return page
}

func (f *candidateFinder) inOwnRepos(ctx context.Context) ([]*wireCandidate, error) {
	repos, err := allNodes("", func(after any) (*connection[wireCandidateRepo], error) {
		var data struct {
			Viewer struct{ Repositories connection[wireCandidateRepo] }
		}
		err := f.client.query(ctx, "OwnRepos", map[string]any{"after": after}, &data)
		return &data.Viewer.Repositories, err
	})
	if err != nil {
		err = fmt.Errorf("cannot list your repositories: %w", err)
	}
	found := make([][]*wireCandidate, len(repos))
	var group errgroup.Group
	group.SetLimit(parallelLists)
	for i, repo := range repos {
		group.Go(func() error {
			first := f.pullsOf(*repo)
			found[i] = withoutNulls(first.Nodes)
			name, err := pr.ParseRepo(repo.NameWithOwner)
			if err = cmp.Or(err, first.gap()); err != nil || first.next() == "" {
				return err
			}
			rest, err := f.inRepo(ctx, name, first.next())
			found[i] = append(found[i], rest...)
			return err
		})
	}
	err = cmp.Or(err, group.Wait())
	return slices.Concat(found...), err
}

// allNodes reads a list to its end, from a cursor or from "". It goes on past a node that is withheld, and returns the first error.
func allNodes[Node any](from string, fetch func(after any) (*connection[Node], error)) (all []*Node, firstErr error) {
	for {
		var after any
		if from != "" {
			after = from
		}
		page, err := fetch(after)
		if firstErr = cmp.Or(firstErr, err, page.gap()); page == nil {
			return all, firstErr
		}
		all = append(all, withoutNulls(page.Nodes)...)
		if page.next() == "" {
			return all, firstErr
		} else if page.next() == from {
			return all, cmp.Or(firstErr, errSamePage)
		}
		from = page.next()
	}
}

func withoutNulls[Node any](nodes []*Node) []*Node {
	return slices.DeleteFunc(slices.Clone(nodes), func(node *Node) bool { return node == nil })
}
