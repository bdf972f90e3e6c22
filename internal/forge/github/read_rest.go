package github

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	rest "github.com/google/go-github/v93/github"

	"pullgate/internal/forge"
	"pullgate/internal/pr"
)

// This file holds the small reads that use REST. Writes use most of them to read back.

// ReadBasics implements [forge.Forge] with REST, whose rate limit is apart from GraphQL's.
func (c *Client) ReadBasics(ctx context.Context, pull pr.IssueRef) (forge.Basics, error) {
	now, _, err := c.rest.PullRequests.Get(ctx, pull.Repo.Owner, pull.Repo.Name, pull.Number)
	state := pr.State(strings.ToUpper(now.GetState()))
	if now.GetMerged() {
		state = pr.Merged
	}
	return forge.Basics{Head: now.GetHead().GetSHA(), Base: now.GetBase().GetRef(), State: state, Title: now.GetTitle(), Comments: now.GetComments()}, plain(err)
}

// Comments implements [forge.Forge].
func (c *Client) Comments(ctx context.Context, on pr.IssueRef) (comments []pr.Comment, _ error) {
	options := &rest.IssueListCommentsOptions{ListOptions: rest.ListOptions{PerPage: 100}}
	for found, err := range c.rest.Issues.ListCommentsIter(ctx, on.Repo.Owner, on.Repo.Name, on.Number, options) {
		if err != nil {
			return nil, plain(err)
		}
		comments = append(comments, pr.Comment{ID: found.GetID(), Author: pr.ParseActor(found.GetUser().GetLogin()), Body: found.GetBody(), URL: found.GetHTMLURL()})
	}
	return comments, nil
}

// Reviews implements [forge.Forge].
func (c *Client) Reviews(ctx context.Context, on pr.IssueRef) (reviews []pr.Review, _ error) {
	for found, err := range c.rest.PullRequests.ListReviewsIter(ctx, on.Repo.Owner, on.Repo.Name, on.Number, &rest.ListOptions{PerPage: 100}) {
		if err != nil {
			return nil, plain(err)
		}
		said := pr.Comment{ID: found.GetID(), Author: pr.ParseActor(found.GetUser().GetLogin()), Body: found.GetBody(), URL: found.GetHTMLURL(), Commit: found.GetCommitID()}
		reviews = append(reviews, pr.Review{Comment: said, State: pr.ReviewState(found.GetState())})
	}
	return reviews, nil
}

// Pushes implements [forge.Forge] with the activity of the repository that holds
// the branch, because a pull request's timeline does not say who pushed a commit, or when.
func (c *Client) Pushes(ctx context.Context, pull *pr.Snapshot) ([]pr.Push, error) {
	repo, err := pr.ParseRepo(pull.HeadRepo)
	if err != nil {
		return nil, errors.New("the repository of its branch is gone")
	}
	path := fmt.Sprintf("repos/%s/activity?per_page=100&ref=%s", repo, url.QueryEscape("refs/heads/"+pull.Head.Name))
	var activity []struct {
		After     string
		Timestamp time.Time
		Actor     struct{ Login string }
	}
	response, err := call(ctx, c.rest, http.MethodGet, path, nil, &activity)
	if err != nil {
		return nil, err
	}
	var pushes []pr.Push
	if cmp.Or(response.After, response.Before) != "" && len(activity) > 0 {
		// An unknown account stands for the pushes on later pages.
		pushes = append(pushes, pr.Push{Moment: pr.Moment{At: activity[len(activity)-1].Timestamp}})
	}
	for _, each := range slices.Backward(activity) {
		pushes = append(pushes, pr.Push{Moment: pr.Moment{At: each.Timestamp}, By: pr.ParseActor(each.Actor.Login), Head: each.After})
	}
	return pushes, nil
}
