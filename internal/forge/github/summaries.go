package github

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"
	"time"

	"pullgate/internal/forge"
	"pullgate/internal/pr"
)

type wireSummary struct {
	Number                 int
	HeadRefOid, Title, URL string
	Author                 wireActor
	UpdatedAt, MergedAt    time.Time
	StatusCheckRollup      *struct {
		Contexts struct {
			CheckRunCountsByState, StatusContextCountsByState []struct {
				State string
				Count int
			}
			// Nodes holds check runs, which have a Name, and statuses, which have a Context.
			Nodes []struct {
				Name, Status, Conclusion, Context, State string
				StartedAt, CompletedAt, CreatedAt        time.Time
			}
		}
	}
}

func (w *wireSummary) summary() forge.PullSummary {
	summary := forge.PullSummary{
		Number: w.Number, Head: w.HeadRefOid, Title: w.Title, URL: w.URL, Author: w.Author.actor(), UpdatedAt: w.UpdatedAt, MergedAt: w.MergedAt,
	}
	if w.StatusCheckRollup == nil {
		return summary
	}
	// The counts cover every check, and the nodes only the first hundred.
	contexts, counts := w.StatusCheckRollup.Contexts, map[string]int{}
	for _, each := range slices.Concat(contexts.CheckRunCountsByState, contexts.StatusContextCountsByState) {
		counts[each.State] += each.Count
	}
	for _, check := range contexts.Nodes {
		name, state := cmp.Or(check.Name, check.Context), cmp.Or(check.Conclusion, check.Status, check.State)
		at := cmp.Or(check.CompletedAt, check.StartedAt, check.CreatedAt)
		if name == pr.ReadyName || name == pr.CheckName {
			counts[state]--
		} else if at.After(summary.ChecksAt) {
			summary.ChecksAt = at
		}
		if name == pr.ReadyName && !at.Before(summary.PublishedAt) {
			summary.Published, summary.PublishedAt = pr.CheckState(cmp.Or(check.Conclusion, check.State, string(pr.Pending))), at
		}
	}
	var parts []string
	for _, state := range slices.Sorted(maps.Keys(counts)) {
		if counts[state] > 0 {
			parts = append(parts, fmt.Sprint(counts[state], " ", state))
		}
	}
	summary.Checks = strings.Join(parts, ", ")
	return summary
}

// Summaries lists a repository's open pull requests, a hundred to a request. An error ends the list.
func (c *Client) Summaries(ctx context.Context, repo pr.Repo) iter.Seq2[forge.PullSummary, error] {
	return func(yield func(forge.PullSummary, error) bool) {
		// A page that is refused is asked for in the next smaller form.
		forms := []string{"Summaries", "SummariesWithoutChecks", "BareSummaries"}
		for form, variables := 0, repoVariables(repo); ; {
			page, err := c.summaryPage(ctx, forms[form], variables)
			if _, refused := errors.AsType[*graphError](err); form < len(forms)-1 && (refused || timedOut(err)) {
				form++
				continue
			} else if err != nil {
				yield(forge.PullSummary{}, fmt.Errorf("cannot list the pull requests of %s: %w", repo, err))
				return
			}
			for _, node := range page.Nodes {
				if !yield(node.summary(), nil) {
					return
				}
			}
			if variables["after"] = page.next(); page.next() == "" {
				return
			} else if form == len(forms)-1 {
				form = 0 // The fault was probably one pull request's.
			}
		}
	}
}

func (c *Client) summaryPage(ctx context.Context, operation string, variables map[string]any) (*connection[wireSummary], error) {
	var data struct {
		Repository struct{ PullRequests connection[wireSummary] }
	}
	page := &data.Repository.PullRequests
	err := c.query(ctx, operation, variables, &data)
	switch problem, explained := errors.AsType[*graphError](err); {
	case explained && problem.Type == "NOT_FOUND" && len(problem.Path) <= 1:
		return nil, forge.ErrNoRepo
	case err != nil:
		return nil, err
	case page.next() == variables["after"]:
		return nil, errSamePage
	}
	return page, page.gap()
}
