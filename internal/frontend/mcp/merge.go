package mcp

import (
	"context"
	"fmt"

	mergejob "pullgate/internal/job/merge"
	"pullgate/internal/merge"
	"pullgate/internal/policy"
)

type mergeInput struct {
	pullInput
	Head         string             `json:"head,omitempty" jsonschema:"The head commit that the user agreed to merge, in full. Any other head is left unmerged."`
	Method       policy.MergeMethod `json:"method,omitempty" jsonschema:"How to merge, in place of the repository's choice."`
	Strict       bool               `json:"strict,omitempty" jsonschema:"Merge only on MERGE, and not over advice."`
	DeleteBranch bool               `json:"delete_branch,omitempty" jsonschema:"Delete the branch afterwards."`
	writeInput
}

func runMerge(ctx context.Context, c *call, input mergeInput) (*merge.Result, error) {
	options := mergejob.Options{DeleteBranch: input.DeleteBranch, Report: c.notes.add}
	options.Method, options.Strict = merge.MethodNamed(string(input.Method)), input.Strict
	batch, err := mergejob.Plan(ctx, c.loader, input.selection(), options)
	if err != nil {
		return nil, err
	}
	if head := batch.Results()[0].Head; input.Head != "" && input.Head != head {
		return nil, fmt.Errorf("nothing was merged: the head is %s, not %s", head, input.Head)
	}
	if !input.DryRun {
		err = batch.Run(ctx)
	}
	return batch.Results()[0], err
}
