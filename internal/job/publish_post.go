package job

import (
	"context"
	"fmt"
	"slices"

	"pullgate/internal/forge"
	"pullgate/internal/plan"
	"pullgate/internal/pr"
	"pullgate/internal/rules/gate"
)

// A target is a commit to report on, as far as it was read.
type target struct {
	repo           pr.Repo
	commit, branch string
	viewer         pr.Actor
	// reported holds the commit's statuses, if they were read with its pull request.
	reported pr.Fact[[]pr.Check]
}

// A posting is one write. A check run comes with the status that stands in for it.
type posting struct {
	step, fallback plan.Status
}

// propose returns the writes that report a verdict: none if it already stands.
func (r *Loader) propose(ctx context.Context, client forge.Forge, place target, name string, verdict gate.Result) (todo Publication) {
	add := func(wanted posting) {
		var needed bool
		if wanted.step, needed = gate.Change(place.published(ctx, client, wanted.step), wanted.step); needed {
			todo = append(todo, wanted)
		}
	}
	status := verdict.Status(place.repo, place.commit, name)
	status.URL = r.settings.OwnRun.URL
	if !gate.IsDedicatedApp(place.viewer) {
		add(posting{step: status})
		return todo
	}
	// A status and a check run of one name must both pass, so an App that once set a status keeps it true.
	statuses, _ := place.reported.Get()
	if slices.ContainsFunc(statuses, func(own pr.Check) bool { return own.Creator.Is(place.viewer) }) {
		add(posting{step: status})
	}
	add(posting{step: verdict.CheckRun(place.repo, place.commit, name, place.viewer), fallback: status})
	return todo
}

// published returns our own result that a write would replace. Another account's
// is not ours, since a branch rule may pin the source. Where it cannot be read
// there is none: a verdict written twice is better than a stale one.
func (s target) published(ctx context.Context, client forge.Forge, step plan.Status) plan.Status {
	var standing plan.Status
	var by pr.Actor
	statuses, err := s.reported.Get()
	unsigned := slices.ContainsFunc(statuses, func(status pr.Check) bool { return status.Creator.Login == "" })
	if err != nil || unsigned || step.App != "" {
		standing, by, _ = client.Published(ctx, step)
	} else if at := slices.IndexFunc(statuses, func(status pr.Check) bool { return status.Name == step.Name }); at >= 0 {
		standing, by = plan.Status{State: statuses[at].State, Description: statuses[at].Description}, statuses[at].Creator
	}
	if s.viewer.Login != "" && !by.Is(s.viewer) {
		return plan.Status{}
	}
	return standing
}

// post makes one write and returns it. It need not read the head again: a result
// is set on a commit, and stays true of it. An App without the right to check runs sets a status.
func (r *Loader) post(ctx context.Context, todo posting) (plan.Step, error) {
	step := todo.step
	client, err := r.Forge(step.Repo.Host)
	if err != nil {
		return nil, err
	}
	if _, err = client.Apply(ctx, step); forge.Denied(err) && step.App != "" {
		place := target{viewer: pr.Actor{Login: step.App, Bot: true}}
		if step = todo.fallback; step.Equal(place.published(ctx, client, step)) {
			return nil, nil
		}
		_, err = client.Apply(ctx, step)
	}
	switch {
	case forge.Denied(err):
		return nil, fmt.Errorf("%w, so %s was not published (%w)", ErrReadOnly, step.Name, err)
	case err != nil:
		return nil, fmt.Errorf("cannot %s: %w", step, err)
	}
	return step, nil
}
