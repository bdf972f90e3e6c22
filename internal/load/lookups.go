package load

import (
	"context"
	"fmt"

	"pullgate/internal/forge"
	"pullgate/internal/policy"
	"pullgate/internal/pr"
)

// These reads help a front end to decide what to run. They are of the default
// repository, and need no policy.

// ReadBasics reads a pull request's state and author, and whether it is a draft.
func (l *Loader) ReadBasics(ctx context.Context, number int) (*pr.Snapshot, error) {
	repo, client, err := l.RepoForge(ctx)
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
func (l *Loader) RoleOf(ctx context.Context, account pr.Actor) (pr.Permission, error) {
	repo, client, err := l.RepoForge(ctx)
	if err != nil {
		return "", err
	}
	return client.PermissionOf(ctx, repo, account).Get()
}

// Numbers lists a selection, for a job that takes one pull request at a time.
// Numbers beside an error are a list that was cut short.
func (l *Loader) Numbers(ctx context.Context, selection Selection) ([]int, error) {
	var numbers []int
	for page, err := range l.targets(ctx, selection) {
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

// PullsAt returns the open pull requests whose head is a commit.
func (l *Loader) PullsAt(ctx context.Context, repo pr.Repo, commit string) ([]int, error) {
	client, err := l.Forge(repo.Host)
	if err != nil {
		return nil, err
	}
	return client.PullsAt(ctx, repo, commit, "")
}

// DefaultPolicy returns the default repository's policy.
func (l *Loader) DefaultPolicy(ctx context.Context) (*policy.Policy, error) {
	repo, client, err := l.RepoForge(ctx)
	if err != nil {
		return nil, err
	}
	rules, err := l.ReadPolicy(ctx, client, repo)
	return rules.Policy, err
}
