package github

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"slices"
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

// RefusedWrites implements [forge.Forge]. A classic token's role and scopes answer for it. For any other, each probe
// changes something that does not exist: GitHub answers 403 without the permission, and else finds no such thing.
func (c *Client) RefusedWrites(ctx context.Context, repo pr.Repo, permissions []string) (map[string]error, error) {
	_, role, err := c.Access(ctx, repo)
	if err != nil {
		return nil, err
	}
	refused := map[string]error{}
	if role != "" && (!role.CanWrite() || !strings.HasPrefix(c.endpoint.Token, "github_pat_")) {
		refusal, err := c.classicRefusal(ctx, repo, role)
		for _, name := range permissions {
			if refusal != "" {
				refused[name] = errors.New(refusal)
			}
		}
		return refused, err
	}
	for _, name := range permissions {
		switch err := plain(c.probe(ctx, repo, name)); {
		case forge.HasStatus(err, http.StatusForbidden):
			refused[name] = err
		case !forge.HasStatus(err, http.StatusNotFound, http.StatusUnprocessableEntity):
			return nil, cmp.Or(err, fmt.Errorf("there is no probe of %s", name))
		}
	}
	return refused, nil
}

// classicRefusal says why a person's token cannot write, or "".
func (c *Client) classicRefusal(ctx context.Context, repo pr.Repo, role pr.Permission) (string, error) {
	if !role.CanWrite() {
		return fmt.Sprintf("its account's role in %s is %s", repo, strings.ToLower(string(role))), nil
	}
	_, reply, err := c.rest.Users.Get(ctx, "")
	if err != nil {
		return "", plain(err)
	}
	listed := reply.Header.Values("X-OAuth-Scopes")
	if scopes := strings.Split(strings.Join(listed, ", "), ", "); len(listed) > 0 && !slices.Contains(scopes, "repo") && !slices.Contains(scopes, "public_repo") {
		return "it lacks the scope repo", nil
	}
	return "", nil
}

func (c *Client) probe(ctx context.Context, repo pr.Repo, permission string) (err error) {
	name := "pullgate-probe-" + rand.Text()
	switch permission {
	case "actions":
		_, err = c.rest.Actions.DeleteWorkflowRun(ctx, repo.Owner, repo.Name, 0)
	case "contents":
		_, _, err = c.rest.Repositories.RenameBranch(ctx, repo.Owner, repo.Name, name, name)
	case "issues":
		_, err = c.rest.Issues.DeleteLabel(ctx, repo.Owner, repo.Name, name)
	case "pull-requests":
		_, err = c.rest.PullRequests.DeleteComment(ctx, repo.Owner, repo.Name, 0)
	case "statuses":
		_, _, err = c.rest.Repositories.CreateStatus(ctx, repo.Owner, repo.Name, strings.Repeat("0", 40), rest.RepoStatus{State: new("pending"), Context: &name})
	}
	return err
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
