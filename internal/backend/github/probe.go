package github

import (
	"context"
	"net/http"

	rest "github.com/google/go-github/v93/github"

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
	if err = plain(err); hasStatus(err, http.StatusForbidden, http.StatusNotFound) {
		return err
	}
	return nil
}
