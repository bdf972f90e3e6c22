package mcp

import (
	"context"
	"fmt"
	"time"

	inboxjob "pullgate/internal/job/inbox"
	"pullgate/internal/ready"
)

type inboxInput struct {
	Repo string `json:"repo,omitempty" jsonschema:"Only this repository, as OWNER/REPO."`
	Org  string `json:"org,omitempty" jsonschema:"Only this organisation's repositories."`
	User string `json:"user,omitempty" jsonschema:"The login of the person. Leave it out for the token's own account."`
}

// An inboxResult wraps the array that the command prints, because a tool's result must be an object.
type inboxResult struct {
	Schema   int            `json:"schema"`
	User     string         `json:"user"`
	Pulls    []ready.Result `json:"pulls" jsonschema:"The verdict on each, the most urgent first."`
	Steps    []inboxStep    `json:"steps" jsonschema:"This person's one next step on each, in the same order."`
	Complete bool           `json:"complete"`
	Gaps     []string       `json:"gaps" jsonschema:"Why some may be missing."`
}

type inboxStep struct {
	Pull  string    `json:"pr"`
	Role  ready.Who `json:"role"`
	Text  string    `json:"text"`
	Since time.Time `json:"since,omitzero"`
}

func runInbox(ctx context.Context, c *call, input inboxInput) (*inboxResult, error) {
	list, err := inboxjob.Run(ctx, c.loader, inboxjob.Options{Repo: input.Repo, Org: input.Org, User: input.User})
	if err != nil {
		return nil, err
	}
	result := &inboxResult{Schema: 1, User: list.Owner, Pulls: []ready.Result{}, Steps: []inboxStep{}, Complete: list.Complete(), Gaps: append([]string{}, list.Gaps...)}
	for _, item := range list.Items {
		if item.Row.Err != nil {
			result.Gaps = append(result.Gaps, item.Row.Err.Error())
			continue
		}
		name := fmt.Sprint(item.Row.Pull.Repo, "#", item.Row.Pull.Number)
		result.Pulls = append(result.Pulls, *item.Row.Result)
		result.Steps = append(result.Steps, inboxStep{Pull: name, Role: item.Turn.Role, Text: item.Turn.Step, Since: item.Turn.Since})
	}
	return result, nil
}
