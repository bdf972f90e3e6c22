package reviewjob

import (
	"context"
	"fmt"
	"slices"

	"pullgate/internal/apply"
	"pullgate/internal/load"
	"pullgate/internal/plan"
	"pullgate/internal/pr"
	"pullgate/internal/review"
	"pullgate/internal/review/post"
	"pullgate/internal/rules/ledger"
	"pullgate/internal/source"
)

// rejudge plans a result's posting again on a new snapshot. An approval and a passing
// label also rest on CI, labels and people's reviews, which may change while the model reads.
func (w *Work) rejudge(result *review.Result, posting post.Options) plan.Rejudge {
	return func(ctx context.Context, left []plan.Step) ([]plan.Step, error) {
		if len(left) == 0 {
			return nil, nil
		}
		now, err := w.Loader.Again(ctx, w.Pull.Ref(), source.PullParts())
		if err != nil {
			return nil, err
		}
		pull := now.Snapshot
		if pull.Head.SHA != w.Pull.Head.SHA || pull.Base.Name != w.Pull.Base.Name || pull.State != pr.Open || pull.Body != w.Pull.Body {
			return nil, fmt.Errorf("%w: it differs from what was reviewed", apply.ErrStale)
		}
		pull.Issues, pull.Permissions, pull.CodeOwners = w.Pull.Issues, w.Pull.Permissions, w.Pull.CodeOwners
		load.AddRoles(ctx, w.Forge, pull, ledger.RolesNeeded(pull, w.Policy)...)
		if !post.StillDismissed(result, pull, w.Policy) {
			return nil, fmt.Errorf("%w: a dismissal has been taken back", apply.ErrStale)
		}
		fresh, err := post.Plan(result, pull, w.Policy, posting)
		if err != nil {
			return nil, err
		}
		has := func(steps []plan.Step, kind string) bool {
			return slices.ContainsFunc(steps, func(step plan.Step) bool { return plan.Irreversible(step) && step.Kind() == kind })
		}
		approve, label := plan.Review{}.Kind(), plan.Label{}.Kind()
		switch {
		case has(left, approve) && !has(fresh.Steps, approve):
			return fresh.Steps, nil
		case has(left, label) && !has(fresh.Steps, label):
			isLabel := func(step plan.Step) bool { return step.Kind() == label }
			labels := slices.DeleteFunc(fresh.Steps, func(step plan.Step) bool { return !isLabel(step) })
			return append(slices.DeleteFunc(slices.Clone(left), isLabel), labels...), nil
		}
		return left, nil
	}
}
