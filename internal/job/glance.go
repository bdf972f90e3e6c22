package job

import (
	"context"
	"fmt"

	"pullgate/internal/forge"
	"pullgate/internal/pr"
)

// These reads help a front end to decide what to run. They are of the default
// repository, and need no policy.

// Repo returns that repository, with its host.
func (r *Loader) Repo(ctx context.Context) (pr.Repo, error) { return r.defaultRepo(ctx) }

// ReadBasics reads a pull request's state and author, and whether it is a draft.
func (r *Loader) ReadBasics(ctx context.Context, number int) (*pr.Snapshot, error) {
	repo, client, err := r.RepoForge(ctx)
	if err != nil {
		return nil, err
	}
	read := client.Read(ctx, repo, []int{number}, forge.Want{Parts: []forge.Part{forge.Draft}}).Pulls[0]
	if read.Err != nil {
		return nil, fmt.Errorf("cannot read %s#%d: %w", repo, number, read.Err)
	}
	return read.Pull, nil
}

// RoleOf looks up what an account may do.
func (r *Loader) RoleOf(ctx context.Context, account pr.Actor) (pr.Permission, error) {
	repo, client, err := r.RepoForge(ctx)
	if err != nil {
		return "", err
	}
	return client.PermissionOf(ctx, repo, account).Get()
}

// Numbers lists a selection, for a job that takes one pull request at a time.
// Numbers beside an error are a list that was cut short.
func (r *Loader) Numbers(ctx context.Context, selection Selection) ([]int, error) {
	var numbers []int
	for page, err := range r.targets(ctx, selection) {
		for _, each := range page.targets {
			if each.err != nil {
				return numbers, each.err
			}
			numbers = append(numbers, each.Number)
		}
		if err != nil {
			return numbers, err
		}
	}
	return numbers, nil
}
