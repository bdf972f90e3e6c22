package gitea

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"pullgate/internal/forge"
	"pullgate/internal/pr"
)

// A search is a query in GitHub's syntax, put into Gitea's terms. Gitea ignores
// a filter that it does not understand, such as an unknown label, and would then
// list too much. So the server gets the place, the state and the words, and the rest is tested here.
type search struct {
	repos  []pr.Repo
	owners []string
	// params are for the server. The flags for the token's own reviews exist only in the search of all repositories.
	params   url.Values
	allRepos bool
	tests    []func(wireIssue) bool
}

// A term is a word, or a qualifier with its value. Either may be quoted.
var term = regexp.MustCompile(`(-?)(?:([a-zA-Z-]+):)?("[^"]*"|\S+)`)

const searchHelp = "it has repo:, org:, user:, is:, state:, draft:, label:, no:label, author:, assignee:, review-requested:@me, reviewed-by:@me and plain words"

func (c *Client) parseSearch(ctx context.Context, query string) (*search, error) {
	s := &search{params: url.Values{"type": {"pulls"}, "state": {"open"}}}
	var words []string
	for _, match := range term.FindAllStringSubmatch(query, -1) {
		negated, key, value := match[1] != "", strings.ToLower(match[2]), strings.Trim(match[3], `"`)
		if key == "" && !negated {
			words = append(words, value)
			continue
		}
		if value == "@me" && (key == "author" || key == "assignee") {
			viewer, err := c.readViewer(ctx)
			if err != nil {
				return nil, err
			}
			value = viewer.Login
		}
		test := testOf(key, value)
		if test != nil {
			s.tests = append(s.tests, func(issue wireIssue) bool { return test(issue) != negated })
		}
		if placed := !negated && s.place(c.host, key, value); !placed && test == nil {
			return nil, fmt.Errorf("a search on %s cannot use %q: %s", c.name, match[0], searchHelp)
		}
	}
	s.params.Set("q", strings.Join(words, " "))
	return s, nil
}

// place takes a qualifier that says where the server looks, and reports whether it is one.
func (s *search) place(host, key, value string) bool {
	switch qualifier := key + ":" + strings.ToLower(value); {
	case key == "repo":
		repo, err := pr.ParseRepo(value)
		s.repos = append(s.repos, pr.Repo{Host: host, Owner: repo.Owner, Name: repo.Name})
		return err == nil
	case key == "org", key == "user":
		s.owners = append(s.owners, value)
	case qualifier == "is:closed", qualifier == "state:closed", qualifier == "is:merged":
		s.params.Set("state", "closed")
	case qualifier == "review-requested:@me":
		s.params.Set("review_requested", "true")
		s.allRepos = true
	case qualifier == "reviewed-by:@me":
		s.params.Set("reviewed", "true")
		s.allRepos = true
	default:
		return slices.Contains([]string{"is:open", "state:open", "is:pr", "type:pr"}, qualifier)
	}
	return true
}

// testOf returns the test for a qualifier that describes a pull request, or nil.
func testOf(key, value string) func(wireIssue) bool {
	named := func(user wireUser) bool { return strings.EqualFold(user.Login, value) }
	switch key {
	case "label":
		return func(issue wireIssue) bool {
			return slices.ContainsFunc(strings.Split(value, ","), labelNames(issue.Labels).Has)
		}
	case "author":
		return func(issue wireIssue) bool { return named(issue.User) }
	case "assignee":
		return func(issue wireIssue) bool { return slices.ContainsFunc(issue.Assignees, named) }
	}
	switch key + ":" + strings.ToLower(value) {
	case "is:draft", "draft:true":
		return func(issue wireIssue) bool { return issue.Pull.Draft }
	case "draft:false":
		return func(issue wireIssue) bool { return !issue.Pull.Draft }
	case "is:merged":
		return func(issue wireIssue) bool { return issue.Pull.Merged }
	case "is:unmerged":
		return func(issue wireIssue) bool { return !issue.Pull.Merged }
	case "no:label":
		return func(issue wireIssue) bool { return len(issue.Labels) == 0 }
	}
	return nil
}

// SearchPulls implements [forge.Forge].
func (c *Client) SearchPulls(ctx context.Context, repo pr.Repo, query string) iter.Seq2[forge.Page, error] {
	return func(yield func(forge.Page, error) bool) {
		found, err := c.search(ctx, repo, query)
		yield(forge.Page{Pulls: found, Total: len(found)}, err)
	}
}

func (c *Client) search(ctx context.Context, repo pr.Repo, query string) ([]pr.Selector, error) {
	s, err := c.parseSearch(ctx, query)
	if err != nil {
		return nil, err
	}
	if len(s.repos)+len(s.owners) == 0 {
		if repo.Name == "" {
			return nil, errors.New("the search names no repository: add repo:OWNER/REPO or org:OWNER")
		}
		s.repos = []pr.Repo{repo}
	}
	var hits []wireIssue
	for _, owner := range s.owners {
		more, moreErr := c.searchOwner(ctx, s, owner)
		hits, err = append(hits, more...), cmp.Or(err, moreErr)
	}
	for _, repo := range s.repos {
		more, moreErr := c.searchRepo(ctx, s, repo)
		hits, err = append(hits, more...), cmp.Or(err, moreErr)
	}
	hits = slices.DeleteFunc(hits, func(hit wireIssue) bool {
		return hit.Pull == nil || slices.ContainsFunc(s.tests, func(passes func(wireIssue) bool) bool { return !passes(hit) })
	})
	selectors := mapped(hits, func(hit wireIssue) pr.Selector {
		return pr.Selector{Repo: hit.Repository.on(c.host), Number: hit.Number}
	})
	return distinct(selectors, func(selector pr.Selector) pr.Selector { return selector }), err
}

func (c *Client) searchOwner(ctx context.Context, s *search, owner string) ([]wireIssue, error) {
	return route[wireIssue](ctx, c, "/repos/issues/search?owner="+url.QueryEscape(owner)+"&"+s.params.Encode()).all()
}

func (c *Client) searchRepo(ctx context.Context, s *search, repo pr.Repo) ([]wireIssue, error) {
	if !s.allRepos {
		hits, err := route[wireIssue](ctx, c, repoPath(repo, "/issues?%s", s.params.Encode())).all()
		return hits, orNoRepo(repo, err)
	}
	hits, err := c.searchOwner(ctx, s, repo.Owner)
	return slices.DeleteFunc(hits, func(hit wireIssue) bool { return !hit.Repository.on(c.host).Is(repo) }), err
}
