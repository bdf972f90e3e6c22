package gitea

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"pullgate/internal/pr"
)

// parents returns the open pull requests whose branch is this one's base. Gitea cannot
// filter by the head branch, so the list is read only for a base that could be a parent's.
func (r *pullReader) parents() ([]pr.Dependency, error) {
	pull, err := r.pull()
	if err != nil || pull.Base.Ref == pull.Base.Repo.DefaultBranch || pr.IsLongLivedName(pull.Base.Ref) {
		return nil, err
	}
	open, err := r.open()
	var parents []pr.Dependency
	for _, other := range open {
		if other.Head.Label == pull.Base.Ref && other.Head.Repo.ID == pull.Base.Repo.ID {
			parents = append(parents, pr.Dependency{IssueRef: pr.IssueRef{Repo: r.repo, Number: other.Number}, URL: other.URL, State: pr.Open})
		}
	}
	return parents, err
}

func (r *pullReader) openDependencies() ([]pr.Dependency, error) {
	issues, err := r.dependencies()
	return mapped(issues, func(issue wireIssue) pr.Dependency {
		if issue.Number == 0 {
			return pr.Dependency{State: pr.Open}
		}
		return pr.Dependency{IssueRef: pr.IssueRef{Repo: issue.Repository.on(r.repo.Host), Number: issue.Number}, URL: issue.URL, State: pr.Open}
	}), err
}

// activity uses only what other parts read too, so it has no date for the head commit.
func (r *pullReader) activity() (pr.Activity, error) {
	pull, err := r.pull()
	reviews, reviewsErr := r.reviews()
	activity := pr.Activity{Opened: pull.CreatedAt}
	for _, review := range reviews {
		if review.State == requested {
			activity.Requests = append(activity.Requests, pr.RequestEvent{Reviewer: review.User.actor(), At: review.SubmittedAt})
		}
	}
	return activity, cmp.Or(err, reviewsErr)
}

// States implements [forge.Forge].
func (c *Client) States(ctx context.Context, refs []pr.IssueRef) ([]pr.Dependency, error) {
	states, err := each(refs, func(ref pr.IssueRef) (pr.Dependency, error) {
		found, err := get[wireIssue](ctx, c, repoPath(ref.Repo, "/issues/%d", ref.Number))
		state := pr.Closed
		switch {
		case notFound(err):
			state = ""
			_, err = c.readRepo(ctx, ref.Repo)
		case found.open():
			state = pr.Open
		case found.Pull != nil && found.Pull.Merged:
			state = pr.Merged
		}
		if err != nil {
			return pr.Dependency{}, fmt.Errorf("%s: %w", ref, err)
		}
		return pr.Dependency{IssueRef: ref, URL: found.URL, State: state}, nil
	})
	return slices.DeleteFunc(states, func(state pr.Dependency) bool { return state.Number == 0 }), err
}
