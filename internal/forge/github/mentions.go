package github

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"pullgate/internal/pr"
)

type wireMention struct {
	wireIssueRef
	Title, Body string
	State       pr.State
}

// openIn keeps the open pull requests of one repository.
func (m *wireMention) openIn(repo pr.Repo) (pr.Mention, bool) {
	return pr.Mention{Number: m.Number, Title: m.Title, Body: m.Body}, m.State == pr.Open && m.ref(repo.Host).Repo.Is(repo)
}

// OpenBy implements [forge.Forge].
func (c *Client) OpenBy(ctx context.Context, repo pr.Repo, author pr.Actor) ([]pr.Mention, error) {
	return c.searchOpen(ctx, repo, "author:"+author.Login)
}

// OpenMentioning implements [forge.Forge].
func (c *Client) OpenMentioning(ctx context.Context, repo pr.Repo, issue int) ([]pr.Mention, error) {
	return c.searchOpen(ctx, repo, fmt.Sprintf("in:body %d", issue))
}

// searchOpen returns a repository's open pull requests that match search terms.
// The index lags and ignores punctuation, so hits need checking.
func (c *Client) searchOpen(ctx context.Context, repo pr.Repo, terms string) ([]pr.Mention, error) {
	variables := map[string]any{"query": "repo:" + repo.String() + " is:pr is:open " + terms}
	return collect(variables, func() (*connection[wireMention], error) {
		var data struct{ Search *connection[wireMention] }
		err := c.query(ctx, "SearchMentions", variables, &data)
		return data.Search, err
	}, func(hit *wireMention) (pr.Mention, bool) { return hit.openIn(repo) })
}

// CrossReferences returns a repository's open pull requests on an issue's timeline.
func (c *Client) CrossReferences(ctx context.Context, repo pr.Repo, issue int) ([]pr.Mention, error) {
	type event struct{ Source wireMention }
	variables := repoVariables(repo)
	variables["number"] = issue
	mentions, err := collect(variables, func() (*connection[event], error) {
		var data struct {
			Repository struct {
				Issue struct{ TimelineItems *connection[event] }
			}
		}
		problems, err := c.post(ctx, retryRead, definitions()["CrossReferences"].text, variables, &data)
		page := data.Repository.Issue.TimelineItems
		// A reference from a repository that the token cannot see is not from this one.
		problems = slices.DeleteFunc(problems, func(problem *graphError) bool {
			return problem.Type == "FORBIDDEN" && problem.under([]string{"source"})
		})
		if len(problems) > 0 {
			return page, problems[0]
		}
		if page != nil {
			page.Nodes = slices.DeleteFunc(page.Nodes, func(node *event) bool { return node == nil })
		}
		return page, err
	}, func(found *event) (pr.Mention, bool) { return found.Source.openIn(repo) })
	if problem, ok := errors.AsType[*graphError](err); ok && problem.Type == "NOT_FOUND" {
		return nil, nil // Nothing refers to an issue that does not exist.
	}
	return mentions, err
}

// collect gathers every page of a list, setting the variable "after" for each.
func collect[Node, Item any](variables map[string]any, fetch func() (*connection[Node], error), convert func(*Node) (Item, bool)) ([]Item, error) {
	var list pr.Fact[[]Item]
	for {
		page, fault := fetch()
		after := extend(&list, page, fault, convert)
		if items, err := list.Get(); err != nil || after == "" {
			return items, cmp.Or(fault, err)
		} else if after == variables["after"] {
			return items, errSamePage
		}
		variables["after"] = after
	}
}
