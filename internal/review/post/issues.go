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
func (in *input) createdRecord(issue pr.IssueRef, comments []pr.Comment) ([]plan.Step, error) {
	heading := fmt.Sprintf("## PR Created — #%d", in.pull.Number)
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
	data := map[string]string{"Heading": heading, "Link": render.Link(fmt.Sprint("#", in.pull.Number), in.pull.URL), "Branch": item(in.pull.Head.Name), "Created": "unknown"}
	if created, err := in.pull.CreatedAt.Get(); err == nil {
		data["Created"] = created.In(in.options.Now.Location()).Format(time.RFC3339)
	}
	words, err := render.Fill("created.md", string(text), data)
	return in.identity.Upsert(issue, comments, plan.Marker{Job: ledger.Job, Key: createdKey + in.pull.Ref().String()}, words), err
}

// ticks plans to tick, in each linked issue, the criteria that a complete review found to be met. It never unticks one.
func (in *input) ticks() (steps []plan.Step) {
	if !in.config.TickCriteria || !in.result.Complete || !in.result.Judged {
		return nil
	}
	for _, issue := range in.ownIssues() {
		body, count := markdown.Tick(issue.Body, review.CriteriaHeading, func(text string) bool {
			return slices.ContainsFunc(in.result.Criteria, func(each review.Verification) bool {
				return each.Status == review.Pass && each.Text == text && each.Issue.Is(issue.IssueRef)
			})
		})
		if count > 0 {
			steps = append(steps, plan.EditIssue{On: issue.IssueRef, Body: body, Was: issue.Body, Purpose: fmt.Sprintf("tick the acceptance criteria that are met (%d)", count)})
		}
	}
	return steps
}
