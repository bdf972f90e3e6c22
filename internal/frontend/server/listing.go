package server

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"pullgate/internal/frontend/server/dashboard"
	"pullgate/internal/frontend/server/store"
	"pullgate/internal/render"
)

// dashboardSource gives the dashboard the stored verdicts, and says which of them the queue has yet to replace.
type dashboardSource struct{ *server }

func (s dashboardSource) Result(ctx context.Context, repo string, number int) (json.RawMessage, error) {
	return s.db.Result(ctx, repo, number)
}

func (s dashboardSource) Listing(ctx context.Context) (listing dashboard.Listing, err error) {
	// The tasks are read first. One that ends meanwhile then marks a current row, rather than missing an old one.
	pending, err := s.pendingEvents(ctx)
	if err != nil {
		return listing, err
	}
	if listing.Entries, err = s.db.Entries(ctx); err != nil {
		return listing, err
	}
	if listing.Notices, err = s.db.Notices(ctx); err != nil {
		return listing, err
	}
	repos, err := s.db.Repos(ctx)
	if behind := markOutdated(&listing, pending); behind && len(listing.Notices) == 0 {
		listing.Notices = append(listing.Notices, "The server is still reading the changes that it has heard of. If this lasts, the forge is slow or is not answering.")
	}
	unlisted := slices.DeleteFunc(slices.Clone(repos), func(repo store.Repo) bool { return !repo.SweptAt.IsZero() })
	switch _, discovering := pending[spec{Kind: discover}]; {
	case len(unlisted) > 0:
		listing.Notices = append(listing.Notices, fmt.Sprintf("Some may be missing: no sweep has listed %s yet.", nameRepos(unlisted)))
	case discovering && len(repos) == 0:
		listing.Notices = append(listing.Notices, "The server is still looking for its repositories.")
	}
	return listing, err
}

func nameRepos(repos []store.Repo) string {
	if len(repos) == 1 {
		return repos[0].Name
	}
	return repos[0].Name + " and " + render.Number(len(repos)-1) + " more"
}

// pendingEvents returns the tasks that events have asked for and that have not yet run.
// Each key has its repository in lower case and no installation. The value is the repository as it was spelt.
func (s dashboardSource) pendingEvents(ctx context.Context) (map[spec]string, error) {
	texts, err := s.queue.Specs(ctx)
	pending := map[spec]string{}
	for _, text := range texts {
		var task spec
		if json.Unmarshal([]byte(text), &task) == nil {
			spelling := task.Repo
			task.place = place{Repo: strings.ToLower(spelling)}
			pending[task] = spelling
		}
	}
	return pending, err
}

// markOutdated marks the entries that a pending task concerns, and adds those that only a task knows of.
// It reports whether any entry is out of date or not judged.
func markOutdated(listing *dashboard.Listing, pending map[spec]string) (behind bool) {
	for i := range listing.Entries {
		entry := &listing.Entries[i]
		at := place{Repo: strings.ToLower(entry.Repo)}
		own := spec{Kind: judge, place: at, Number: entry.Number}
		for _, task := range []spec{own, own.on(findPulls, entry.Number), {Kind: findPulls, place: at, Ref: entry.Head}, {Kind: baseMoved, place: at, Ref: entry.Base}} {
			entry.Outdated = entry.Outdated || pending[task] != ""
		}
		delete(pending, own)
		behind = behind || entry.Outdated || !entry.Judged()
	}
	for task, repo := range pending {
		if task.Kind == judge {
			listing.Entries, behind = append(listing.Entries, dashboard.Entry{Repo: repo, Number: task.Number}), true
		}
	}
	return behind
}
