package github

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"
	"time"

	"pullgate/internal/forge"
	"pullgate/internal/pr"
)

type wireSummary struct {
	Number              int
	HeadRefOid          string
	UpdatedAt, MergedAt time.Time
	StatusCheckRollup   struct {
		Contexts struct{ CheckRunCountsByState, StatusContextCountsByState []stateCount }
	}
}

type stateCount struct {
	State string
	Count int
}

func (w *wireSummary) summary() forge.PullSummary {
	var counts []string
	contexts := w.StatusCheckRollup.Contexts
	for _, each := range slices.Concat(contexts.CheckRunCountsByState, contexts.StatusContextCountsByState) {
		if each.Count > 0 {
			counts = append(counts, fmt.Sprint(each.Count, " ", each.State))
		}
	}
	slices.Sort(counts)
	return forge.PullSummary{Number: w.Number, Head: w.HeadRefOid, UpdatedAt: w.UpdatedAt, MergedAt: w.MergedAt, Checks: strings.Join(counts, ", ")}
}

// Summaries lists a repository's open pull requests, a hundred to a request. An error ends the list.
func (c *Client) Summaries(ctx context.Context, repo pr.Repo) iter.Seq2[forge.PullSummary, error] {
	return func(yield func(forge.PullSummary, error) bool) {
		const full, reduced = "Summaries", "SummariesWithoutChecks"
		for operation, variables := full, repoVariables(repo); ; {
			page, err := c.summaryPage(ctx, operation, variables)
			if _, refused := errors.AsType[*graphError](err); operation == full && (refused || timedOut(err)) {
				operation = reduced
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
