package apply

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"pullgate/internal/forge"
	"pullgate/internal/load"
	"pullgate/internal/plan"
	"pullgate/internal/pr"
)

// Statuses publishes each result, whether or not the ones before it failed. Passes go
// last, so that a spent rate limit never leaves a stale pass standing in favour of a new one.
// If the forge denies the first write, it stops with [ErrReadOnly].
func Statuses(ctx context.Context, loader *load.Loader, steps []plan.Status) (receipts []Receipt, err error) {
	var failures []error
	passes := func(step plan.Status) bool { return step.State == pr.Success }
	others := slices.DeleteFunc(slices.Clone(steps), passes)
	for i, step := range append(others, slices.DeleteFunc(slices.Clone(steps), func(step plan.Status) bool { return !passes(step) })...) {
		receipt, err := publish(ctx, loader, step)
		switch denied := fmt.Errorf("%w, so %s was not published (%w)", ErrReadOnly, step.Name, err); {
		case err == nil:
			receipts = append(receipts, receipt)
		case !forge.Denied(err):
			failures = append(failures, fmt.Errorf("cannot %s: %w", step, err))
		case i == 0:
			return nil, denied
		default: // Callers take ErrReadOnly for a mere note, which must not hide the other failures.
			failures = append(failures, errors.New(denied.Error()))
		}
	}
	return receipts, errors.Join(failures...)
}

// publish sets a status in place of a check run that the App may not create.
func publish(ctx context.Context, loader *load.Loader, step plan.Status) (Receipt, error) {
	client, err := loader.Forge(step.Repo.Host)
	if err != nil {
		return Receipt{}, err
	}
	receipt, err := write(ctx, loader, client, step)
	if !forge.Denied(err) || step.App == "" {
		return receipt, err
	}
	app := pr.Actor{Login: step.App, Bot: true}
	step.App, step.Report, step.ID, step.URL = "", "", 0, loader.OwnRun.URL
	if published, by, _ := client.Published(ctx, step); by.Is(app) && step.Equal(published) {
		return Receipt{Step: step, Skipped: "it already stands"}, nil
	}
	return write(ctx, loader, client, step)
}
