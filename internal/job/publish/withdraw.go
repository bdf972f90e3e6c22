package publish

import (
	"context"

	"pullgate/internal/apply"
	"pullgate/internal/load"
	"pullgate/internal/plan"
	"pullgate/internal/pr"
	"pullgate/internal/rules/gate"
)

// Standing names results that were published earlier. Whoever remembers them can
// withdraw them without reading the pull request, the policy or who we are.
type Standing struct {
	Repo   pr.Repo
	Commit string
	// By is the account that published them.
	By    pr.Actor
	Names []string
}

// Withdraw sets each result to pending, for a cause. It skips those that it can see are no longer passes.
func (s Standing) Withdraw(ctx context.Context, loader *load.Loader, cause error) error {
	return s.setPending(ctx, loader, cause, func(current plan.Status) bool { return current.State != pr.Success })
}

// Hold sets each result to pending, for a cause, whatever it is now.
func (s Standing) Hold(ctx context.Context, loader *load.Loader, cause error) error {
	return s.setPending(ctx, loader, cause, func(plan.Status) bool { return false })
}

func (s Standing) setPending(ctx context.Context, loader *load.Loader, cause error, skip func(plan.Status) bool) error {
	client, err := loader.Forge(s.Repo.Host)
	if err != nil {
		return err
	}
	var steps []plan.Status
	for _, name := range s.Names {
		pending := gate.Unread(0, cause)
		wanted := pending.Status(s.Repo, s.Commit, name)
		if gate.IsDedicatedApp(s.By) {
			wanted = pending.CheckRun(s.Repo, s.Commit, name, s.By)
		}
		current := target{viewer: s.By}.published(ctx, client, wanted)
		if step, needed := gate.Change(current, wanted); needed && (current.State == "" || !skip(current)) {
			steps = append(steps, step)
		}
	}
	_, err = apply.Statuses(ctx, loader, steps)
	return err
}
