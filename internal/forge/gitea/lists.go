package gitea

import (
	"context"
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"

	"pullgate/internal/forge"
	"pullgate/internal/plan"
	"pullgate/internal/pr"
)

// pulls pages through a repository's pull requests.
func (c *Client) pulls(ctx context.Context, repo pr.Repo, query string) pager[wirePull] {
	read := route[wirePull](ctx, c, repoPath(repo, "/pulls?%s", query))
	return func(number int) (page[wirePull], error) {
		found, err := read(number)
		// Gitea lists null for a pull request that it cannot load.
		if err == nil && slices.ContainsFunc(found.items, func(pull wirePull) bool { return pull.Number == 0 }) {
			return page[wirePull]{}, fmt.Errorf("%s could not load one of the pull requests of %s", c.name, repo)
		}
		return found, orNoRepo(repo, err)
	}
}

// openPulls returns the open pull requests that match, oldest first, so that a new one moves no page.
func (c *Client) openPulls(ctx context.Context, repo pr.Repo, matches func(wirePull) bool) ([]wirePull, error) {
	all, err := c.pulls(ctx, repo, "state=open&sort=oldest").all()
	all = distinct(all, func(pull wirePull) int { return pull.Number })
	return slices.DeleteFunc(all, func(pull wirePull) bool { return !matches(pull) }), err
}

func anyPull(wirePull) bool { return true }

// OpenPulls implements [forge.Forge]. It reads the whole list before it yields
// any, since a pull request that the caller closes would move the later pages.
func (c *Client) OpenPulls(ctx context.Context, repo pr.Repo) iter.Seq2[forge.Page, error] {
	return func(yield func(forge.Page, error) bool) {
		open, err := c.openPulls(ctx, repo, anyPull)
		selectors := mapped(open, func(pull wirePull) pr.Selector { return pr.Selector{Repo: repo, Number: pull.Number} })
		yield(forge.Page{Pulls: selectors, Total: len(selectors)}, err)
	}
}

func (p wirePull) summary() forge.PullSummary {
	return forge.PullSummary{Number: p.Number, Head: p.Head.SHA, UpdatedAt: p.UpdatedAt, MergedAt: p.MergedAt}
}

// Summaries implements [forge.Forge]. The checks cost one request for each pull request.
func (c *Client) Summaries(ctx context.Context, repo pr.Repo) iter.Seq2[forge.PullSummary, error] {
	return func(yield func(forge.PullSummary, error) bool) {
		open, err := c.openPulls(ctx, repo, anyPull)
		if err != nil {
			yield(forge.PullSummary{}, fmt.Errorf("cannot list the pull requests of %s: %w", repo, err))
			return
		}
		summaries, _ := each(open, func(pull wirePull) (forge.PullSummary, error) {
			summary := pull.summary()
			summary.Title, summary.URL, summary.Author = pull.Title, pull.URL, pull.User.actor()
			if checks, err := c.readChecks(ctx, repo, pull.Head.SHA); err == nil {
				checks = slices.DeleteFunc(checks, func(check pr.Check) bool { return check.Name == pr.ReadyName || check.Name == pr.CheckName })
				states := mapped(checks, func(check pr.Check) string { return check.Name + " " + string(check.State) })
				summary.Checks = plan.Digest(slices.Sorted(slices.Values(states))...)
			}
			return summary, nil
		})
		for _, summary := range summaries {
			if !yield(summary, nil) {
				return
			}
		}
	}
}

// BranchPulls implements [forge.Forge]. Gitea cannot filter by the head branch,
// so a closed pull request is found only among the latest page of them.
func (c *Client) BranchPulls(ctx context.Context, repo pr.Repo, branch string) ([]forge.BranchPull, error) {
	var open []wirePull
	var closed page[wirePull]
	err := together(
		into(&open, func() ([]wirePull, error) { return c.openPulls(ctx, repo, anyPull) }),
		into(&closed, func() (page[wirePull], error) { return c.pulls(ctx, repo, "state=closed&sort=recentupdate")(1) }),
	)
	if err != nil {
		return nil, err
	}
	var found []forge.BranchPull
	for _, pull := range slices.Concat(open, closed.items) {
		if pull.Head.Label == branch {
			found = append(found, forge.BranchPull{Number: pull.Number, State: pull.state(), Head: pull.Head.SHA, Owner: pull.Head.Repo.on("").Owner})
		}
	}
	return found, nil
}

// RecentPulls implements [forge.Forge].
func (c *Client) RecentPulls(ctx context.Context, repo pr.Repo, states []pr.State, enough func([]forge.PullSummary) bool) ([]forge.PullSummary, error) {
	state := "closed"
	if slices.Contains(states, pr.Open) {
		state = "all"
	}
	var recent []forge.PullSummary
	for found, err := range c.pulls(ctx, repo, "sort=recentupdate&state="+state).pages() {
		if err != nil {
			return recent, err
		}
		for _, pull := range found.items {
			if slices.Contains(states, pull.state()) {
				recent = append(recent, pull.summary())
			}
		}
		if recent = distinct(recent, func(pull forge.PullSummary) int { return pull.Number }); len(recent) > 0 && enough(recent) {
			break
		}
	}
	return recent, nil
}

// PullsAt implements [forge.Forge].
func (c *Client) PullsAt(ctx context.Context, repo pr.Repo, commit, _ string) ([]int, error) {
	open, err := c.openPulls(ctx, repo, func(pull wirePull) bool { return pull.Head.SHA == commit })
	if err != nil {
		return nil, err
	}
	return mapped(open, func(pull wirePull) int { return pull.Number }), nil
}

// OpenBy implements [forge.Forge].
func (c *Client) OpenBy(ctx context.Context, repo pr.Repo, author pr.Actor) ([]pr.Mention, error) {
	open, err := c.openPulls(ctx, repo, func(pull wirePull) bool { return pull.User.actor().Is(author) })
	return mapped(open, wirePull.mention), err
}

// OpenMentioning implements [forge.Forge].
func (c *Client) OpenMentioning(ctx context.Context, repo pr.Repo, issue int) ([]pr.Mention, error) {
	open, err := c.openPulls(ctx, repo, func(pull wirePull) bool { return strings.Contains(pull.Body, strconv.Itoa(issue)) })
	return mapped(open, wirePull.mention), err
}

// FindOpen implements [forge.Forge].
func (c *Client) FindOpen(ctx context.Context, repo pr.Repo, filter forge.Filter) ([]int, error) {
	found, err := c.openPulls(ctx, repo, func(pull wirePull) bool {
		return (filter.Base == "" || pull.Base.Ref == filter.Base) && (filter.Label == "" || labelNames(pull.Labels).Has(filter.Label))
	})
	return mapped(found, func(pull wirePull) int { return pull.Number }), err
}
