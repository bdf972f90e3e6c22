package load

import (
	"context"
	"fmt"
	"iter"
	"regexp"
	"strconv"

	"pullgate/internal/forge"
	"pullgate/internal/forge/forges"
	"pullgate/internal/pr"
)

// A Selection is the pull requests to work on. The zero Selection is the
// current branch's.
type Selection struct {
	Names []string
	// All is every open pull request; Search is a query such as "author:alice label:bug".
	All    bool
	Search string

	// Resolved selects again what an earlier selection found.
	Resolved []pr.Selector
	// Sweep says that no event points to a change. A sweep that cannot read a pull
	// request leaves its published result alone. All and Search are always sweeps.
	Sweep bool
	// Preloaded holds what [Loader.Preload] has read.
	Preloaded []*Outcome[Pull]
	// SameHead, if set, spares publishing a request. It returns the open pull requests at a
	// commit, and whether that list can be trusted for a result that is or is not passing.
	SameHead func(commit string, passing bool) (numbers []int, known bool)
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
func (l *Loader) targets(ctx context.Context, selection Selection) iter.Seq2[selectedPage, error] {
	return func(yield func(selectedPage, error) bool) {
		if len(selection.Resolved) > 0 {
			yield(pageOf(selection.Resolved, len(selection.Resolved)), nil)
			return
		}
		if !selection.All && selection.Search == "" {
			yield(l.namedTargets(ctx, selection.Names))
			return
		}
		pages, err := l.listed(ctx, selection)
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
func (l *Loader) namedTargets(ctx context.Context, names []string) (selectedPage, error) {
	selectors := make([]pr.Selector, max(len(names), 1))
	for i, name := range names {
		var err error
		if selectors[i], err = forges.ParseSelector(name); err != nil {
			return selectedPage{}, err
		}
	}
	page := selectedPage{total: len(selectors)}
	for _, selector := range selectors {
		resolved, err := l.resolve(ctx, selector)
		if resolved.Repo.Name == "" {
			return selectedPage{}, err
		}
		page.targets = append(page.targets, selected{resolved, err})
	}
	return page, nil
}

// listed lists the open pull requests of the default repository, or those that a search finds.
func (l *Loader) listed(ctx context.Context, selection Selection) (iter.Seq2[forge.Page, error], error) {
	repo, err := l.DefaultRepo(ctx)
	if err != nil {
		// A search may name its own repositories.
		if !regexp.MustCompile(`(?i)(^|\s)(repo|org|user):`).MatchString(selection.Search) {
			return nil, err
		}
		repo = pr.Repo{Host: forges.DefaultHost()}
	}
	client, err := l.Forge(repo.Host)
	if err != nil {
		return nil, err
	} else if selection.Search == "" {
		return client.OpenPulls(ctx, repo), nil
	}
	return client.SearchPulls(ctx, repo, selection.Search), nil
}

// Recent selects the default repository's latest pull requests in some states.
func (l *Loader) Recent(ctx context.Context, most int, states ...pr.State) (pr.Repo, Selection, error) {
	repo, client, err := l.RepoForge(ctx)
	if err != nil {
		return repo, Selection{}, err
	}
	pulls, err := client.RecentPulls(ctx, repo, states, func(seen []forge.PullSummary) bool { return len(seen) >= most })
	if err != nil {
		return repo, Selection{}, fmt.Errorf("cannot list the pull requests: %w", err)
	}
	var selection Selection
	for _, pull := range pulls[:min(len(pulls), most)] {
		selection.Resolved = append(selection.Resolved, pr.Selector{Repo: repo, Number: pull.Number})
	}
	return repo, selection, nil
}

// Numbered selects pull requests of the default repository.
func Numbered(numbers ...int) Selection {
	var selection Selection
	for _, number := range numbers {
		selection.Names = append(selection.Names, strconv.Itoa(number))
	}
	return selection
}

// IsSweep reports whether the selection is a sweep: see its field Sweep.
func (s Selection) IsSweep() bool { return s.Sweep || s.All || s.Search != "" }

// Only selects one pull request that is already known.
func Only(pull pr.IssueRef) Selection {
	return Selection{Resolved: []pr.Selector{{Repo: pull.Repo, Number: pull.Number}}}
}
