package github

import (
	"context"
	"crypto/rand"
	"errors"
	"net/http"
	"strings"

	rest "github.com/google/go-github/v93/github"

	"pullgate/internal/forge"
	"pullgate/internal/pr"
)

// CanReview returns why a review could not be posted, or nil if it could. GitHub
// does not tell an App what it may do, so this sends a review that is always
// refused: with 422 for its missing body if the token may write, and else with 403.
func (c *Client) CanReview(ctx context.Context, pull *pr.Snapshot) error {
	if role, _ := pull.Permission.Get(); role.CanWrite() {
		return nil
	}
	_, _, err := c.rest.PullRequests.CreateReview(ctx, pull.Repo.Owner, pull.Repo.Name, pull.Number, &rest.PullRequestReviewRequest{Event: new("COMMENT")})
	if err = plain(err); forge.HasStatus(err, http.StatusForbidden, http.StatusNotFound) {
		return err
	}
	return nil
}

// CanLabel returns why a pull request could not be labelled, or nil if it could.
// A role says nothing of an App's or a fine-grained token, so for those this removes
// a label that no pull request has: 404 if the token may write, and else 403.
func (c *Client) CanLabel(ctx context.Context, on pr.IssueRef) error {
	switch _, role, _ := c.Access(ctx, on.Repo); {
	case role == pr.Read:
		return errors.New("its role in the repository is read")
	case role != "" && !strings.HasPrefix(c.endpoint.Token, "github_pat_"):
		return nil
	}
	_, err := c.rest.Issues.RemoveLabelForIssue(ctx, on.Repo.Owner, on.Repo.Name, on.Number, "pullgate-no-such-label")
	if err = plain(err); forge.HasStatus(err, http.StatusForbidden) {
		return err
	}
	return nil
}

// MissingPermissions implements [forge.Forge]. A role answers for a classic token. For any other, this deletes a label
// and renames a branch, each with a random name: GitHub answers 403 without the permission, and else finds no such thing.
func (c *Client) MissingPermissions(ctx context.Context, repo pr.Repo) (missing []error) {
	if _, role, _ := c.Access(ctx, repo); role != "" && !strings.HasPrefix(c.endpoint.Token, "github_pat_") {
		return nil
	}
	name := "pullgate-probe-" + rand.Text()
	_, labelErr := c.rest.Issues.DeleteLabel(ctx, repo.Owner, repo.Name, name)
	_, _, branchErr := c.rest.Repositories.RenameBranch(ctx, repo.Owner, repo.Name, name, name)
	for _, err := range []error{labelRefusal(plain(labelErr)), resolveRefusal(plain(branchErr))} {
		if forge.HasStatus(err, http.StatusForbidden) {
			missing = append(missing, err)
		}
	}
	return missing
}

// labelRefusal and resolveRefusal add to a 403 the permission that was lacking. `pull-requests: write` covers neither.
func labelRefusal(err error) error { return needing("creating a label", "issues: write", err) }

func resolveRefusal(err error) error { return needing("resolving a thread", "contents: write", err) }

func needing(action, permission string, err error) error {
	if !forge.HasStatus(err, http.StatusForbidden) {
		return err
	}
	return &forge.PermissionError{Action: action, Permission: permission, Err: err}
}
