package mcp

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"pullgate/internal/check"
	checkjob "pullgate/internal/job/check"
	readyjob "pullgate/internal/job/ready"
	reviewjob "pullgate/internal/job/review"
	triagejob "pullgate/internal/job/triage"
	"pullgate/internal/load"
	"pullgate/internal/policy"
	"pullgate/internal/ready"
	"pullgate/internal/review"
	"pullgate/internal/source"
	"pullgate/internal/triage"
)

func tools(options Options) []tool {
	offered := []tool{
		{name: "ready", title: "Can this pull request merge?", handler: handle(runReady)},
		{name: "inbox", title: "What waits on me?", handler: handle(runInbox)},
		{name: "check", title: "Check the project's requirements", writes: true, skips: true, handler: handle(runCheck)},
		{name: "triage", title: "Triage an outside contribution", writes: true, skips: true, handler: handle(runTriage)},
		{name: "review_prepare", title: "Get a change to review", skips: true, handler: handle(prepareReview)},
		{name: "review_submit", title: "Hand in a review's findings", writes: true, takesAnswer: true, handler: handle(submitReview)},
	}
	if options.AllowMerge {
		offered = append(offered, tool{name: "merge", title: "Merge a pull request that passes the gate", merges: true, handler: handle(runMerge)})
	}
	return offered
}

// A pullName is a pull request as the command line names it; "" is the current branch's.
type pullName string

// UnmarshalJSON also takes a bare number.
func (p *pullName) UnmarshalJSON(data []byte) error {
	if data[0] != '"' {
		*p = pullName(data)
		return nil
	}
	return json.Unmarshal(data, (*string)(p))
}

type pullInput struct {
	Pull pullName `json:"pr,omitempty"`
}

func (p pullInput) selection() load.Selection {
	if p.Pull == "" {
		return load.Selection{}
	}
	return load.Selection{Names: []string{string(p.Pull)}}
}

type writeInput struct {
	DryRun bool `json:"dry_run,omitempty" jsonschema:"Return the plan and write nothing, even where the server may write."`
}

type readyInput struct {
	pullInput
	Strict bool `json:"strict,omitempty" jsonschema:"Turn each warning into a failure."`
}

func runReady(ctx context.Context, c *call, input readyInput) (*ready.Result, error) {
	rows, err := readyjob.Run(ctx, c.loader, input.selection(), readyjob.Options{Strict: input.Strict})
	if err != nil {
		return nil, err
	}
	return rows[0].Result, rows[0].Err
}

type checkInput struct {
	pullInput
	Enforcement policy.Enforcement `json:"enforcement,omitempty" jsonschema:"How firmly to hold it to the requirements, in place of the policy's level."`
	writeInput
}

func runCheck(ctx context.Context, c *call, input checkInput) (*check.Result, error) {
	result, err := checkjob.Run(ctx, c.loader, input.selection(), checkjob.Options{Enforcement: input.Enforcement})
	if errors.Is(err, load.ErrDisabled) {
		c.skipped = "check is disabled for this repository (enabled: false)"
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	_, err = c.apply(ctx, result.Plan, input.DryRun)
	return result, err
}

type triageInput struct {
	pullInput
	Waive []triage.Waiver `json:"waive,omitempty" jsonschema:"Checks to set aside for good. Only when the user asks for it."`
	Force bool            `json:"force,omitempty" jsonschema:"Triage again what has not changed, or take over someone's claim. Only when the user asks for it."`
	writeInput
}

func runTriage(ctx context.Context, c *call, input triageInput) (*triage.Result, error) {
	queue, err := triagejob.Run(ctx, c.loader, input.selection(), triage.Options{Waive: input.Waive, Force: input.Force})
	if err != nil {
		return nil, err
	}
	outcome := queue[0]
	if outcome.Err != nil {
		return nil, outcome.Err
	}
	if skipped := outcome.Skipped; skipped != nil {
		c.skipped = fmt.Sprintf("skipped #%d: %s", outcome.Pull.Number, skipped.Why)
		_, err := c.apply(ctx, skipped.Plan, input.DryRun)
		return nil, err
	}
	consent := triage.Unattended(c.AllowClose)
	proposed, proposeErr := outcome.Result.Propose(consent)
	decided, decideErr := outcome.Result.Decide(consent)
	if err := cmp.Or(proposeErr, decideErr); err != nil {
		return nil, err
	}
	if proposed.Held != "" {
		c.notes.add(fmt.Sprintf("note: #%d stays open; %s", proposed.Number, proposed.Held))
	}
	if done, err := c.apply(ctx, decided.Plan, input.DryRun); !done {
		return proposed, err
	}
	return decided, nil
}

// A changeInput names the change under review.
type changeInput struct {
	pullInput
	Base     string `json:"base,omitempty" jsonschema:"In place of pr: the current branch's commits since it forked from this branch."`
	Staged   bool   `json:"staged,omitempty" jsonschema:"In place of pr: what is staged."`
	Worktree bool   `json:"worktree,omitempty" jsonschema:"In place of pr: all that is uncommitted, untracked files too."`
	Issue    uint32 `json:"issue,omitempty" jsonschema:"Also verify the acceptance criteria of the issue with this number."`
}

func (c changeInput) options() reviewjob.Options {
	return reviewjob.Options{Scope: source.Scope{Pull: string(c.Pull), Base: c.Base, Staged: c.Staged, Worktree: c.Worktree, Issue: int(c.Issue)}}
}

type prepareInput struct {
	changeInput
	Bundle uint32 `json:"bundle,omitempty" jsonschema:"Return only the bundle with this number, counting from 1. Leave it out for all."`
}

func prepareReview(ctx context.Context, c *call, input prepareInput) (*review.Prepared, error) {
	prepared, err := reviewjob.Prepare(ctx, c.loader, input.options(), int(input.Bundle))
	if errors.Is(err, reviewjob.ErrSkipped) {
		c.skipped = err.Error()
		return nil, nil
	}
	return prepared, err
}

type submitInput struct {
	changeInput
	writeInput
}

func submitReview(ctx context.Context, c *call, input submitInput) (*review.Result, error) {
	options := input.options()
	options.DryRun = input.DryRun || !c.AllowWrites
	options.Answer = &reviewjob.Answer{Name: "the answer", Text: string(c.arguments), Strict: true}
	reviewed, err := reviewjob.Run(ctx, c.loader, options)
	if skipped, ok := errors.AsType[*reviewjob.SkipError](err); ok {
		return skipped.Reviewed.Result, nil
	} else if err != nil {
		return nil, err
	}
	_, err = c.apply(ctx, reviewed.Plan, input.DryRun)
	if options.DryRun && reviewed.Unposted != nil {
		c.notes.add("note: " + reviewed.Unposted.Error())
		return reviewed.Result, err
	}
	return reviewed.Result, cmp.Or(err, reviewed.Unposted)
}
