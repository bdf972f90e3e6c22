package github

import (
	"cmp"
	"context"
	"fmt"

	rest "github.com/google/go-github/v93/github"

	"pullgate/internal/pr"
)

// Alerts reads a pull request's open code-scanning alerts. Scanners analyse
// either its test merge or, as CodeQL's default set-up does, its head.
func (c *Client) Alerts(ctx context.Context, repo pr.Repo, number int) pr.Fact[[]pr.Alert] {
	var alerts []pr.Alert
	seen := map[int]bool{}
	for _, ref := range []string{"merge", "head"} {
		options := &rest.AlertListOptions{State: "open", Ref: fmt.Sprintf("refs/pull/%d/%s", number, ref), ListOptions: rest.ListOptions{PerPage: 100}}
		for alert, err := range c.rest.CodeScanning.ListAlertsForRepoIter(ctx, repo.Owner, repo.Name, options) {
			if err != nil {
				return pr.Partial(alerts, plain(err))
			}
			if seen[alert.GetNumber()] {
				continue
			}
			seen[alert.GetNumber()] = true
			rule, place := alert.GetRule(), alert.GetMostRecentInstance().GetLocation()
			alerts = append(alerts, pr.Alert{
				Tool: alert.GetTool().GetName(), Rule: cmp.Or(rule.GetDescription(), rule.GetID()),
				Severity: cmp.Or(rule.GetSecuritySeverityLevel(), rule.GetSeverity()),
				Path:     place.GetPath(), Line: place.GetStartLine(), URL: alert.GetHTMLURL(),
			})
		}
	}
	return pr.Known(alerts)
}
