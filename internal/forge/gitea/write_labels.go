package gitea

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"pullgate/internal/forge"
	"pullgate/internal/plan"
	"pullgate/internal/pr"
)

// label changes labels in one write, so that a swap never shows both or neither.
// It starts from the labels as they are now, to keep what others have added since the plan.
func (c *Client) label(ctx context.Context, step plan.Label) error {
	add, err := c.ensureLabels(ctx, step)
	if err != nil {
		return err
	}
	path := repoPath(step.On.Repo, "/issues/%d/labels", step.On.Number)
	unwanted := slices.DeleteFunc(pr.Labels(slices.Concat(step.Remove, step.Unwanted)), pr.Labels(step.Add).Has)
	var have []wireLabel
	done := func() (_ bool, err error) {
		have, err = get[[]wireLabel](ctx, c, path)
		return len(plan.Relabel(step.On, labelNames(have), step.Add, unwanted, nil)) == 0, err
	}
	switch already, err := done(); {
	case err != nil:
		return err
	case step.Claim && slices.ContainsFunc(step.Add, labelNames(have).Has):
		return fmt.Errorf("someone else has just added %s", step.Add[0])
	case already:
		return nil
	}
	method, ids := http.MethodPost, []int64{}
	if slices.ContainsFunc(labelNames(have), unwanted.Has) {
		method, add = http.MethodPut, slices.Concat(have, add)
	}
	for _, label := range distinct(add, func(label wireLabel) string { return strings.ToLower(label.Name) }) {
		if !unwanted.Has(label.Name) {
			ids = append(ids, label.ID)
		}
	}
	return c.write(ctx, change{method, path, object{"labels": ids}, nil}, done)
}

// ensureLabels returns the labels to add, and creates those that neither the repository nor its organisation has.
func (c *Client) ensureLabels(ctx context.Context, step plan.Label) ([]wireLabel, error) {
	if len(step.Add) == 0 {
		return nil, nil
	}
	repo := step.On.Repo
	known, err := c.listLabels(ctx, repo)
	if err != nil {
		return nil, err
	}
	labels := make([]wireLabel, len(step.Add))
	for i, name := range step.Add {
		if labels[i] = findLabel(known, name); labels[i].ID != 0 {
			continue
		}
		fields := object{"name": name, "color": "#" + cmp.Or(step.Colors[name], "ededed")}
		if err := c.write(ctx, change{http.MethodPost, repoPath(repo, "/labels"), fields, &labels[i]}, func() (bool, error) {
			known, err := c.listLabels(ctx, repo)
			labels[i] = findLabel(known, name)
			return labels[i].ID != 0, err
		}); err != nil {
			return nil, err
		}
	}
	return labels, nil
}

func findLabel(labels []wireLabel, name string) wireLabel {
	if at := slices.IndexFunc(labels, func(label wireLabel) bool { return strings.EqualFold(label.Name, name) }); at >= 0 {
		return labels[at]
	}
	return wireLabel{}
}

func (c *Client) listLabels(ctx context.Context, repo pr.Repo) ([]wireLabel, error) {
	var own, shared []wireLabel
	err := together(into(&own, route[wireLabel](ctx, c, repoPath(repo, "/labels")).all), func() (err error) {
		shared, err = route[wireLabel](ctx, c, "/orgs/"+url.PathEscape(repo.Owner)+"/labels").all()
		if forge.Denied(err) { // A person owns the repository, or the token may not read the organisation.
			return nil
		}
		return err
	})
	return slices.Concat(own, shared), err
}
