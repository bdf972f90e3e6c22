package github

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"

	"pullgate/internal/forge"
	"pullgate/internal/pr"
)

type listPage struct {
	connection[struct {
		Number     int
		Repository struct{ NameWithOwner string }
	}]
	TotalCount, IssueCount int
}

// OpenPulls lists a repository's open pull requests, a page at a time.
func (c *Client) OpenPulls(ctx context.Context, repo pr.Repo) iter.Seq2[forge.Page, error] {
	return pages(repo, repoVariables(repo), func(variables map[string]any) (*listPage, error) {
		var data struct {
			Repository struct{ PullRequests listPage }
		}
		err := c.queryRepo(ctx, repo, "OpenPulls", variables, &data)
		return &data.Repository.PullRequests, err
	})
}

// SearchPulls implements [forge.Forge]. It ends with an error if GitHub withholds results, as it does past 1,000.
func (c *Client) SearchPulls(ctx context.Context, repo pr.Repo, query string) iter.Seq2[forge.Page, error] {
	terms := strings.Fields(strings.ToLower(query))
	says := func(prefixes ...string) bool {
		return slices.ContainsFunc(terms, func(term string) bool {
			return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(term, prefix) })
		})
	}
	if !says("repo:", "org:", "user:") {
		query += " repo:" + repo.String()
	}
	if !says("is:open", "is:closed", "is:merged", "state:") {
		query += " is:open"
	}
	seen := 0
	return pages(pr.Repo{Host: c.endpoint.Host}, map[string]any{"query": query + " is:pr"}, func(variables map[string]any) (*listPage, error) {
		var data struct{ Search listPage }
		err := c.query(ctx, "SearchPulls", variables, &data)
		page := &data.Search
		if seen += len(page.Nodes); err == nil && page.next() == "" && seen < page.IssueCount {
			err = fmt.Errorf("GitHub gives only %d of the %d results: narrow the search", seen, page.IssueCount)
		}
		return page, err
	})
}

// pages yields each page that fetch gets. A page may come with an error, which ends the list.
func pages(repo pr.Repo, variables map[string]any, fetch func(variables map[string]any) (*listPage, error)) iter.Seq2[forge.Page, error] {
	return func(yield func(forge.Page, error) bool) {
		for {
			found, err := fetch(variables)
			page := forge.Page{Total: found.TotalCount + found.IssueCount}
			for _, node := range found.Nodes {
				if node == nil || node.Number == 0 {
					continue
				}
				selector := pr.Selector{Repo: repo, Number: node.Number}
				if named, err := pr.ParseRepo(node.Repository.NameWithOwner); err == nil {
					selector.Repo.Owner, selector.Repo.Name = named.Owner, named.Name
				}
				page.Pulls = append(page.Pulls, selector)
			}
			if err = cmp.Or(err, found.gap()); err == nil && found.next() == variables["after"] {
				err = errSamePage
			}
			if !yield(page, err) || err != nil || found.next() == "" {
				return
			}
			variables["after"] = found.next()
		}
	}
}

// BranchPulls lists the pull requests from branches with a name: the open
// ones, then the latest of the others.
func (c *Client) BranchPulls(ctx context.Context, repo pr.Repo, branch string) ([]forge.BranchPull, error) {
	type node struct {
		Number              int
		State               pr.State
		HeadRefOid          string
		HeadRepositoryOwner struct{ Login string }
	}
	var data struct {
		Repository struct{ Open, Ended connection[node] }
	}
	variables := repoVariables(repo)
	variables["branch"] = branch
	err := c.queryRepo(ctx, repo, "BranchPulls", variables, &data)
	if err = cmp.Or(err, data.Repository.Open.gap()); err != nil {
		return nil, err
	}
	var pulls []forge.BranchPull
	for _, found := range slices.Concat(data.Repository.Open.Nodes, data.Repository.Ended.Nodes) {
		if found != nil {
			pulls = append(pulls, forge.BranchPull{Number: found.Number, State: found.State, Head: found.HeadRefOid, Owner: found.HeadRepositoryOwner.Login})
		}
	}
	return pulls, nil
}

// FindOpen implements [forge.Forge]. Unlike a search, it never lags behind a change.
func (c *Client) FindOpen(ctx context.Context, repo pr.Repo, filter forge.Filter) ([]int, error) {
	type node struct{ Number int }
	variables := repoVariables(repo)
	if filter.Base != "" {
		variables["base"] = filter.Base
	}
	if filter.Label != "" {
		variables["labels"] = []string{filter.Label}
	}
	return collect(variables, func() (*connection[node], error) {
		var data struct {
			Repository struct{ PullRequests *connection[node] }
		}
		err := c.queryRepo(ctx, repo, "FindOpen", variables, &data)
		return data.Repository.PullRequests, err
	}, func(found *node) (int, bool) { return found.Number, true })
}

// RecentPulls implements [forge.Forge].
func (c *Client) RecentPulls(ctx context.Context, repo pr.Repo, states []pr.State, enough func([]forge.PullSummary) bool) ([]forge.PullSummary, error) {
	variables := repoVariables(repo)
	variables["states"] = states
	var seen []forge.PullSummary
	pulls, err := collect(variables, func() (*connection[wireSummary], error) {
		var data struct {
			Repository struct{ PullRequests *connection[wireSummary] }
		}
		err := c.query(ctx, "RecentPulls", variables, &data)
		page := data.Repository.PullRequests
		if page != nil && !slices.Contains(page.Nodes, nil) {
			for _, node := range page.Nodes {
				seen = append(seen, node.summary())
			}
			page.PageInfo.HasNextPage = page.PageInfo.HasNextPage && len(seen) > 0 && !enough(seen)
		}
		return page, err
	}, func(node *wireSummary) (forge.PullSummary, bool) { return node.summary(), true })
	if problem, ok := errors.AsType[*graphError](err); ok {
		err = explain(repo, problem)
	}
	return pulls, err
}

// PullsAt returns the open pull requests whose head is a commit. GitHub may not
// link a fork's commit to its pull request, so it also looks among those from
// the branch, if one is given, and the hundred most recently updated.
func (c *Client) PullsAt(ctx context.Context, repo pr.Repo, commit, branch string) ([]int, error) {
	type list = connection[struct {
		Number     int
		State      pr.State
		HeadRefOid string
		Repository struct{ NameWithOwner string }
	}]
	var data struct {
		Repository struct {
			NameWithOwner  string
			Object         struct{ AssociatedPullRequests *list }
			Branch, Recent list
		}
	}
	variables := repoVariables(repo)
	variables["commit"], variables["branch"] = commit, branch
	err := c.queryRepo(ctx, repo, "PullsAt", variables, &data)
	found := data.Repository
	var numbers []int
	for _, pulls := range []*list{found.Object.AssociatedPullRequests, &found.Branch, &found.Recent} {
		if pulls == nil {
			continue // The repository has no such commit.
		}
		if err = cmp.Or(err, pulls.gap()); err != nil {
			return nil, err
		}
		for _, pull := range pulls.Nodes {
			if pull.State == pr.Open && pull.HeadRefOid == commit && pull.Repository.NameWithOwner == found.NameWithOwner {
				numbers = append(numbers, pull.Number)
			}
		}
	}
	slices.Sort(numbers)
	return slices.Compact(numbers), nil
}
