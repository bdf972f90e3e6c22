package job

import (
	"context"
	"fmt"
	"iter"
	"regexp"

	"pullgate/internal/forge"
	"pullgate/internal/forge/forges"
	"pullgate/internal/pr"
)

// A Selection is the pull requests to work on. The zero Selection is the
// current branch's.
type Selection struct {
	Names []string
	// All is every open pull request; Search is a query in GitHub's syntax.
	All    bool
	Search string

	// Resolved selects again what an earlier selection found.
	Resolved []pr.Selector
}

// Several reports whether the answer is a list, however long it turns out.
func (s Selection) Several() bool {
	return s.All || s.Search != "" || len(s.Names) > 1 || len(s.Resolved) > 0
}

// A selected is a pull request to read, or a name that led to none.
type selected struct {
	pr.Selector
	err error
}

// A selectedPage is some of a selection's targets.
type selectedPage struct {
	targets []selected
	total   int
}

func pageOf(pulls []pr.Selector, total int) selectedPage {
	page := selectedPage{total: total}
	for _, selector := range pulls {
		page.targets = append(page.targets, selected{Selector: selector})
	}
	return page
}

// targets lists a selection. A page may come with an error, which ends the list.
func (r *Loader) targets(ctx context.Context, selection Selection) iter.Seq2[selectedPage, error] {
	return func(yield func(selectedPage, error) bool) {
		if len(selection.Resolved) > 0 {
			yield(pageOf(selection.Resolved, len(selection.Resolved)), nil)
			return
		}
		if !selection.All && selection.Search == "" {
			yield(r.namedTargets(ctx, selection.Names))
			return
		}
		pages, err := r.listed(ctx, selection)
		if err != nil {
			yield(selectedPage{}, err)
			return
		}
		for page, err := range pages {
			if err != nil {
				err = fmt.Errorf("cannot list all pull requests: %w", err)
			}
			if !yield(pageOf(page.Pulls, page.Total), err) {
				return
			}
		}
	}
}

// namedTargets refuses a malformed name outright: it is a slip of the user's,
// not an unreadable pull request.
func (r *Loader) namedTargets(ctx context.Context, names []string) (selectedPage, error) {
	selectors := make([]pr.Selector, max(len(names), 1))
	for i, name := range names {
		var err error
		if selectors[i], err = pr.ParseSelector(name); err != nil {
			return selectedPage{}, err
		}
	}
	page := selectedPage{total: len(selectors)}
	for _, selector := range selectors {
		resolved, err := r.resolve(ctx, selector)
		if resolved.Repo.Name == "" {
			return selectedPage{}, err
		}
		page.targets = append(page.targets, selected{resolved, err})
	}
	return page, nil
}

// listed lists the open pull requests of the default repository, or those that a search finds.
func (r *Loader) listed(ctx context.Context, selection Selection) (iter.Seq2[forge.Page, error], error) {
	repo, err := r.defaultRepo(ctx)
	if err != nil {
		// A search may name its own repositories.
		if !regexp.MustCompile(`(?i)(^|\s)(repo|org|user):`).MatchString(selection.Search) {
			return nil, err
		}
		repo = pr.Repo{Host: forges.DefaultHost()}
	}
	client, err := r.Forge(repo.Host)
	if err != nil {
		return nil, err
	} else if selection.Search == "" {
		return client.OpenPulls(ctx, repo), nil
	}
	return client.SearchPulls(ctx, repo, selection.Search), nil
}
