package github

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"

	rest "github.com/google/go-github/v93/github"

	"pullgate/internal/forge"
	"pullgate/internal/plan"
	"pullgate/internal/pr"
)

// label changes labels in a single write, so that swapping one state's label
// for another's never shows both or neither. It works from the labels as they
// are just before that write, to keep what others have added since the plan.
func (c *Client) label(ctx context.Context, step plan.Label) error {
	for _, name := range step.Add {
		if err := c.ensureLabel(ctx, step.On.Repo, name, step.Colors[name]); err != nil {
			return err
		}
	}
	have, err := c.labelsOn(ctx, step.On)
	if err != nil {
		return err
	}
	if step.Claim && slices.ContainsFunc(step.Add, have.Has) {
		return fmt.Errorf("someone else has just added %s", step.Add[0])
	}
	unwanted := slices.Concat(step.Remove, step.Unwanted)
	left := func() []plan.Step { return plan.Relabel(step.On, have, step.Add, unwanted, nil) }
	if len(left()) == 0 {
		return nil
	}
	return c.write(ctx, func() error { return c.sendLabels(ctx, left()[0].(plan.Label), have) }, func() (done bool, err error) {
		have, err = c.labelsOn(ctx, step.On)
		return len(left()) == 0, err
	})
}

func (c *Client) sendLabels(ctx context.Context, change plan.Label, have pr.Labels) (err error) {
	issues, repo, number := c.rest.Issues, change.On.Repo, change.On.Number
	switch {
	case len(change.Remove) == 0:
		_, _, err = issues.AddLabelsToIssue(ctx, repo.Owner, repo.Name, number, change.Add)
	case len(change.Add) == 0 && (len(change.Remove) == 1 || len(change.Remove) == len(have)): // The API takes no empty list.
		for _, name := range change.Remove {
			if _, err := issues.RemoveLabelForIssue(ctx, repo.Owner, repo.Name, number, labelPath(name)); err != nil && !forge.HasStatus(plain(err), http.StatusNotFound) {
				return err
			}
		}
	default:
		kept := slices.DeleteFunc(slices.Clone(have), pr.Labels(change.Remove).Has)
		_, _, err = issues.ReplaceLabelsForIssue(ctx, repo.Owner, repo.Name, number, append(kept, change.Add...))
	}
	return err
}

func labelPath(name string) string { return url.PathEscape(name) }

func (c *Client) labelsOn(ctx context.Context, on pr.IssueRef) (pr.Labels, error) {
	var names pr.Labels
	for label, err := range c.rest.Issues.ListLabelsByIssueIter(ctx, on.Repo.Owner, on.Repo.Name, on.Number, &rest.ListOptions{PerPage: 100}) {
		if err != nil {
			return nil, plain(err)
		}
		names = append(names, label.GetName())
	}
	return names, nil
}

func (c *Client) ensureLabel(ctx context.Context, repo pr.Repo, name, color string) error {
	exists := func() (bool, error) {
		_, _, err := c.rest.Issues.GetLabel(ctx, repo.Owner, repo.Name, labelPath(name))
		if err = plain(err); forge.HasStatus(err, http.StatusNotFound) {
			return false, nil
		}
		return err == nil, err
	}
	if found, err := exists(); found || err != nil {
		return err
	}
	err := c.write(ctx, func() error {
		_, _, err := c.rest.Issues.CreateLabel(ctx, repo.Owner, repo.Name, rest.CreateIssueLabelRequest{Name: name, Color: new(cmp.Or(color, "ededed"))})
		return err
	}, exists)
	if forge.HasStatus(err, http.StatusUnprocessableEntity) {
		if found, _ := exists(); found { // Another run has just created it.
			return nil
		}
	}
	return labelRefusal(err)
}
