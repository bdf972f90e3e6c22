package gitea

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"pullgate/internal/forge"
	"pullgate/internal/pr"
)

func (c *Client) readViewer(ctx context.Context) (wireUser, error) {
	return c.viewer.get(struct{}{}, func() (wireUser, error) { return get[wireUser](ctx, c, "/user") })
}

// readRepo returns a repository's settings and the token's role there.
func (c *Client) readRepo(ctx context.Context, repo pr.Repo) (wireRepo, error) {
	return c.repos.get(repo, func() (wireRepo, error) {
		found, err := get[wireRepo](ctx, c, repoPath(repo, ""))
		if err == nil && found.FullName == "" {
			err = c.notAPI(http.StatusOK, "JSON that is not a repository")
		}
		return found, orNoRepo(repo, err)
	})
}

// orNoRepo words a 404 from a route that every repository has.
func orNoRepo(repo pr.Repo, err error) error {
	if notFound(err) {
		return fmt.Errorf("%s: %w", repo, forge.ErrNoRepo)
	}
	return err
}

// Access implements [forge.Forge].
func (c *Client) Access(ctx context.Context, repo pr.Repo) (pr.Actor, pr.Permission, error) {
	var viewer wireUser
	var found wireRepo
	err := together(
		into(&found, func() (wireRepo, error) { return c.readRepo(ctx, repo) }),
		into(&viewer, func() (wireUser, error) { return c.readViewer(ctx) }),
	)
	if err != nil {
		return pr.Actor{}, "", err
	}
	return viewer.actor(), found.role(), nil
}

// InstalledRepos implements [forge.Forge].
func (c *Client) InstalledRepos(context.Context) ([]pr.Repo, error) {
	return nil, fmt.Errorf("%s has no Apps to install: %w", c.name, errors.ErrUnsupported)
}

// CanReview implements [forge.Forge]. Whoever can read may review, except the read-only token of a fork's workflow.
func (c *Client) CanReview(ctx context.Context, pull *pr.Snapshot) error {
	// Gitea checks the token's scopes first, and then refuses an empty review with 422.
	_, err := c.call(ctx, http.MethodPost, repoPath(pull.Repo, "/pulls/%d/reviews", pull.Number), object{"event": "COMMENT"}, nil)
	if forge.Denied(err) {
		return err
	}
	return nil
}

// CanLabel implements [forge.Forge].
func (c *Client) CanLabel(ctx context.Context, on pr.IssueRef) error {
	if repo, err := c.readRepo(ctx, on.Repo); err == nil && !repo.role().CanWrite() {
		return errors.New("its role in the repository is read")
	}
	return nil
}

// PermissionOf implements [forge.Forge]. Only an administrator may ask Gitea for
// another account's role. Any other token works out whether the account may write.
func (c *Client) PermissionOf(ctx context.Context, repo pr.Repo, account pr.Actor) pr.Fact[pr.Permission] {
	if account.Login == "" || account.Bot {
		return pr.Known(pr.Read)
	}
	viewer, own, err := c.Access(ctx, repo)
	switch {
	case err == nil && viewer.Is(account):
		return pr.Known(own)
	case own == pr.Admin:
		return pr.Partial(c.askRole(ctx, repo, account.Login))
	}
	return pr.Partial(c.inferRole(ctx, repo, account.Login))
}

func (c *Client) askRole(ctx context.Context, repo pr.Repo, login string) (pr.Permission, error) {
	found, err := get[struct{ Permission string }](ctx, c, repoPath(repo, "/collaborators/%s/permission", url.PathEscape(login)))
	switch {
	case notFound(err):
		return pr.Read, nil
	case err != nil:
		return "", err
	case found.Permission == "owner", found.Permission == "admin":
		return pr.Admin, nil
	case found.Permission == "write":
		return pr.Write, nil
	}
	// A team's write access to code alone shows here as a lower role.
	return c.inferRole(ctx, repo, login)
}

// writers is what any token can learn about who may write to a repository.
type writers struct {
	// assignees are those who may write, and also the members of teams that may only read.
	assignees []wireUser
	teams     []wireTeam
}

type wireTeam struct {
	ID               int64
	Name, Permission string
	Units            map[string]string `json:"units_map"`
}

func (t wireTeam) writes() bool {
	levels := []string{"write", "admin", "owner"}
	return slices.Contains(levels[1:], t.Permission) || slices.Contains(levels, t.Units["repo.code"])
}

func (c *Client) readWriters(ctx context.Context, repo pr.Repo) (writers, error) {
	return c.writers.get(repo, func() (found writers, err error) {
		err = together(
			into(&found.assignees, func() ([]wireUser, error) { return get[[]wireUser](ctx, c, repoPath(repo, "/assignees")) }),
			into(&found.teams, func() ([]wireTeam, error) {
				teams, err := get[[]wireTeam](ctx, c, repoPath(repo, "/teams"))
				if forge.HasStatus(err, http.StatusMethodNotAllowed) { // A person owns the repository.
					return nil, nil
				}
				return teams, err
			}),
		)
		return found, err
	})
}

// inferRole takes an assignee for a writer, unless a team that may only read
// could be the reason. A token sees the members only of its own teams.
func (c *Client) inferRole(ctx context.Context, repo pr.Repo, login string) (pr.Permission, error) {
	known, err := c.readWriters(ctx, repo)
	switch {
	case err != nil:
		return "", err
	case !slices.ContainsFunc(known.assignees, func(user wireUser) bool { return strings.EqualFold(user.Login, login) }):
		return pr.Read, nil
	case !slices.ContainsFunc(known.teams, func(team wireTeam) bool { return !team.writes() }):
		return pr.Write, nil
	}
	viewer, own, _ := c.Access(ctx, repo)
	memberships, _ := each(known.teams, func(team wireTeam) (pr.Fact[bool], error) {
		return c.isMember(ctx, team, login, viewer.Login), nil
	})
	var doubt error
	for i, team := range known.teams {
		switch member, err := memberships[i].Get(); {
		case member && team.writes():
			return pr.Write, nil
		case (member || err != nil) && !team.writes():
			doubt = cmp.Or(doubt, fmt.Errorf("%s may belong only to the team %s, which cannot write: an administrator's token can tell", login, team.Name))
		}
	}
	switch {
	case doubt == nil:
		return pr.Write, nil
	case own == pr.Admin: // Gitea itself has already said that the account is no writer.
		return pr.Read, nil
	}
	return "", doubt
}

func (c *Client) isMember(ctx context.Context, team wireTeam, login, viewer string) pr.Fact[bool] {
	ask := func(login string) error {
		_, err := get[wireUser](ctx, c, fmt.Sprintf("/teams/%d/members/%s", team.ID, url.PathEscape(login)))
		return err
	}
	err := ask(login)
	if notFound(err) {
		// Gitea gives the same answer to everyone outside the organisation, so it counts only from a member.
		return pr.Partial(false, ask(viewer))
	}
	return pr.Partial(err == nil, err)
}
