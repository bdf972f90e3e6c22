package publish

import (
	"context"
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

func (t target) key() [2]string { return [2]string{t.repo.Qualified(), t.commit} }

// knowsPublished reports whether the commit's results were read, so that finding none of ours means that there is none.
func (t target) knowsPublished() bool {
	_, err := t.reported.Get()
	return err == nil
}

func always(pr.CheckState) bool { return true }

// writes returns the steps that report a result. It omits those that are already
// correct, and those whose present state may not be replaced.
func (t target) writes(ctx context.Context, client forge.Forge, name, link string, result gate.Result, replaces func(pr.CheckState) bool) (steps []plan.Status) {
	add := func(wanted plan.Status) {
		published := t.published(ctx, client, wanted)
		if step, needed := gate.Change(published, wanted); needed && replaces(published.State) {
			steps = append(steps, step)
		}
	}
	// A status and a check run of one name must both pass, so an App that once set a status keeps it true.
	statuses, _ := t.reported.Get()
	app := gate.IsDedicatedApp(t.viewer)
	if !app || slices.ContainsFunc(statuses, func(own pr.Check) bool { return own.Creator.Is(t.viewer) }) {
		status := result.Status(t.repo, t.commit, name)
		status.URL = link
		add(status)
	}
	if app {
		add(result.CheckRun(t.repo, t.commit, name, t.viewer))
	}
	return steps
}

// published returns our own result that a write would replace, or a zero one.
// Another account's result does not count, since a branch rule may name the source.
// One that cannot be read does not count either: writing twice is better than a stale result.
func (t target) published(ctx context.Context, client forge.Forge, step plan.Status) (found plan.Status) {
	var by pr.Actor
	statuses, err := t.reported.Get()
	anonymous := slices.ContainsFunc(statuses, func(status pr.Check) bool { return status.Creator.Login == "" })
	if err != nil || anonymous || step.App != "" {
		found, by, _ = client.Published(ctx, step)
	} else if at := slices.IndexFunc(statuses, func(status pr.Check) bool { return status.Name == step.Name }); at >= 0 {
		found, by = plan.Status{State: statuses[at].State, Description: statuses[at].Description}, statuses[at].Creator
	}
	if t.viewer.Login != "" && !by.Is(t.viewer) {
		return plan.Status{}
	}
	return found
}
