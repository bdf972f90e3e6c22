package github

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"net/http"
	"strings"
	"time"

	"github.com/bradleyfalzon/ghinstallation/v2"
	rest "github.com/google/go-github/v93/github"

	"pullgate/internal/pr"
)

// An App is a GitHub App on the default host.
type App struct {
	endpoint Endpoint
	id       int64
	key      []byte
	rest     *rest.Client
}

// NewApp returns the App with an ID and a private key in PEM form.
func NewApp(id int64, key []byte) (*App, error) {
	endpoint := usualEndpoint(DefaultHost())
	if overridden(endpoint.Host) {
		var err error
		if endpoint, err = overriddenAddresses(endpoint.Host); err != nil {
			return nil, err
		}
	}
	endpoint.TokenSource = fmt.Sprintf("App %d", id)
	signed, err := ghinstallation.NewAppsTransport(http.DefaultTransport, id, key)
	if err != nil {
		return nil, errors.New("the App's key is not an RSA private key in PEM form")
	}
	// The transport signs whatever it is given, so it must not follow a redirect.
	stay := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	restURL := endpoint.REST.String()
	client, err := rest.NewClient(rest.WithURLs(&restURL, nil),
		rest.WithHTTPClient(&http.Client{Transport: signed, CheckRedirect: stay, Timeout: attemptTimeout}))
	return &App{endpoint: endpoint, id: id, key: key, rest: client}, err
}

// Installations lists those that are not suspended.
func (a *App) Installations(ctx context.Context) ([]int64, error) {
	var ids []int64
	for installation, err := range a.rest.Apps.ListInstallationsIter(ctx, &rest.ListOptions{PerPage: 100}) {
		if err != nil {
			return nil, fmt.Errorf("cannot list the installations of App %d: %w", a.id, plain(err))
		}
		if installation.SuspendedAt == nil {
			ids = append(ids, installation.GetID())
		}
	}
	return ids, nil
}

// Session returns a new session of an installation. It renews its token as that expires.
func (a *App) Session(installation int64) (*Session, error) {
	session := NewSession(a.endpoint)
	tokens, err := ghinstallation.New(session.link.base, a.id, installation, a.key)
	if err != nil {
		return nil, err
	}
	tokens.BaseURL = strings.TrimSuffix(a.endpoint.REST.String(), "/")
	session.link.token = func(ctx context.Context) (string, error) {
		ctx, cancel := context.WithTimeout(ctx, attemptTimeout)
		defer cancel()
		token, err := tokens.Token(ctx)
		if refused, ok := errors.AsType[*ghinstallation.HTTPError](err); ok && refused.Response != nil {
			refused.Response.Body.Close()
			if wait, limited := rateLimited(refused.Response, nil); limited {
				session.link.restLimit.pause(wait)
			}
			err = &StatusError{Status: refused.Response.StatusCode}
		}
		if err != nil {
			return "", fmt.Errorf("App %d gets no token for installation %d: %w", a.id, installation, err) //nolint:staticcheck // App is a name.
		}
		return token, nil
	}
	return session, nil
}

// InstalledRepos lists the repositories of the client's installation, but for archived ones.
func (c *Client) InstalledRepos(ctx context.Context) ([]pr.Repo, error) {
	var repos []pr.Repo
	for repo, err := range c.rest.Apps.ListReposIter(ctx, &rest.ListOptions{PerPage: 100}) {
		if err != nil {
			return nil, fmt.Errorf("cannot list the installation's repositories: %w", plain(err))
		}
		if !repo.GetArchived() {
			repos = append(repos, pr.Repo{Host: c.endpoint.Host, Owner: repo.GetOwner().GetLogin(), Name: repo.GetName()})
		}
	}
	return repos, nil
}

// A Glimpse is enough of an open pull request to tell that it has changed.
type Glimpse struct {
	Number    int
	Head      string `json:"headRefOid"`
	UpdatedAt time.Time
}

// Glimpses lists a repository's open pull requests, a hundred to a request. An error ends the list.
func (c *Client) Glimpses(ctx context.Context, repo pr.Repo) iter.Seq2[Glimpse, error] {
	return func(yield func(Glimpse, error) bool) {
		for variables := repoVariables(repo); ; {
			page, err := c.glimpsePage(ctx, repo, variables)
			if err != nil {
				yield(Glimpse{}, fmt.Errorf("cannot list the pull requests of %s: %w", repo, err))
				return
			}
			for _, glimpse := range page.Nodes {
				if !yield(*glimpse, nil) {
					return
				}
			}
			if variables["after"] = page.next(); page.next() == "" {
				return
			}
		}
	}
}

func (c *Client) glimpsePage(ctx context.Context, repo pr.Repo, variables map[string]any) (*connection[Glimpse], error) {
	var data struct {
		Repository struct{ PullRequests connection[Glimpse] }
	}
	page := &data.Repository.PullRequests
	err := c.query(ctx, "Glimpses", variables, &data)
	switch problem, explained := errors.AsType[*graphError](err); {
	case explained:
		return nil, explain(repo, problem)
	case err != nil:
		return nil, err
	case page.next() == variables["after"]:
		return nil, errSamePage
	}
	return page, page.gap()
}
