package post

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"pullgate/internal/plan"
	"pullgate/internal/pr"
	"pullgate/internal/render"
	"pullgate/internal/review"
	"pullgate/internal/rules/ledger"
	"pullgate/internal/rules/markdown"
)

const createdKey = "created:"

// createdRecord plans the comment that tells an issue of its pull request, unless anyone has posted one.
func (d *input) createdRecord(issue pr.IssueRef, comments []pr.Comment) ([]plan.Step, error) {
	heading := fmt.Sprintf("## PR Created — #%d", d.pull.Number)
	if slices.ContainsFunc(comments, func(comment pr.Comment) bool {
		first, _, _ := strings.Cut(strings.TrimSpace(comment.Body), "\n")
		return strings.TrimSpace(first) == heading
	}) {
		return nil, nil
	}
	text, err := messages.ReadFile("messages/created.md")
	if err != nil {
		return nil, err
	}
	data := map[string]string{"Heading": heading, "Link": render.Link(fmt.Sprint("#", d.pull.Number), d.pull.URL), "Branch": item(d.pull.Head.Name), "Created": "unknown"}
	if created, err := d.pull.CreatedAt.Get(); err == nil {
		data["Created"] = created.In(d.options.Now.Location()).Format(time.RFC3339)
	}
	words, err := render.Fill("created.md", string(text), data)
	return d.identity.Upsert(issue, comments, plan.Marker{Job: ledger.Job, Key: createdKey + d.pull.Ref().String()}, words), err
}

// ticks plans to tick, in each linked issue, the criteria that a complete review found to be met. It never unticks one.
func (d *input) ticks() (steps []plan.Step) {
	if !d.config.TickCriteria || !d.result.Complete || !d.result.Judged {
		return nil
	}
	for _, issue := range d.ownIssues() {
		body, count := markdown.Tick(issue.Body, review.CriteriaHeading, func(text string) bool {
			return slices.ContainsFunc(d.result.Criteria, func(each review.Verification) bool {
				return each.Status == review.Pass && each.Text == text && each.Issue.Is(issue.IssueRef)
			})
		})
		if count > 0 {
			steps = append(steps, plan.EditIssue{On: issue.IssueRef, Body: body, Was: issue.Body, Purpose: fmt.Sprintf("tick the acceptance criteria that are met (%d)", count)})
		}
	}
	return steps
}
