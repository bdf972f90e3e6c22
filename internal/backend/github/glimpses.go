package github

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"
	"time"

	"pullgate/internal/pr"
)

// ErrNoRepo is a repository that has gone, or is out of the token's reach.
var ErrNoRepo = errors.New("there is no such repository, or the token cannot see it")

// A Glimpse is enough of an open pull request to tell that it has changed.
type Glimpse struct {
	Number    int
	Head      string
	UpdatedAt time.Time
	// Checks counts the head's checks by state, since they change without
	// moving UpdatedAt. It is only for comparing, and "" if they were not listed.
	Checks string
}

type wireGlimpse struct {
	Number            int
	HeadRefOid        string
	UpdatedAt         time.Time
	StatusCheckRollup struct {
		Contexts struct{ CheckRunCountsByState, StatusContextCountsByState []stateCount }
	}
}

type stateCount struct {
	State string
	Count int
}

func (w *wireGlimpse) glimpse() Glimpse {
	var counts []string
	contexts := w.StatusCheckRollup.Contexts
	for _, each := range slices.Concat(contexts.CheckRunCountsByState, contexts.StatusContextCountsByState) {
		if each.Count > 0 {
			counts = append(counts, fmt.Sprint(each.Count, " ", each.State))
		}
	}
	slices.Sort(counts)
	return Glimpse{Number: w.Number, Head: w.HeadRefOid, UpdatedAt: w.UpdatedAt, Checks: strings.Join(counts, ", ")}
}

// Glimpses lists a repository's open pull requests, a hundred to a request. An error ends the list.
func (c *Client) Glimpses(ctx context.Context, repo pr.Repo) iter.Seq2[Glimpse, error] {
	return func(yield func(Glimpse, error) bool) {
		const full, reduced = "Glimpses", "GlimpsesWithoutChecks"
		for operation, variables := full, repoVariables(repo); ; {
			page, err := c.glimpsePage(ctx, operation, variables)
			if _, refused := errors.AsType[*graphError](err); operation == full && (refused || timedOut(err)) {
				operation = reduced
				continue
			} else if err != nil {
				yield(Glimpse{}, fmt.Errorf("cannot list the pull requests of %s: %w", repo, err))
				return
			}
			for _, node := range page.Nodes {
				if !yield(node.glimpse(), nil) {
					return
				}
			}
			if variables["after"] = page.next(); page.next() == "" {
				return
			}
		}
	}
}

func (c *Client) glimpsePage(ctx context.Context, operation string, variables map[string]any) (*connection[wireGlimpse], error) {
	var data struct {
		Repository struct{ PullRequests connection[wireGlimpse] }
	}
	page := &data.Repository.PullRequests
	err := c.query(ctx, operation, variables, &data)
	switch problem, explained := errors.AsType[*graphError](err); {
	case explained && problem.Type == "NOT_FOUND" && len(problem.Path) <= 1:
		return nil, ErrNoRepo
	case err != nil:
		return nil, err
	case page.next() == variables["after"]:
		return nil, errSamePage
	}
	return page, page.gap()
}
