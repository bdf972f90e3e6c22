package github

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"

	"github.com/bradleyfalzon/ghinstallation/v2"
	rest "github.com/google/go-github/v93/github"

	"pullgate/internal/backend/retry"
	"pullgate/internal/forge"
	"pullgate/internal/pr"
)

// An App is a GitHub App on the default host.
type App struct {
	endpoint Endpoint
	id       int64
	key      []byte
	rest     *rest.Client
	// connections serve every installation, since all are on one host.
	connections http.RoundTripper

	mutex    sync.Mutex
	sessions map[int64]*Session
}

// NewApp returns the App with an ID and a private key in PEM form.
func NewApp(id int64, key []byte) (*App, error) {
	endpoint := usualEndpoint(defaultHost())
	if overridden(endpoint.Host) {
		var err error
		if endpoint, err = overriddenAddresses(endpoint.Host); err != nil {
			return nil, err
		}
	}
	endpoint.TokenSource = fmt.Sprintf("App %d", id)
	connections := newConnections()
	signed, err := ghinstallation.NewAppsTransport(connections, id, key)
	if err != nil {
		return nil, errors.New("the App's key is not an RSA private key in PEM form")
	}
	// The transport signs whatever it is given, so it must not follow a redirect.
	stay := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	restURL := endpoint.REST.String()
	client, err := rest.NewClient(rest.WithURLs(&restURL, nil),
		rest.WithHTTPClient(&http.Client{Transport: signed, CheckRedirect: stay, Timeout: retry.DefaultTimeout}))
	return &App{endpoint: endpoint, id: id, key: key, rest: client, connections: connections, sessions: map[int64]*Session{}}, err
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

// Host implements [forge.App].
func (a *App) Host() string { return a.endpoint.Host }

// Registered implements [forge.App].
func (*App) Registered() bool { return true }

// Forget implements [forge.App].
func (a *App) Forget(installation int64) {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	delete(a.sessions, installation)
}

// Session implements [forge.App]. The session renews its token as that expires.
func (a *App) Session(installation int64) (forge.Session, error) {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	if session := a.sessions[installation]; session != nil {
		return session, nil
	}
	session := newSession(a.endpoint)
	session.link.base = a.connections
	tokens, err := ghinstallation.New(a.connections, a.id, installation, a.key)
	if err != nil {
		return nil, err
	}
	tokens.BaseURL = strings.TrimSuffix(a.endpoint.REST.String(), "/")
	session.link.token = func(ctx context.Context) (string, error) {
		ctx, cancel := context.WithTimeout(ctx, retry.DefaultTimeout)
		defer cancel()
		token, err := tokens.Token(ctx)
		if refused, ok := errors.AsType[*ghinstallation.HTTPError](err); ok && refused.Response != nil {
			refused.Response.Body.Close()
			if wait, limited := rateLimited(retry.Attempt{Response: refused.Response}); limited {
				session.link.restLimit.Extend(wait)
			}
			err = &forge.StatusError{Forge: forgeName, Status: refused.Response.StatusCode}
		}
		if err != nil {
			return "", fmt.Errorf("App %d gets no token for installation %d: %w", a.id, installation, err)
		}
		return token, nil
	}
	a.sessions[installation] = session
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
